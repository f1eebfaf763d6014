"""Fit 10 predictors to Parquet files on two worker processes, and compare with R's biglm.

    python benchmarks/out_of_core.py                  50 million rows: 9 GB of temporary files, half of them for R
    python benchmarks/out_of_core.py --rows 4000000

A quarter, a half and all of the rows are fitted, each on fresh workers, to show that time is linear in rows and
memory is not. The files have just been written, so both sides probably read them from the system's cache. biglm
reads raw doubles, which costs it less than Parquet would, and its summary has no residual quartiles.
"""

from __future__ import annotations

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import regress

PREDICTORS = [f"x{number}" for number in range(1, 11)]
FORMULA = f"y ~ {' + '.join(PREDICTORS)}"
BIGLM = """
library(biglm)
arguments <- commandArgs(TRUE)
formula <- as.formula(arguments[1])
model <- NULL
seconds <- system.time({
  for (path in arguments[-(1:2)]) {
    file <- file(path, "rb")
    chunk <- lapply(setNames(nm = all.vars(formula)), function(name) readBin(file, "double", as.integer(arguments[2])))
    close(file)
    model <- if (is.null(model)) biglm(formula, list2DF(chunk)) else update(model, list2DF(chunk))
  }
  summary(model)
})[["elapsed"]]
cat(sprintf("%.17g", c(seconds, coef(model))))
"""


def write(folder: Path, rows: int, for_r: bool, number: int) -> Path:
    random = np.random.default_rng(number)
    x = random.normal(size=(len(PREDICTORS), rows))
    table = np.vstack([1 + np.arange(1, len(x) + 1) @ x + random.normal(size=rows), x])
    path = folder / f"part.{number}.parquet"
    pd.DataFrame(table.T, columns=["y", *PREDICTORS]).to_parquet(path, index=False)
    if for_r:
        table.tofile(path.with_suffix(".raw"))
    return path


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def measure(paths: list[Path]) -> tuple[float, float, float, pd.Series]:
    """Seconds to fit, seconds to fit and summarise, the larger worker's peak memory, and the estimates."""
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        # Starting the workers and importing on them is not timed, and neither is starting R.
        regress.fit(FORMULA, dd.from_pandas(pd.DataFrame(np.eye(12, 11), columns=["y", *PREDICTORS]), 12))
        start = time.perf_counter()
        model = regress.fit(FORMULA, dd.read_parquet([*map(str, paths)]))
        fitted = time.perf_counter()
        str(model.summary())
        done = time.perf_counter()
        return fitted - start, done - start, max(client.run(peak_megabytes).values()), model.coefficients


def biglm(paths: list[Path], rows: int) -> tuple[float, list[float]]:
    script = paths[0].with_name("biglm.R")
    script.write_text(BIGLM)
    command = ["Rscript", str(script), FORMULA, str(rows), *(str(path.with_suffix(".raw")) for path in paths)]
    seconds, *estimates = map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
    return seconds, estimates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--rows-per-file", type=int, default=500_000)
    parser.add_argument("--no-r", action="store_true", help="leave biglm out")
    options = parser.parse_args()
    size, with_r = options.rows_per_file, not options.no_r and shutil.which("Rscript") is not None
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(2) as pool:
            paths = list(pool.map(partial(write, Path(folder), size, with_r), range(max(options.rows // size, 4))))
        print(f"{'rows':>12} {'fit, s':>8} {'+ summary, s':>13} {'s per million':>14} {'peak MB a worker':>17}")
        for count in (len(paths) // 4, len(paths) // 2, len(paths)):
            fit, total, peak, estimates = measure(paths[:count])
            rows = count * size
            print(f"{rows:>12,} {fit:>8.2f} {total:>13.2f} {total / rows * 1e6:>14.3f} {peak:>17.0f}", flush=True)
        print(f"The client's peak was {peak_megabytes():.0f} MB.")
        if with_r:
            seconds, theirs = biglm(paths, size)
            print(f"biglm took {seconds:.2f} s: {seconds / fit:.1f}x our fit, and {seconds / total:.1f}x with summary.")
            print(f"The estimates differ by at most {np.abs(estimates / theirs - 1).max():.1e} of their size.")


if __name__ == "__main__":
    main()

"""Correct digits of regress and of R's lm on hard problems, against exact rational arithmetic.

python -m benchmarks.digits
"""

import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np

from regress import fit
from tests.core.hard_problems import PROBLEMS
from tests.exact import digits, exact_fit

SIZES = (100, 300_000)
# R gets the same design matrix, bit for bit, and writes back its estimates and standard errors.
SCRIPT = """
given <- commandArgs(TRUE)
a <- matrix(readBin(given[1], "double", file.size(given[1]) / 8), as.integer(given[2]))
m <- lm(a[, ncol(a)] ~ 0 + a[, -ncol(a)])
writeBin(unname(c(coef(m), sqrt(diag(vcov(m))))), given[1])
"""


def by_r(matrix, response):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "numbers")
        np.column_stack([matrix, response]).T.tofile(path)
        subprocess.run(["Rscript", "-e", SCRIPT, path, str(len(response))], check=True, capture_output=True)
        return np.fromfile(path).reshape(2, -1)


def fewest(found, exact):
    if any((np.isnan(a) != np.isnan(b)).any() or np.isinf(a).any() for a, b in zip(found, exact, strict=True)):
        return "0"
    return f"{max(0, min(15, *map(digits, found, exact))):.1f}"


def cells(problem, rows):
    formula, data = problem(np.random.default_rng(0), rows)
    model = fit(formula, data)
    matrix, response = model.model_matrix().to_numpy(), data["y"].to_numpy()
    exact = exact_fit(matrix, response)[:2]
    errors = model.summary().coefficients["Std. Error"].reindex(model.coefficients.index)
    ours = fewest([model.coefficients.to_numpy(), errors.to_numpy()], exact)
    return [ours, fewest(by_r(matrix, response), exact) if shutil.which("Rscript") else "no R"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Problem |", " | ".join(f"{who}, {rows:,} rows" for rows in SIZES for who in ("regress", "R")), "|")
    print("| --- |" + " ---: |" * 2 * len(SIZES))
    for problem in PROBLEMS:
        row = [cell for rows in SIZES for cell in cells(problem, rows)]
        print(f"| {problem.__name__.replace('_', ' ').capitalize()} | {' | '.join(row)} |", flush=True)

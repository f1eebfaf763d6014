"""Seeded data for the benchmarks."""

import numpy as np
import pandas as pd

# Text in Arrow, as pandas 3 holds it by default.
ARROW = "string[pyarrow]" if pd.__version__.startswith("2.") else "str"


def frame(rows, numbers, *, text=ARROW, missing=0.0, effects=None, **levels):
    """Normal predictors x1, x2, ..., a positive p, weights w, a text column for each of `levels`, and a response y.

    The first `effects` predictors (by default all) move y. The share `missing` of rows lacks x1 or y.
    """
    rng = np.random.default_rng(1)
    x = rng.normal(size=(numbers, rows))
    columns = {f"x{place}": values for place, values in enumerate(x, 1)}
    columns |= {"p": rng.lognormal(size=rows), "w": rng.uniform(0.5, 2, rows)}
    y = 1 + x[:effects].sum(axis=0) + np.log(columns["p"]) + rng.normal(size=rows)
    for name, count in levels.items():
        codes = rng.permutation(rows) % count
        labels = np.array([f"{name}_{level:04}" for level in range(count)], dtype=object)
        columns[name] = pd.Series(labels[codes], dtype=text)
        y += rng.normal(size=count)[codes]
    gaps = rng.choice(rows, int(np.ceil(missing * rows)), replace=False)
    columns["x1"][gaps[::2]] = y[gaps[1::2]] = np.nan
    return pd.DataFrame({"y": y} | columns)


def plus(count):
    """x1 + x2 + ..."""
    return " + ".join(f"x{place}" for place in range(1, count + 1))

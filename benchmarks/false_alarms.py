"""How often `check()` raises an alarm on sound models, and how often it finds a planted fault.

    python benchmarks/false_alarms.py [--rows 20 100 ...] [--models 1000] [--seed 1]

Prints two Markdown tables. A size gets fewer models if they would hold more than ten million rows in all.
"""

import argparse

import numpy as np
import pandas as pd

from regress import fit

MOST_ROWS = 10_000_000
PLAIN = "y ~ a + b + c"


def predictors(rng, rows):
    """Three normal predictors with correlation 0.3, a positive one, weights, four equal groups and an error."""
    a, b, c = np.sqrt(0.7) * rng.normal(size=(3, rows)) + np.sqrt(0.3) * rng.normal(size=rows)
    place = np.arange(rows)
    columns = {"a": a, "b": b, "c": c, "t": rng.uniform(10, 20, rows), "w": rng.uniform(0.2, 5, rows)}
    return pd.DataFrame(columns | {"g": place % 4, "e": rng.normal(size=rows)})


def plain(d, errors):
    return fit(PLAIN, d.assign(y=d.a + d.b + d.c + errors))


def with_wild_row(d):
    """The first row is 4 standard deviations out in one predictor, and 8 in its error."""
    first = d.index == 0
    return plain(d.assign(a=d.a.mask(first, 4.0)), d.e.mask(first, 8.0))


SOUND = {
    "Three predictors": lambda d, rng: plain(d, d.e),
    "Quadratic, not centred": lambda d, rng: fit("y ~ t + I(t^2) + a", d.assign(y=d.t**2 / 10 + d.a + d.e)),
    "Slope by group": lambda d, rng: fit("y ~ t * factor(g)", d.assign(y=d.t * d.g / 5 + d.e)),
    "Weighted": lambda d, rng: fit(PLAIN, d.assign(y=d.a + d.b + d.c + d.e / np.sqrt(d.w)), weights="w"),
    "Slight faults": lambda d, rng: plain(d, 0.03 * d.a**2 + np.exp(0.05 * d.b) * rng.standard_t(30, len(d))),
}
FAULTY = {
    "Curve": ("Linearity", lambda d, rng: plain(d, 0.5 * d.a**2 + d.e)),
    "Growing spread": ("Equal variance", lambda d, rng: plain(d, np.exp(0.5 * d.a) * d.e)),
    "Skewed errors": ("Normality", lambda d, rng: plain(d, rng.exponential(size=len(d)))),
    "Heavy tails": ("Normality", lambda d, rng: plain(d, rng.standard_t(3, len(d)))),
    "Near copy": ("Collinearity", lambda d, rng: plain(d.assign(c=d.a + 0.2 * d.c), d.e)),
    "Wild row": ("Influence", lambda d, rng: with_wild_row(d)),
}


def alarm_rate(make, line, rows, models, seed):
    """The share of models with an alarm on `line`, or on any line if that is None."""
    rng = np.random.default_rng([seed, rows])
    found = [make(predictors(rng, rows), rng).check().problems for _ in range(models)]
    return np.mean([line in problems if line else bool(problems) for problems in found])


def print_table(title, cases, sizes, seed):
    print(f"| {title} | " + " | ".join(f"{rows:,} rows" for rows in sizes) + " |")
    print("| --- |" + " ---: |" * len(sizes))
    for name, (line, make) in cases.items():
        rates = [alarm_rate(make, line, rows, models, seed) for rows, models in sizes.items()]
        print(f"| {name} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True)
    print("| Models in each cell | " + " | ".join(f"{models:,}" for models in sizes.values()) + " |\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[20, 100, 1000, 10_000, 1_000_000])
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    sizes = {rows: max(1, min(options.models, MOST_ROWS // rows)) for rows in options.rows}
    print_table("Any alarm", {name: (None, make) for name, make in SOUND.items()}, sizes, options.seed)
    print_table("Fault found", FAULTY, sizes, options.seed)


if __name__ == "__main__":
    main()

"""A first fit: how far a car travels while it stops. Run it with `python examples/first_fit.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from regress import fit

cars = pd.read_csv(Path(__file__).resolve().parents[1] / "data" / "cars.csv")

m = fit("dist ~ speed", cars)
print(m.summary())

print("Stopping distances in feet, from 10 and 20 mph:")
print(m.predict({"speed": [10, 20]}, interval="prediction").round(1))

m.plot_fit()
plt.show()

"""The loader that every pickled model names. Its module and its name never change."""

from __future__ import annotations

from typing import Any

from regress.model.linear import Model
from regress.model.several import MultiModel, model_of
from regress.storage.reading import fits_from


def load(state: dict[str, Any]) -> Model | MultiModel:
    """The model with this state. `pickle.load` and `joblib.load` call it, as R's `readRDS` rebuilds an `lm`.

    >>> import pickle
    >>> pickle.loads(pickle.dumps(fit("dist ~ speed", cars))).predict({"speed": [10]}).round(2).tolist()
    [21.74]
    """
    return model_of(fits_from(state))

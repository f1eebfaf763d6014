"""The type of a numpy array of any shape and dtype, which every stage uses."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = "np.ndarray[Any, Any]"

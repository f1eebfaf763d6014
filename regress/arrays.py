"""What every stage needs to speak of arrays."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = "np.ndarray[Any, Any]"
# The positions that `take` is given to keep a vector's type without its rows.
NO_ROWS = np.empty(0, dtype=np.intp)

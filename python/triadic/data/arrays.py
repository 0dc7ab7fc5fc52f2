"""Checks the arrays of numbers that users pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_array(name: str, values: Any, dtype: Any = None) -> NDArray[Any]:
    """Return `values` as an array, if they are numbers in a regular shape."""
    try:
        return np.asarray(values, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of numbers ({error})") from None

"""The inverse of a symmetric, positive definite matrix, by halves.

It is as fast as LAPACK's. But that is a single call, which holds up Ctrl-C and all threads for seconds.
"""

import numpy as np
from numpy.typing import NDArray

#: Up to this size LAPACK takes no time, and wakes no threads.
_MAX_DIRECT = 64


def inverse(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """Overwrite the matrix with its inverse, and return it."""
    if len(matrix) <= _MAX_DIRECT:
        matrix[:] = np.linalg.inv(matrix)
        return matrix
    half = len(matrix) // 2
    first, side, second = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    solved = inverse(first) @ side
    second -= side.T @ solved
    side[:] = solved @ -inverse(second)
    first -= side @ solved.T
    matrix[half:, :half] = side.T
    return matrix

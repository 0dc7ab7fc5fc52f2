"""Merges many dense groups into fewer, whatever their sizes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.labels import Codes

#: Merging takes time in the cube of the number of groups.
MAX_GROUPS = 1000


def merge_groups(labels: Codes, ends: Codes, weights: NDArray[np.floating], k: int) -> Codes:
    """Join the two groups with the most ties for the product of their degrees, until `k` are left."""
    count = int(labels.max()) + 1
    ties: NDArray[Any] = np.bincount(
        labels[ends[:, 0]] * count + labels[ends[:, 1]], weights, count * count
    ).reshape(count, count)
    ties = ties + ties.T
    degrees, merged_into = ties.sum(axis=1) + 1e-9, np.arange(count)
    # The small constant makes unconnected groups merge smallest first.
    ties = ties + 1e-9
    np.fill_diagonal(ties, -np.inf)
    affinity = ties / degrees / degrees[:, None]
    for _ in range(count - k):
        kept, gone = divmod(int(affinity.argmax()), count)
        merged_into[merged_into == gone] = kept
        degrees[kept] += degrees[gone]
        ties[kept] = ties[:, kept] = ties[kept] + ties[gone]
        affinity[kept] = affinity[:, kept] = ties[kept] / degrees / degrees[kept]
        ties[gone] = ties[:, gone] = affinity[gone] = affinity[:, gone] = -np.inf
    return np.unique(merged_into, return_inverse=True)[1].astype(np.uint32)[labels]

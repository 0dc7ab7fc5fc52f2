"""Facts about many pairs at once, from the matrix of how often each pair was together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .activity import Counts, most_first

#: Rows are compared in batches of about this many entries, which bounds memory and the wait for Ctrl-C.
BATCH = 4_000_000
N_REGULARS = 5


class InCommon(NamedTuple):
    """For each pair: its number of common partners, and the one that is closest to both."""

    count: Counts  # type: ignore[assignment]
    closest: Counts
    #: The events of that partner with the one of the two that it has fewer with.
    strength: Counts


def in_common(together: sparse.csr_array, a: Counts, b: Counts) -> InCommon:
    found = InCommon(*np.zeros((3, len(a)), np.intp))
    degrees = np.diff(together.indptr).astype(np.intp)
    batches = np.cumsum(degrees[a] + degrees[b]) // BATCH
    for part in np.split(np.arange(len(a)), np.flatnonzero(np.diff(batches)) + 1):
        both = together[a[part]].minimum(together[b[part]])
        found.count[part] = counts = np.diff(both.indptr)
        # One number holds a weight and its column, so that a maximum finds both.
        keys = both.data.astype(np.intp) * len(degrees) + both.indices
        best = np.maximum.reduceat(keys, both.indptr[:-1][counts > 0])
        found.strength[part[counts > 0]], found.closest[part[counts > 0]] = np.divmod(best, len(degrees))
    return found


def ranks_within(rows: NDArray[np.integer], values: NDArray[np.number]) -> Counts:
    """Return each entry's place among those of its row, from 0 for the largest value."""
    order, ranks = np.lexsort((-values, rows)), np.empty(len(rows), np.intp)
    counts = np.bincount(rows)
    ranks[order] = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    return ranks


def strongest(matrix: sparse.csr_array, k: int) -> sparse.csr_array:
    """Keep the `k` largest entries of each row."""
    entries = matrix.tocoo()
    keep = ranks_within(entries.row, entries.data) < k
    return sparse.csr_array((entries.data[keep], (entries.row[keep], entries.col[keep])), shape=matrix.shape)


def regulars(together: sparse.csr_array) -> list[list[int]]:
    """Return the pairs that were together most often, and more than once, each with that number."""
    pairs = sparse.triu(together, format="coo")
    repeated = np.flatnonzero(pairs.data > 1)
    best = repeated[most_first(pairs.data[repeated])[:N_REGULARS]]
    return np.column_stack([pairs.row[best], pairs.col[best], pairs.data[best]]).astype(np.intp).tolist()


def entries_of(matrix: sparse.csr_array, a: Counts, b: Counts) -> NDArray[np.float64]:
    """SciPy returns a sparse array when it is asked for no entries."""
    return matrix[a, b] if len(a) else np.zeros(0)

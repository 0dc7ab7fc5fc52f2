"""Facts about many pairs at once, from the matrix of how often each pair was together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .activity import Counts, most_first

#: Rows are taken in batches of about this many entries, which bounds memory and the wait for Ctrl-C.
BATCH = 1_000_000
N_REGULARS = 5


class InCommon(NamedTuple):
    """For each pair: its number of common partners, and the one that is closest to both."""

    count: Counts  # type: ignore[assignment]
    closest: Counts
    #: The events of that partner with the one of the two that it has fewer with.
    strength: Counts


def _batches(n_entries: NDArray[np.integer]) -> list[Counts]:
    batches = np.cumsum(n_entries, dtype=np.intp) // BATCH
    return np.split(np.arange(len(n_entries)), np.flatnonzero(np.diff(batches)) + 1)


def in_common(together: sparse.csr_array, a: Counts, b: Counts) -> InCommon:
    found = InCommon(*np.zeros((3, len(a)), np.intp))
    degrees = np.diff(together.indptr).astype(np.intp)
    for part in _batches(degrees[a] + degrees[b]):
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


def strongest(matrix: sparse.csr_array, k: int, factors: NDArray[np.floating]) -> sparse.csr_array:
    """Keep the `k` entries of each row that are largest when multiplied by their columns' factors."""
    parts = []
    for rows in _batches(np.diff(matrix.indptr)):
        own = matrix[rows].tocoo()
        keep = ranks_within(own.row, own.data * factors[own.col]) < k
        parts.append(sparse.csr_array((own.data[keep], (own.row[keep], own.col[keep])), shape=own.shape))
    return sparse.vstack(parts, format="csr")


def regulars(together: sparse.csr_array) -> list[list[int]]:
    """Return the pairs that were together most often, and more than once, each with that number."""
    # Each of the best pairs has a member among the nodes whose own best pairs are best.
    nodes = most_first(together.max(axis=1).toarray().ravel())[: 2 * N_REGULARS]
    entries = together[nodes].tocoo()
    ends = np.sort([nodes[entries.row], entries.col], axis=0)
    rows = np.unique(np.column_stack([*ends, entries.data]).astype(np.intp)[entries.data > 1], axis=0)
    return rows[most_first(rows[:, 2])[:N_REGULARS]].tolist()


def entries_of(matrix: sparse.csr_array, a: Counts, b: Counts) -> NDArray[np.float64]:
    """SciPy returns a sparse array when it is asked for no entries."""
    return matrix[a, b] if len(a) else np.zeros(0)

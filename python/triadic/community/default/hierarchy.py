"""Partitions into any number of dense groups: Louvain's groups, merged by average linkage."""

from bisect import insort
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...data.labels import Codes
from ..tuning import TUNING
from .block_model import BlockModel


class Dendrogram(NamedTuple):
    """Each node's Louvain group, the number of those, and the pairs of them to merge, in order."""

    labels: Codes
    n_groups: int
    merges: Codes


class Hierarchy:
    """Keeps each run of Louvain, since its groups can be merged down to any smaller number."""

    def __init__(self, model: BlockModel) -> None:
        self._model = model
        self._levels: list[Dendrogram] = []

    def level(self, k: int) -> Dendrogram:
        """Return the coarsest dendrogram that has at least `k` groups."""
        enough = [level for level in self._levels if level.n_groups >= k]
        # Merging cannot mend groups that a far higher resolution has shattered.
        if not enough or (len(enough) < len(self._levels) and enough[0].n_groups > TUNING.growth * k):
            labels = self._model.louvain(k)
            level = Dendrogram(labels, int(labels.max()) + 1, self._model.average_linkage(labels))
            insort(self._levels, level, key=lambda own: own.n_groups)
        return next(level for level in self._levels if level.n_groups >= k)

    def cut(self, k: int) -> Codes:
        """Return labels for `k` groups. The graph must have at most `k` components."""
        labels, n_groups, merges = self.level(k)
        first, second = merges[: n_groups - k].T
        forest = sparse.csr_array((np.ones(len(first)), (first, second)), shape=(n_groups, n_groups))
        return connected_components(forest, directed=False)[1].astype(np.uint32)[labels]

"""Partitions into any number of dense groups: Louvain's groups, merged by average linkage."""

import math
from bisect import insort
from statistics import median_low
from typing import NamedTuple

import numpy as np

from ... import _core
from ...data.labels import Codes
from ..tuning import TUNING
from .block_model import BlockModel


class Level(NamedTuple):
    """Runs of Louvain at about one resolution, and the number of groups that most of them reach."""

    dendrograms: _core.Dendrograms
    n_groups: int


class Hierarchy:
    """Keeps each run of Louvain, since its groups can be merged down to any smaller number."""

    def __init__(self, model: BlockModel, max_runs: int) -> None:
        self._model, ties = model, model.ties
        self._levels: list[Level] = []
        n_ties = ties.pairs.nnz + ties.large.nnz
        wanted = round((TUNING.louvain_observations * ties.n_nodes / ties.n_observations) ** 2)
        free = min(TUNING.free_ties // n_ties, TUNING.free_runs)
        self._runs = max(1, min(max(wanted, free), TUNING.louvain_budget // n_ties, max_runs))

    def level(self, k: int) -> Level:
        """Return the coarsest level that has at least `k` groups."""
        enough = [level for level in self._levels if level.n_groups >= k]
        coarser = self._levels[: len(self._levels) - len(enough)]
        # Merging cannot mend groups that a far higher resolution has shattered.
        if not enough or (coarser and enough[0].n_groups > TUNING.growth * k):
            start = coarser[-1].dendrograms.resolution() if coarser else 1.0
            runs = min(self._runs, max(1, TUNING.louvain_groups // k))
            settings = runs, start, TUNING.growth, TUNING.max_sweeps, TUNING.partners, self._model.seed
            found = self._model.ties.core.dendrograms(k, settings, self._model.ties.n_jobs)
            insort(self._levels, Level(found, median_low(found.n_groups())), key=lambda own: own.n_groups)
        return next(level for level in self._levels if level.n_groups >= k)

    def cut(self, k: int) -> tuple[Codes, Codes]:
        """Return the consensus for `k` groups, and the runs × nodes that it came from.

        Plain average linkage keeps small, remote groups apart to the end, which suits communities of
        unequal sizes. If that leaves a giant and splinters that explain little, the balanced kind is
        taken instead. If the runs disagree on those groups, both kinds vote.
        """
        ties, dendrograms = self._model.ties, self.level(k).dendrograms
        plain = dendrograms.cut(k, False, 0, ties.n_jobs)
        balanced = dendrograms.cut(k, True, TUNING.small_component * ties.n_nodes / k, ties.n_jobs)
        labels = self._consensus(plain, k)
        gain, balanced_gain = (self._model.score(own, False).gain for own in (labels, balanced[0]))
        if gain < TUNING.kept_gain * balanced_gain:
            return self._consensus(balanced, k), balanced
        if _core.support(plain, labels, k).mean() >= TUNING.steady:
            return labels, plain
        both = np.concatenate([plain, balanced])
        return self._consensus(both, k), both

    def _consensus(self, runs: Codes, k: int) -> Codes:
        runs = runs[:: math.ceil(len(runs) * k / TUNING.consensus_groups)]
        if len(runs) == 1:
            return runs[0]
        return _core.consensus(runs, k, TUNING.consensus_starts, TUNING.max_sweeps, self._model.ties.n_jobs)

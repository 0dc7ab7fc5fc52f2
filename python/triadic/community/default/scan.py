"""The search for the number of groups with the most evidence, in a connected network."""

from typing import NamedTuple

from ..tuning import TUNING
from .evidence import Evidence
from .search import Proposal, Search


class Trial(NamedTuple):
    """The partition for one number of groups, and the most evidence that any view found for it."""

    proposal: Proposal
    evidence: Evidence


class Scan:
    """Tries one group, then numbers that grow geometrically, and then bisects around the best.

    So the number of trials grows with the logarithm of the answer. The views of triangles cost most,
    and are put off while the evidence rises without them.
    """

    def __init__(self, search: Search, most: int) -> None:
        self.search, self._most = search, most
        self.trials: dict[int, Trial] = {}
        #: The weighed proposals for numbers whose views of triangles were put off.
        self._unfinished: dict[int, list[Trial]] = {}

    @property
    def best(self) -> int:
        """The number with the most evidence so far; of equals, the smallest."""
        return max(sorted(self.trials), key=lambda k: self.trials[k].evidence.evidence)

    def run(self) -> None:
        self._try(k := 1)
        misses = 0
        while k < self._most and misses < TUNING.patience:
            self._try(k := self._grown(k))
            misses = 0 if self.best == k else misses + 1
        # Many small communities may show no evidence at all until their number is about right.
        self._try(min(self._most, self.search.hierarchy.level(1).n_groups))
        while (following := self._next_near_best()) is not None:
            if following in self._unfinished:
                self._finish(following)
            else:
                self._try(following)

    def _grown(self, k: int) -> int:
        return min(self._most, max(k + 1, round(k * TUNING.growth)))

    def _next_near_best(self) -> int | None:
        """Return the middle of the wider gap beside the best number, or else an unfinished neighbour."""
        best = self.best
        if best == max(self.trials) < self._most:
            return self._grown(best)
        below = max((k for k in self.trials if k < best), default=best)
        above = min((k for k in self.trials if k > best), default=best)
        if max(above - best, best - below) > max(1, TUNING.precision * best):
            return (best + (above if above - best > best - below else below)) // 2
        # Near a large number, only the one at which Louvain itself comes to rest can stand out.
        if above - below > 2:
            natural = self.search.hierarchy.level(below + 1).n_groups
            if below < natural < above and natural != best:
                return natural
        return next((k for k in (best, below, above) if k in self._unfinished), None)

    def _try(self, k: int) -> None:
        if k not in self.trials:
            spectral = k <= TUNING.max_spectral_groups and not self.search.options.is_rough
            proposals = self.search.by_edges(k, spectral=spectral)
            self._unfinished[k] = self._weighed(proposals)
            self.trials[k] = self._combined(self._unfinished[k])
            if self.best != k:
                self._finish(k)

    def _finish(self, k: int) -> None:
        trials = self._unfinished.pop(k)
        trials = self._weighed(self.search.with_triangles(k, [trial.proposal for trial in trials])) or trials
        self.trials[k] = self._combined(trials)

    def _weighed(self, proposals: list[Proposal]) -> list[Trial]:
        return [Trial(proposal, self.search.evidence(proposal)) for proposal in proposals]

    def _combined(self, trials: list[Trial]) -> Trial:
        """A partition without evidence of its own must not be returned on the strength of another's."""
        supported = [trial for trial in trials if trial.evidence.evidence > 0] or trials
        best = self.search.choose([trial.proposal for trial in supported])
        return Trial(best, max(trial.evidence for trial in trials))

"""The sources of candidates, as training sees them: weighted samples, and which of them met."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ...data import Events
from ...data.internal import find_meetings, project_first
from ...data.labels import Codes
from ...data.query import Query, Restriction
from ...data.sets import SetList
from .logistic import Vector
from .past import Past
from .settings import SETTINGS

#: A window's closures are drawn from at most this many, whose events are counted as its evidence.
MAX_CLOSURES = 500_000


class Sample(NamedTuple):
    sets: SetList
    #: How many candidates each set stands for.
    weights: Vector


class Outcome(NamedTuple):
    """Samples of the candidates that met within a window, and of those that did not."""

    met: Sample
    unmet: Sample
    #: The number of events that made any candidate meet.
    n_events: int

    def joined(self) -> tuple[SetList, Vector, NDArray[np.bool_]]:
        """Return all the sets, those that met first; their weights; and which met."""
        weights = np.concatenate([self.met.weights, self.unmet.weights])
        return (
            SetList.concat([self.met.sets, self.unmet.sets]),
            weights,
            np.arange(len(weights)) < len(self.met.sets),
        )


class Candidates(Protocol):
    """One kind of candidate. Each kind has its own model."""

    @property
    def prior(self) -> str:
        """The name of its pooled weights."""

    @property
    def full(self) -> bool:
        """Whether its sets get all features, or only those that can be streamed."""

    @property
    def grows(self) -> bool:
        """Whether they keep pace with the past. If not, more of them meet in a horizon of more events."""

    def sample(self, past: Past) -> Sample:
        """Draw from the candidates at a cut."""

    def follow(self, past: Past, end: int) -> Outcome:
        """Draw from the candidates at a cut, by whether they met among the first `end` events."""


@dataclass(frozen=True)
class OpenCliques:
    """The paper's candidates: all open cliques of one size, and perhaps the wedges."""

    query: Query
    full: bool = False
    grows: bool = True

    @property
    def prior(self) -> str:
        return "wedges" if self.query.kind == "wedges" else "open cliques"

    def sample(self, past: Past) -> Sample:
        rows, _, count = past.projection.sample(self.query, past.settings.n_unmet, past.n_jobs)
        return _standing_for(rows[:, :-1], count)

    def follow(self, past: Past, end: int) -> Outcome:
        limits = past.settings.n_met, past.settings.n_unmet
        return self.draw(past.projection, past.events, (past.count, end), limits, past.n_jobs)

    def draw(
        self,
        past: _core.Projection,
        events: Events,
        span: tuple[int, int],
        limits: tuple[int, int],
        n_jobs: int | None,
    ) -> Outcome:
        """Draw, up to the `limits`, candidates that closed within a span of events and others."""
        whole = project_first(events, span[1], n_jobs)
        closures, _, n_closures = whole.closures(span[0], self.query, MAX_CLOSURES, n_jobs)
        drawn, _, count = past.sample(self.query, limits[1], n_jobs)
        counts = find_meetings(events, SetList.of_rows(drawn[:, :-1]).arrays, *span, n_jobs=n_jobs)[:, 0]
        met = _standing_for(closures[: limits[0], :-1].astype(np.uint32, copy=False), n_closures)
        unmet = _standing_for(drawn[counts == 0, :-1], count - n_closures)
        return Outcome(met, unmet, len(np.unique(closures[:, -1])))


class Shortlist(NamedTuple):
    """The most promising sets of one size, or whole groups; new ones, or those that have met."""

    size: int | None
    repeated: bool

    @property
    def prior(self) -> str:
        kind = "groups" if self.size is None else "pairs" if self.size == 2 else "sets"
        return f"{'repeated' if self.repeated else 'new'} {kind}"

    @property
    def full(self) -> bool:
        return True

    @property
    def grows(self) -> bool:
        return self.repeated

    def sample(self, past: Past) -> Sample:
        sets = self._propose(past)
        return _thinned(sets, np.arange(len(sets)), past.settings.n_unmet)

    def follow(self, past: Past, end: int) -> Outcome:
        sets = self._propose(past)
        counts, first, _ = find_meetings(
            past.events, sets.arrays, past.count, end, self.size is None, past.n_jobs
        ).T
        met = _thinned(sets, np.flatnonzero(counts), past.settings.n_met)
        unmet = _thinned(sets, np.flatnonzero(counts == 0), past.settings.n_unmet)
        return Outcome(met, unmet, len(np.unique(first[counts > 0])))

    def search(
        self, history: _core.History, restriction: Restriction, weights: Vector, k: int, n_jobs: int | None
    ) -> tuple[SetList, Vector]:
        """Return the best `k` sets that a search finds, by a weighted sum of their features."""
        limit = max(SETTINGS.shortlist, SETTINGS.sets_per_row * k)
        arrays, sums = history.search((self, restriction), weights.tolist(), k, limit, n_jobs)
        return SetList(*arrays), sums

    def _propose(self, past: Past) -> SetList:
        return SetList(*past.history.propose(self, past.settings.shortlist, past.n_jobs))


def _standing_for(rows: Codes, count: int) -> Sample:
    return Sample(SetList.of_rows(rows), np.full(len(rows), count / max(len(rows), 1)))


def _thinned(sets: SetList, places: NDArray[np.intp], limit: int) -> Sample:
    """Draw up to `limit` of some places in a shortlist, by systematic sampling.

    The chance falls as the root of the place, since the top of the list is what users will see.
    """
    if len(places) <= limit:
        return Sample(sets.take(places), np.ones(len(places)))
    chances = (places + 1.0) ** -0.5
    chances = np.minimum(limit * chances / chances.sum(), 1)
    kept = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0))
    return Sample(sets.take(places[kept]), 1 / chances[kept])

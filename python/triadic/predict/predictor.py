"""What every predictor offers, and what those that rank an enumeration of cliques share."""

from abc import ABC, abstractmethod
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._checks import one_of, whole_number
from .._estimator import Estimator, check_fitted
from .._parallel import Shard, check_jobs, map_shards
from ..counting import MAX_SIZE
from ..data import Events
from ..data.internal import nodes_of, project, project_first
from ..data.labels import Codes
from ..data.query import Query, Top, best_of
from ..io import as_local_events
from ..sharded import client_for
from .sets import to_restriction, to_rows

Scores = NDArray[np.float64]

#: The most rows that `top` may return: about 4 GB while they are chosen.
MAX_TOP = 50_000_000


def candidate_query(size: object, candidates: object, max_size: int = MAX_SIZE) -> Query:
    query = Query(
        whole_number("size", size, 3, max_size), one_of("candidates", candidates, ("open", "wedges"))
    )
    if query.kind == "wedges" and query.size != 3:
        raise ValueError("wedges are triples, so they need size=3")
    return query


class Learner(Estimator, ABC):
    """Is fitted to events, and keeps them."""

    n_jobs: int | None
    events_: Events
    #: Built from the fitted attributes when first needed, and never pickled.
    _cache: Any

    @abstractmethod
    def fit(self, events: Any, *, y: Any = None) -> Self:
        """Learn from anything that `as_events` takes. `y` is ignored, so that pipelines work."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_cache": None}

    def _fitted_events(self) -> Events:
        check_fitted(self)
        return self.events_


class Predictor(Learner):
    """Ranks sets of nodes by how likely they are to meet."""

    @abstractmethod
    def top(
        self, k: int = 10, *, containing: Any = None, among: Any = None, across: Any = None
    ) -> pd.DataFrame:
        """Return the `k` best sets, with their `score`."""

    @abstractmethod
    def decision_function(self, sets: Any) -> Scores:
        """Return a score for each of the given sets."""


class Fit(Protocol):
    """What a fit found. With the events it is all that scoring needs, whatever is set later."""

    @property
    def query(self) -> Query: ...

    def scorer(self, events: Events, n_jobs: int | None) -> _core.Scorer: ...


FitT = TypeVar("FitT", bound=Fit)


class CliquePredictor(Predictor, Generic[FitT]):
    """Scores every open clique of one size, and perhaps every wedge, as they stream by."""

    size: int
    candidates: str
    _fit: FitT

    def _prepare(self, events: Any) -> Events:
        events = as_local_events(events)
        project(events, check_jobs(self.n_jobs))
        return events

    def _keep(self, events: Events, fit: FitT, scorer: _core.Scorer | None = None) -> Self:
        """Nothing is stored before this, so that a failed fit leaves the last one."""
        self._cache = fit.scorer(events, self.n_jobs) if scorer is None else scorer
        self.events_, self._fit = events, fit
        return self

    def _fitted(self) -> FitT:
        self._fitted_events()
        return self._fit

    def _scorer(self) -> _core.Scorer:
        fit = self._fitted()
        if self._cache is None:
            self._cache = fit.scorer(self.events_, check_jobs(self.n_jobs))
        return self._cache

    def _link(self, scores: Scores) -> Scores:
        """Map the core's scores, monotonically, to those that users see."""
        return scores

    def _score_rows(self, rows: Codes) -> Scores:
        return self._scorer().score(rows, check_jobs(self.n_jobs))[:, 0]

    def decision_function(self, sets: Any) -> Scores:
        """Score sets of 3 to 6 known nodes, whether or not their pairs have met.

        Takes tuples of labels, a table such as that of `top`, or the result of `triangles`.
        """
        rows = to_rows(sets, nodes_of(self._fitted_events()))
        return self._link(self._score_rows(rows)) if len(rows) else np.empty(0)

    def tally(self, rows: Codes) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
        """For back-tests: each row's place among the rows' distinct scores, and how many of all
        candidates score between and at those.
        """
        levels, places = np.unique(self._score_rows(rows), return_inverse=True)
        return places, self._scorer().tally(self._fit.query, levels, self.n_jobs)

    def _top_of_shard(self, shard: Shard, n_jobs: int | None, query: Query, k: int) -> Top:
        return self._scorer().top(query._replace(shard=shard), k, n_jobs)

    def top(
        self,
        k: int = 10,
        *,
        containing: Any = None,
        among: Any = None,
        across: Any = None,
        client: Any = None,
    ) -> pd.DataFrame:
        """Return the `k` best candidates, in the columns `a`, `b`, `c` and `score`. Ties are in node order.

        Parameters
        ----------
        containing
            One node or several, which every set must hold.
        among
            The nodes that the other members are taken from.
        across
            A mapping from nodes to an attribute, such as their team; every set spans two values.
        client
            A Dask client, to share the candidates out.
        """
        events, k = self._fitted_events(), whole_number("k", k, high=2**62)
        query = self._fit.query._replace(
            restriction=to_restriction(nodes_of(events), containing, among, across, self._fit.query.size)
        )
        if (
            k > MAX_TOP
            and project_first(events, len(events)).count_sets(query, MAX_TOP, check_jobs(self.n_jobs))
            > MAX_TOP
        ):
            raise ValueError(
                f"there are more than {MAX_TOP:,} candidates to list, which is the limit; ask for fewer"
            )
        task, client = CliquePredictor._top_of_shard, client_for(events, client)
        rows, scores, _ = best_of(map_shards(task, self, query, k, client=client, n_jobs=self.n_jobs), k)
        return nodes_of(events).frame(rows[:, :-1]).assign(score=self._link(scores))

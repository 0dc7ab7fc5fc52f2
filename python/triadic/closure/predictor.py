"""What all closure predictors share."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from .. import _core
from .._checks import one_of, whole_number
from .._parallel import Shard, check_jobs, map_shards
from ..counting import Cliques, Query
from ..data import Events
from ..data.internal import nodes_of, project
from ..data.labels import MEMBER_COLUMNS, Codes, Nodes, as_labels, flatten
from ..io import as_events

Scores = NDArray[np.float64]


def candidate_query(size: object, candidates: object) -> Query:
    query = Query(whole_number("size", size, 3, 4), one_of("candidates", candidates, ("open", "wedges")))
    if query.kind == "wedges" and query.size != 3:
        raise ValueError("wedges are triples, so they need size=3")
    return query


def to_rows(sets: Any, nodes: Nodes) -> Codes:
    """Return sets of labels, a table of them or `Cliques` as rows of indices into `nodes`."""
    if isinstance(sets, Cliques):
        if sets._nodes is nodes or np.array_equal(sets.nodes, nodes.labels):
            return sets._rows
        used = np.zeros(len(sets.nodes), bool)
        used[sets._rows] = True
        translated = np.zeros(len(used), np.uint32)
        translated[used] = nodes.find(sets.nodes[used])
        return translated[sets._rows]
    if isinstance(sets, pd.DataFrame):
        names = [name for name in MEMBER_COLUMNS if name in sets] or list(sets)
        return np.column_stack([nodes.find(as_labels(sets[name])) for name in names])
    members, sizes = flatten(sets, "sets")
    if (sizes != sizes[:1]).any():
        raise ValueError("all sets must have the same number of nodes")
    return nodes.find(members).reshape(len(sizes), sizes[0] if len(sizes) else 3)


class Predictor(BaseEstimator):  # type: ignore[misc]
    """Ranks sets of nodes by how likely they are to meet. Subclasses fit, and make the scorer."""

    size: int
    candidates: str
    n_jobs: int | None
    events_: Events

    def _start(self, events: Any) -> Events:
        """Check the shared arguments. Nothing is stored, so a failed fit leaves the last one."""
        candidate_query(self.size, self.candidates)
        events = as_events(events)
        project(events, check_jobs(self.n_jobs))
        return events

    def _finish(self, events: Events, scorer: _core.Scorer, **fitted: Any) -> None:
        self.events_ = events
        self._query = candidate_query(self.size, self.candidates)
        self._built = scorer
        for name, value in fitted.items():
            setattr(self, name, value)

    def _rebuild(self) -> _core.Scorer:
        """Make the scorer again from the fitted attributes, after unpickling."""
        raise NotImplementedError

    def _link(self, scores: Scores) -> Scores:
        """Map the core's scores, monotonically, to those that users see."""
        return scores

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_built"}

    def _fitted(self) -> tuple[Events, Query]:
        if not hasattr(self, "events_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit(events) first")
        return self.events_, self._query

    @property
    def _scorer(self) -> _core.Scorer:
        self._fitted()
        if "_built" not in vars(self):
            self._built = self._rebuild()
        return self._built

    def _score_rows(self, rows: Codes) -> Scores:
        return self._scorer.score(rows, check_jobs(self.n_jobs))[:, 0]

    def decision_function(self, sets: Any) -> Scores:
        """Score sets of 3 to 6 known nodes, whether or not their pairs have met.

        Takes tuples of labels, a table such as that of `top`, or the result of `triangles`.
        """
        rows = to_rows(sets, nodes_of(self._fitted()[0]))
        return self._link(self._score_rows(rows)) if len(rows) else np.empty(0)

    def _top_of_shard(self, shard: Shard, n_jobs: int | None, query: Query, k: int) -> tuple[Codes, Scores]:
        return self._scorer.top(query._replace(shard=shard), k, n_jobs)[:2]

    def top(self, k: int = 10, *, containing: Hashable | None = None, client: Any = None) -> pd.DataFrame:
        """Return the `k` best candidates, in the columns `a`, `b`, `c` and `score`.

        With `containing`, only those that hold that node. Ties are listed in node order.
        """
        events, query = self._fitted()
        if containing is not None:
            query = query._replace(containing=int(nodes_of(events).find(as_labels([containing]))[0]))
        k = whole_number("k", k, high=2**62)
        parts = map_shards(Predictor._top_of_shard, self, query, k, client=client, n_jobs=self.n_jobs)
        rows, scores = (np.concatenate(part) for part in zip(*parts, strict=True))
        best = np.lexsort((*rows.T[::-1], -scores))[:k] if len(parts) > 1 else slice(None)
        return nodes_of(events).frame(rows[best]).assign(score=self._link(scores[best]))

"""The baselines of Benson, Abebe, Schaub, Jadbabaie and Kleinberg (2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ... import _core
from ..._checks import one_of
from ..._parallel import blas_threads, check_jobs
from ...data import Events
from ...data.internal import count_past_with_future, nodes_of, project, project_first
from ...data.labels import Codes
from ...data.query import Query
from ...io import as_events
from ..learning.candidates import OpenCliques
from ..learning.logistic import Standardizer, fit_logistic
from ..predictor import CliquePredictor, Scores, candidate_query
from ..sets import to_rows
from .walks import MAX_DENSE, WALKS, Walks

LOCAL = (
    "harmonic_mean",
    "geometric_mean",
    "arithmetic_mean",
    "common_neighbors",
    "jaccard",
    "adamic_adar",
    "preferential_attachment",
    "event_attachment",
)
HEURISTICS = (*LOCAL, *WALKS, "logistic")

#: The logistic baseline trains on at most this many closures, and this many other candidates.
LOGISTIC_LIMITS = (100_000, 300_000)


@dataclass(frozen=True)
class HeuristicFit:
    query: Query
    name: str
    #: The logistic baseline's weights and intercept.
    coefficients: tuple[list[float], float] | None

    def scorer(self, events: Events, n_jobs: int | None) -> _core.Scorer:
        projection = project(events, n_jobs)
        if self.coefficients is not None:
            return _core.local(projection, ["profile"], self.query.size, n_jobs).linear(*self.coefficients)
        if self.name in LOCAL:
            return _core.local(projection, [self.name], self.query.size, n_jobs)
        walks = Walks(events, self.name, n_jobs)
        if self.query.kind != "wedges":
            return walks.on_edges()
        if not walks.is_dense:
            raise ValueError(f"{self.name} can rank wedges only among up to {MAX_DENSE:,} nodes")
        return walks.on_all_pairs()


class Heuristic(CliquePredictor[HeuristicFit]):
    """One baseline score; `HEURISTICS` lists the names, and docs/methods.md the formulas.

    `size`, `candidates` and `n_jobs` are as for `ClosureRanker`.

    Examples
    --------
    >>> Heuristic("arithmetic_mean").fit([[1, 2], [1, 2], [2, 3], [1, 3], [1, 3], [1, 3]]).top()
       a  b  c  score
    0  1  2  3    2.0
    """

    def __init__(
        self, name: str, *, size: int = 3, candidates: str = "open", n_jobs: int | None = None
    ) -> None:
        self.name = name
        self.size = size
        self.candidates = candidates
        self.n_jobs = n_jobs

    def fit(self, events: Any, y: Any = None) -> Self:
        """Prepare the score for these events; `y` is ignored."""
        name, query = one_of("name", self.name, HEURISTICS), candidate_query(self.size, self.candidates)
        events = self._prepare(events)
        coefficients = _train_logistic(events, query, self.n_jobs) if name == "logistic" else None
        return self._keep(events, HeuristicFit(query, name, coefficients))

    def _score_rows(self, rows: Codes) -> Scores:
        scores = super()._score_rows(rows)
        if (unsolved := np.isnan(scores)).any():
            scores[unsolved] = Walks(self.events_, self._fit.name, self.n_jobs).score(rows[unsolved])
        return scores


def _train_logistic(events: Events, query: Query, n_jobs: int | None) -> tuple[list[float], float]:
    """Learn from the first three quarters of the events, labelled by the last quarter."""
    n_past = count_past_with_future(events, 0.75)
    past = project_first(events, n_past, n_jobs)
    outcome = OpenCliques(query).draw(past, events, (n_past, len(events)), LOGISTIC_LIMITS, n_jobs)
    sets, weights, closed = outcome.joined()
    features = _core.local(past, ["profile"], query.size, n_jobs).score(
        sets.members.reshape(-1, query.size), n_jobs
    )
    if closed.all() or not closed.any():
        return [0.0] * features.shape[1], 0.0
    with blas_threads(1):
        scale = Standardizer.of(features, weights)
        design = np.column_stack([scale.apply(features), np.ones(len(features))])
        # A ridge of 1 on all but the intercept, as in the published baseline.
        centre = np.append(
            np.zeros(features.shape[1]), np.log(weights[closed].sum() / weights[~closed].sum())
        )
        theta = fit_logistic(design, closed, weights, centre, np.append(np.ones(features.shape[1]), 0))
    return scale.unscale(theta[:-1], theta[-1])


def local_scores(
    events: Any, sets: Any, names: Sequence[str] = LOCAL, *, n_jobs: int | None = None
) -> pd.DataFrame:
    """Return several local heuristics for the same sets, from one pass: a column for each."""
    events, n_jobs = as_events(events), check_jobs(n_jobs)
    names = [one_of("names", name, LOCAL) for name in names]
    rows = to_rows(sets, nodes_of(events))
    scorer = _core.local(project(events, n_jobs), names, rows.shape[1], n_jobs)
    return pd.DataFrame(scorer.score(rows, n_jobs), columns=names, copy=False)

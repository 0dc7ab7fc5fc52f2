"""The baselines of Benson, Abebe, Schaub, Jadbabaie and Kleinberg (2018)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from .. import _core
from .._checks import one_of
from .._parallel import blas_threads, check_jobs
from ..data import Events
from ..data.internal import count_past, nodes_of, project, project_first
from ..data.labels import Codes
from ..io import as_events
from .predictor import Predictor, Scores, candidate_query, to_rows
from .walks import MAX_DENSE, WALKS, Walks
from .windows import draw_examples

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


class Heuristic(Predictor):
    """One baseline score; `HEURISTICS` lists the names, and docs/methods.md the formulas.

    `size` and `candidates` are as for `ClosureRanker`.

    Examples
    --------
    >>> Heuristic("arithmetic_mean").fit([[1, 2], [1, 2], [2, 3], [1, 3], [1, 3], [1, 3]]).top()
       a  b  c  score
    0  1  2  3    2.0
    """

    _name: str
    _coefficients: tuple[list[float], float] | None

    def __init__(
        self, name: str, *, size: int = 3, candidates: str = "open", n_jobs: int | None = None
    ) -> None:
        self.name = name
        self.size = size
        self.candidates = candidates
        self.n_jobs = n_jobs

    def fit(self, events: Any) -> Self:
        """Prepare the score for these events."""
        name, events = one_of("name", self.name, HEURISTICS), self._start(events)
        coefficients = self._train(events) if name == "logistic" else None
        self._finish(
            events, self._make_scorer(events, name, coefficients), _name=name, _coefficients=coefficients
        )
        return self

    def _make_scorer(
        self, events: Events, name: str, coefficients: tuple[list[float], float] | None
    ) -> _core.Scorer:
        if coefficients is not None:
            return _core.local(project(events), ["profile"], self.size, self.n_jobs).linear(*coefficients)
        if name in LOCAL:
            return _core.local(project(events), [name], self.size, self.n_jobs)
        walks = Walks(events, name, self.n_jobs)
        if self.candidates != "wedges":
            return walks.on_edges()
        if not walks.is_dense:
            raise ValueError(f"{name} can rank wedges only among up to {MAX_DENSE:,} nodes")
        return walks.on_all_pairs()

    def _rebuild(self) -> _core.Scorer:
        return self._make_scorer(self.events_, self._name, self._coefficients)

    def _score_rows(self, rows: Codes) -> Scores:
        scores = super()._score_rows(rows)
        if (unsolved := np.isnan(scores)).any():
            scores[unsolved] = Walks(self.events_, self._name, self.n_jobs).score(rows[unsolved])
        return scores

    def _train(self, events: Events) -> tuple[list[float], float]:
        """Learn from the first three quarters of the events, labelled by the last quarter."""
        n_past = count_past(events, 0.75)
        query = candidate_query(self.size, self.candidates)
        past = project_first(events, n_past, self.n_jobs)
        examples = draw_examples(past, n_past, project(events), query, LOGISTIC_LIMITS, self.n_jobs)
        features = _core.local(past, ["profile"], self.size, self.n_jobs).score(examples.rows, self.n_jobs)
        if examples.closed.all() or not examples.closed.any():
            return [0.0] * features.shape[1], 0.0
        with blas_threads(1):
            means = examples.weights @ features / examples.n_candidates
            features -= means
            deviations = np.sqrt(examples.weights @ features**2 / examples.n_candidates)
            features /= (deviations := np.where(deviations > 1e-9, deviations, 1))
            model = LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(
                features, examples.closed, examples.weights
            )
        weights = model.coef_[0] / deviations
        return weights.tolist(), float(model.intercept_[0] - weights @ means)


def local_scores(
    events: Any, sets: Any, names: Sequence[str] = LOCAL, *, n_jobs: int | None = None
) -> pd.DataFrame:
    """Return several local heuristics for the same sets, from one pass: a column for each."""
    events, n_jobs = as_events(events), check_jobs(n_jobs)
    names = [one_of("names", name, LOCAL) for name in names]
    rows = to_rows(sets, nodes_of(events))
    scorer = _core.local(project(events, n_jobs), names, rows.shape[1], n_jobs)
    return pd.DataFrame(scorer.score(rows, n_jobs), columns=names, copy=False)

"""The back-test of closures: the candidates are the open cliques of the past, and all are scored."""

from typing import Any

import numpy as np
import pandas as pd

from ... import _core
from ...counting import Cliques
from ...data import Events
from ...data.internal import first_events, nodes_of, project, project_first
from ...data.query import Query
from ..baselines import Heuristic
from ..ranker import ClosureRanker
from ..volterra import VolterraClosure
from .metrics import Ranking

#: A user's predictor is given about this many candidates at a time.
CHUNK = 2_000_000
#: Of more closures than this, a uniform sample stands for all.
MAX_CLOSURES = 10_000_000
#: These score each set alone and always alike. A subclass may not, and is treated as a user's own.
STREAMING = (ClosureRanker, VolterraClosure, Heuristic)


class OpenCliquesTask:
    """The candidates are the open cliques of the first `start` events, and close by event `end`."""

    def __init__(self, events: Events, start: int, end: int, query: Query, n_jobs: int | None) -> None:
        self.past, self.query, self.n_jobs = first_events(events, start), query, n_jobs
        whole = project_first(events, end, n_jobs)
        rows, _, self.n_closures = whole.closures(start, query, MAX_CLOSURES, n_jobs)
        past_codes = np.zeros(len(events.nodes), np.uint32)
        past_codes[nodes_of(events).find(self.past.nodes)] = np.arange(len(self.past.nodes))
        self._closures = past_codes[rows[:, :-1]]
        self._events = rows[:, -1]
        #: Whether every closure is known. A sample says too little about the top few candidates.
        self.is_exact = len(rows) == self.n_closures
        self.n_new = whole.count_new(start, query, n_jobs)
        self.n_candidates = project(self.past, n_jobs).count_sets(query, 2**62, n_jobs)

    def rank(self, predictor: Any) -> Ranking:
        """Return where a fitted predictor puts the closures."""
        places, counts = (
            predictor.tally(self._closures) if type(predictor) in STREAMING else self._tally(predictor)
        )
        return Ranking.from_tally(
            places, counts, self._events, np.full(len(places), self.n_closures / len(places))
        )

    def _tally(self, predictor: Any) -> tuple[Any, Any]:
        """Others' scores may depend on the batch, or be random: each candidate is scored exactly once."""
        n_shards = -(-self.n_candidates // CHUNK)
        scores, closure_scores = [], np.empty(len(self._closures))
        wanted = pd.MultiIndex.from_arrays(list(self._closures.T))
        for shard in range(n_shards):
            rows = project(self.past).list(self.query._replace(shard=(shard, n_shards)), self.n_jobs)
            if not len(rows):
                continue
            part = np.asarray(
                predictor.decision_function(Cliques(rows, nodes_of(self.past))), dtype=np.float64
            )
            if part.shape != (len(rows),) or np.isnan(part).any():
                raise ValueError(
                    f"{type(predictor).__name__}.decision_function must give each set a number, not NaN"
                )
            found = wanted.get_indexer(pd.MultiIndex.from_arrays(list(rows.T)))
            closure_scores[found[found >= 0]] = part[found >= 0]
            scores.append(part)
        levels, places = np.unique(closure_scores, return_inverse=True)
        return places, np.sum([_core.tally(part, levels) for part in scores], axis=0)

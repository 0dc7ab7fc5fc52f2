"""Simple forecasts of any set, which a back-test over all sets compares the forecaster with."""

from typing import Any, Self

import numpy as np
import pandas as pd

from ... import _core
from ...data import Events
from ...data.internal import nodes_of, project
from ...data.query import Restriction
from ..learning.candidates import Shortlist
from ..learning.horizon import DEFAULT_SHARE, Horizon
from ..learning.past import Past, feature_table, half_lives
from ..learning.settings import SETTINGS

#: What each common neighbour adds, by its degree (Liben-Nowell and Kleinberg, 2007; Zhou et al., 2009).
LINK_PREDICTORS: dict[str, Any] = {
    "common_neighbors": np.ones_like,
    "adamic_adar": lambda degrees: 1 / np.log(degrees),
    "resource_allocation": lambda degrees: 1 / degrees,
}
#: How often a set has met, at the first three half-lives.
FREQUENCIES = ("frequency", "recent_frequency", "latest_frequency")


class LinkPredictor:
    """Ranks all pairs that never met by their common neighbours."""

    def __init__(self, name: str, n_jobs: int | None) -> None:
        self.name, self.n_jobs = name, n_jobs

    def fit(self, events: Events) -> Self:
        self.events_ = events
        return self

    def top(self, k: int) -> pd.DataFrame:
        projection, nodes = project(self.events_, self.n_jobs), nodes_of(self.events_)
        degrees = np.maximum(np.bincount(projection.ends().ravel(), minlength=len(nodes)), 2.0)
        scores, rows = _core.top_new_pairs(projection, LINK_PREDICTORS[self.name](degrees), k, self.n_jobs)
        return nodes.frame(rows).assign(score=scores)


class Frequency:
    """Ranks the sets that have met by their decayed count.

    With `only_with_others`, it ranks the groups that have never met alone by their count with others.
    """

    def __init__(self, name: str, size: int | None, only_with_others: bool, n_jobs: int | None) -> None:
        self.name, self.kind, self.n_jobs = name, Shortlist(size, not only_with_others), n_jobs

    def fit(self, events: Events) -> Self:
        self.today_ = Past(events, len(events), Horizon.of(events, DEFAULT_SHARE), SETTINGS, self.n_jobs)
        return self

    def top(self, k: int) -> pd.DataFrame:
        names = feature_table(_core.feature_names(True), SETTINGS)
        feature = "meetings alone" if self.kind == (None, True) else "meetings"
        half_life = half_lives(SETTINGS)[FREQUENCIES.index(self.name)]
        column = (names.subject == "set") & (names.feature == feature) & (names.half_life == half_life)
        sets, scores = self.kind.search(
            self.today_.history, Restriction(), column.to_numpy(float), k, self.n_jobs
        )
        return pd.DataFrame({"members": sets.to_tuples(nodes_of(self.today_.events)), "score": scores})

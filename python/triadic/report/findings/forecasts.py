"""Which sets are likely to be together for the first time, why, and how far that can be trusted."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ...data import Events
from ...data.internal import nodes_of
from ...data.labels import Codes
from ...predict import ClosureRanker, Forecaster
from ...predict.learning.horizon import Horizon
from ...predict.sets import to_rows
from .activity import Activity
from .clock import Clock
from .pairs import entries_of, in_common
from .questions import Questions
from .trial import Trial, try_out

#: Chances that were learned from fewer events than this are not put forward.
MIN_EVIDENCE = 10
#: The search finds this many pairs for the price of ten. They seed the nodes' own lists.
N_PAIRS = 8000


class Link(NamedTuple):
    """Two members of a set: their events together, and the fields of `InCommon`."""

    a: int
    b: int
    together: int
    n_common: int
    closest: int
    strength: int


@dataclass(frozen=True)
class Pick:
    members: list[int]
    chance: float
    links: list[Link]
    #: The members that have been in one event only, that have just come, and that have fallen silent.
    seen_once: list[int]
    new: list[int]
    silent: list[int]

    @property
    def rests_on_single_events(self) -> bool:
        """Whether no tie that speaks for the set was seen twice."""
        ties = [link.together for link in self.links] if len(self.links) > 1 else [self.links[0].strength]
        return max(ties) == 1


@dataclass(frozen=True)
class Forecast:
    size: int
    predictor: Any
    #: All sets that were listed, and the first of them with their reasons.
    listed: Codes
    picks: list[Pick]
    #: The past events from which the chances were learned.
    evidence: int
    trial: Trial | None
    #: Whether any set that has not met could be listed.
    is_of_all_sets: bool

    @property
    def verdict(self) -> str:
        """Only a forecast that is "sound" is put forward."""
        if not self.picks:
            return "nothing left"
        if self.evidence < MIN_EVIDENCE:
            return "little evidence"
        if self.trial is None:
            return "untested"
        return "sound" if self.trial.has_skill else "no skill"


def forecast(
    events: Events,
    size: int,
    questions: Questions,
    together: sparse.csr_array,
    activity: Activity,
    clock: Clock,
) -> Forecast:
    make: Any = partial(Forecaster, size, n_jobs=questions.n_jobs)
    if size > 2 and questions.candidates != "all":
        make = partial(ClosureRanker, size=size, candidates=questions.candidates, n_jobs=questions.n_jobs)
    predictor = make(horizon=questions.horizon, horizon_time=questions.horizon_time).fit(events)
    among = None if activity.allowed.all() else events.nodes[activity.allowed]
    table = predictor.top(max(questions.top, N_PAIRS if size == 2 else 0), among=among)
    listed = to_rows(table, nodes_of(events))
    picks = _with_reasons(listed[: questions.top], table["score"].tolist(), together, activity, clock)
    horizon = Horizon.of(events, questions.horizon, questions.horizon_time)
    trial = try_out(events, make, horizon, questions.top, questions.n_jobs) if picks else None
    is_of_all_sets = among is None and isinstance(predictor, Forecaster)
    return Forecast(size, predictor, listed, picks, predictor.evidence_, trial, is_of_all_sets)


def _with_reasons(
    rows: Codes, chances: list[float], together: sparse.csr_array, activity: Activity, clock: Clock
) -> list[Pick]:
    places = np.array(list(combinations(range(rows.shape[1]), 2)))
    a, b = rows[:, places].reshape(-1, 2).T.astype(np.intp)
    links = np.column_stack([a, b, entries_of(together, a, b), *in_common(together, a, b)]).astype(np.intp)
    by_set = links.reshape(len(rows), len(places), len(Link._fields)).tolist()
    return [
        Pick(
            members,
            chance,
            [Link(*link) for link in own],
            seen_once=[node for node in members if activity.total[node] == 1],
            new=[node for node in members if activity.is_new(node, clock)],
            silent=[node for node in members if activity.has_fallen_silent(node, clock)],
        )
        for members, chance, own in zip(rows.tolist(), chances, by_set, strict=False)
    ]

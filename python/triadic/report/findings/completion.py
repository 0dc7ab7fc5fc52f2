"""Who else belongs with a few nodes: some examples, and how often such an answer was right."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...data import Events
from ...data.internal import find_meetings, nodes_of
from ...data.labels import Codes
from ...data.sets import SetList
from ...predict import Completer, CompletionBacktest, backtest_completion
from .activity import Activity, Counts, most_first

#: The examples are the clearest answers for this many of the busiest nodes, and for as many pairs.
N_ASKED = 40
N_EXAMPLES = 8
#: An example that was seen fewer times than this is shown only for want of others.
MIN_SEEN = 3
#: The test counts the hidden member as found among this many suggestions.
N_GUESSES = 5
#: A test of fewer questions says nothing.
MIN_QUESTIONS = 20


class Example(NamedTuple):
    given: list[int]
    suggested: int
    chance: float
    #: The events that held the given nodes, and those of them that held the suggested one too.
    n_given: int
    n_both: int

    @property
    def nodes(self) -> set[int]:
        return {*self.given, self.suggested}


@dataclass(frozen=True)
class Completion:
    completer: Completer
    examples: list[Example]
    test: CompletionBacktest | None

    @property
    def verdict(self) -> str:
        """It is "sound" if it beat guessing the busiest nodes by two standard errors."""
        if self.test is None:
            return "untested"
        own, rule = (self.test.table.loc[name] for name in ("completer", "popularity"))
        return "sound" if own.mrr - rule.mrr > 2 * math.hypot(own.error, rule.error) else "no skill"


def complete(events: Events, activity: Activity, n_jobs: int | None) -> Completion:
    completer = Completer(n_jobs=n_jobs).fit(events)
    weights = activity.lately * activity.allowed
    busy = most_first(weights)[: min(N_ASKED, np.count_nonzero(weights))]
    singles = _answers(completer, activity, busy[:, None].astype(np.uint32))
    pairs = np.array([sorted(own.nodes) for own in singles], np.uint32).reshape(-1, 2)
    answers = singles + _answers(completer, activity, np.unique(pairs, axis=0))
    return Completion(completer, _varied(answers), _test(events, n_jobs))


def _answers(completer: Completer, activity: Activity, groups: Codes) -> list[Example]:
    """Return the best suggestion for each group, if it has ever been with that group."""
    events, nodes = completer.events_, nodes_of(completer.events_)

    def count(rows: Codes) -> Counts:
        if rows.shape[1] == 1:
            return activity.total[rows[:, 0]]
        sets = SetList.of_rows(rows).arrays
        return find_meetings(events, sets, 0, len(events), n_jobs=completer.n_jobs)[:, 0].astype(np.intp)

    found = completer.suggest_many(nodes.labels[groups].tolist(), 1, among=nodes.labels[activity.allowed])
    given, suggested = groups[found["group"]], nodes.positions(found["node"].to_numpy()).astype(np.uint32)
    columns = given, suggested, found["score"], count(given), count(np.column_stack([given, suggested]))
    answers = map(Example, *(column.tolist() for column in columns))
    return [answer for answer in answers if answer.n_both]


def _varied(answers: list[Example]) -> list[Example]:
    """Keep the surest answers, each of which repeats at most one name, once."""
    kept: list[Example] = []
    for answer in sorted(answers, key=lambda own: (own.n_both < MIN_SEEN, -own.chance)):
        if sum(len(answer.nodes & own.nodes) for own in kept) < 2:
            kept.append(answer)
    return kept[:N_EXAMPLES]


def _test(events: Events, n_jobs: int | None) -> CompletionBacktest | None:
    try:
        methods = "completer", "cooccurrence", "popularity"
        test = backtest_completion(events, methods, k=N_GUESSES, n_jobs=n_jobs)
    except ValueError:
        # No later event has two nodes that were seen before.
        return None
    return test if test.n_questions >= MIN_QUESTIONS else None

"""What changed: who became busier or quieter, and how the communities split, merged and traded members."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtr

from ...community import Tracking
from ...community.groups import incidence_of, indicator
from ...community.tracking.method import follow
from ...data import Events
from ...data.internal import nodes_of, times_of
from .activity import Activity, Counts, most_first
from .clock import Clock

N_TRENDS = 5
#: The start or end of a smaller team than these is no news for the summary.
N_MAIN = 10
#: A share of the events must change by this factor, and by more than any would by luck.
MIN_FACTOR = 2
LEVEL = 0.01


class Trend(NamedTuple):
    """A node or a team, and its numbers of events."""

    subject: int
    before: int
    lately: int


class Part(NamedTuple):
    team: int
    #: Tells it from the rest of the team: "b", "c", ...
    letter: str
    #: The busiest first.
    members: Counts


class Shifts(NamedTuple):
    rising: list[Trend]
    falling: list[Trend]


@dataclass(frozen=True)
class Trends:
    #: The events from here to the recent ones are what those are compared with.
    start: int
    of_nodes: Shifts
    of_teams: Shifts
    #: The nodes that are only in the recent events.
    new: list[int]
    #: The nodes that were in the earlier events, and in none of the recent ones.
    n_gone: int


@dataclass(frozen=True)
class Changes:
    tracking: Tracking
    #: The rows of `tracking.moves`, with codes for nodes; the busiest nodes first.
    moves: list[tuple[object, int, int, int]]
    #: For each tracked community that is only part of a team.
    parts: dict[int, Part]

    @property
    def headline(self) -> pd.DataFrame:
        """The latest split or merger; else the latest start or end of a large team; else no row."""
        changes = self.tracking.changes
        is_main = np.array([min(own.before + own.after) < N_MAIN for own in changes.itertuples()], bool)
        regrouped = changes[changes["kind"].isin(["split", "merge"])]
        return (regrouped if len(regrouped) else changes[is_main]).tail(1)

    @property
    def n_moved(self) -> int:
        return len({node for _, node, _, _ in self.moves})


def find_trends(events: Events, clock: Clock, activity: Activity, teams: Counts) -> Trends:
    """Compare the recent events with about as many before them."""
    times, n_lately = times_of(events), len(events) - clock.recent
    start = int(times.searchsorted(times[max(clock.recent - n_lately, 0)]))
    of_nodes, n_before = incidence_of(events)[start:], clock.recent - start
    # Column 0 is for the nodes in no team.
    of_teams = (of_nodes @ indicator(teams + 1, teams.max() + 2))[:, 1:]
    return Trends(
        start=start,
        of_nodes=_shifts(of_nodes, n_before),
        of_teams=_shifts(of_teams, n_before),
        new=np.flatnonzero((activity.lately > 0) & (activity.first >= clock.recent)).tolist(),
        n_gone=int(np.count_nonzero((activity.lately == 0) & (activity.last >= start))),
    )


def _shifts(incidence: sparse.csr_array, n_before: int) -> Shifts:
    """Find the columns that are in a clearly different share of the first `n_before` rows and of the rest."""
    before, lately = (
        np.bincount(part.indices, minlength=incidence.shape[1])
        for part in (incidence[:n_before], incidence[n_before:])
    )

    def clearly_more(more: Counts, fewer: Counts, share_of_fewer: float) -> list[Trend]:
        is_more = more * share_of_fewer >= MIN_FACTOR * fewer * (1 - share_of_fewer)
        is_more &= bdtr(fewer, more + fewer, share_of_fewer) * np.count_nonzero(more + fewer) < LEVEL
        gains = more / (1 - share_of_fewer) - fewer / share_of_fewer
        found = np.flatnonzero(is_more)[most_first(gains[is_more])][:N_TRENDS].tolist()
        return [Trend(subject, int(before[subject]), int(lately[subject])) for subject in found]

    share = n_before / incidence.shape[0]
    return Shifts(clearly_more(lately, before, share), clearly_more(before, lately, 1 - share))


def find_changes(
    events: Events, clock: Clock, activity: Activity, teams: Counts, n_jobs: int | None
) -> Changes:
    tracking = follow(events, clock.period, teams, n_jobs)
    moves = tracking.moves.assign(node=nodes_of(events).positions(tracking.moves["node"].to_numpy()))
    # Where one team takes over from another, its members only go along.
    sizes, period = tracking.sizes.to_numpy(), tracking.periods.get_indexer(moves["period"])
    moves = moves[(sizes[period, moves["before"]] > 0) & (sizes[period - 1, moves["after"]] > 0)]
    moves = moves.iloc[most_first(activity.total[moves["node"]])]
    return Changes(
        tracking, list(moves.itertuples(index=False, name=None)), _parts(tracking, activity, teams)
    )


def _parts(tracking: Tracking, activity: Activity, teams: Counts) -> dict[int, Part]:
    labels, parts = tracking.labels.to_numpy(), {}
    letters = defaultdict[int, Iterator[str]](lambda: cycle(ascii_lowercase[1:]))
    for number in np.unique(labels[labels > teams.max()]).tolist():
        members = np.flatnonzero((labels == number).any(axis=1))
        team = int(np.bincount(teams[members]).argmax())
        parts[number] = Part(team, next(letters[team]), members[most_first(activity.total[members])])
    return parts

"""The plain facts about one set: when it, its pairs and its members met. No model is involved."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._checks import plural, separator
from ..data import Events
from ..data.internal import members_of, nodes_of, times_of
from ..data.labels import Codes
from ..data.times import spell_time
from .learning.horizon import Horizon

Positions = NDArray[np.intp]

#: The pairs of a larger set are given for this many of its members.
MAX_PAIRED = 10
#: Sentences name this many pairs or members, and count the rest.
MAX_NAMED = 3
_ALL = {2: "Both", 3: "All three"}


@dataclass(frozen=True)
class Record:
    """Events are given by their positions."""

    events: Events
    codes: Codes
    horizon: Horizon
    #: Whether the set counts as having met only where nobody else took part.
    alone: bool
    of_members: list[Positions]
    #: In the order of `itertools.combinations`.
    of_pairs: list[Positions]
    together: Positions

    @classmethod
    def of(cls, events: Events, codes: Codes, horizon: Horizon, alone: bool) -> Self:
        members, ends = members_of(events), np.cumsum(events.sizes)
        places = np.flatnonzero(np.isin(members, codes))
        event, member = np.searchsorted(ends, places, side="right"), members[places]
        of_members = [event[member == code] for code in codes]
        of_pairs = [np.intersect1d(*pair) for pair in combinations(of_members[:MAX_PAIRED], 2)]
        return cls(events, codes, horizon, alone, of_members, of_pairs, reduce(np.intersect1d, of_members))

    @property
    def members(self) -> tuple[Hashable, ...]:
        return tuple(self.events.nodes[self.codes].tolist())

    @property
    def n_unmet_pairs(self) -> int:
        return sum(not len(own) for own in self.of_pairs)

    @property
    def meetings(self) -> Positions:
        """The events at which the set met, in the sense that is forecast."""
        return (
            self.together[self.events.sizes[self.together] == len(self.codes)]
            if self.alone
            else self.together
        )

    @property
    def met_at(self) -> pd.Index:
        return times_of(self.events)[self.meetings]

    def pair_events(self) -> pd.DataFrame:
        """Return each pair's events, indexed by the pair's position among the combinations."""
        pair = np.repeat(np.arange(len(self.of_pairs)), np.array(list(map(len, self.of_pairs)), int))
        event = np.concatenate([self.together[:0], *self.of_pairs])
        ends = np.array(list(combinations(self.codes[:MAX_PAIRED], 2)), np.uint32).reshape(-1, 2)
        frame = nodes_of(self.events).frame(ends[pair])
        return frame.assign(time=times_of(self.events)[event], size=self.events.sizes[event]).set_axis(pair)

    def sentences(self) -> tuple[str, ...]:
        """Return the facts in words: of the set, then of its pairs, then of its members."""
        return (*self._about_the_set(), *self._about_the_pairs(), *self._about_the_members())

    def _about_the_set(self) -> Iterator[str]:
        if len(self.meetings):
            yield f"They have met {'as exactly this group ' * self.alone}{self._how_often(self.meetings)}."
        elif len(self.together):
            yield f"They have never met by themselves, but with others {self._how_often(self.together)}."
        else:
            yield f"They have never {'all ' * (len(self.codes) > 2)}been in one event."

    def _about_the_pairs(self) -> Iterator[str]:
        if len(self.meetings):
            return
        names = [f"{a} and {b}" for a, b in combinations(self.members[:MAX_PAIRED], 2)]
        by_count = sorted(range(len(names)), key=lambda pair: -len(self.of_pairs[pair]))
        met = [pair for pair in by_count if len(self.of_pairs[pair])]
        for pair in met[:MAX_NAMED] if len(names) > 1 else ():
            yield f"{names[pair]} have met {self._how_often(self.of_pairs[pair])}."
        strangers = by_count[len(met) :]
        if len(strangers) > MAX_NAMED:
            yield f"{len(strangers)} of their pairs have never met."
            return
        for pair in strangers:
            first, second = list(combinations(self.of_members[:MAX_PAIRED], 2))[pair]
            common = len(np.intersect1d(self._partners(first), self._partners(second)))
            never = f"{names[pair]} have never met, and" if len(names) > 1 else "They"
            yield f"{never} have {plural(common, 'partner') if common else 'no partner'} in common."

    def _about_the_members(self) -> Iterator[str]:
        start = self._recent_start
        named = list(zip(self.members, self.of_members, strict=True))
        new = [name for name, own in named if len(own) and own[0] >= start > 0]
        if new:
            who = _ALL.get(len(new), f"All {len(new)}") if len(new) == len(named) else _listed(new)
            yield f"{who} {'is' if len(new) == 1 else 'are'} new: all their events are {self._lately}."
        if gone := [name for name, own in named if not len(own) or own[-1] < start]:
            yield f"{_listed(gone)} {'has' if len(gone) == 1 else 'have'} had no event {self._lately}."
        elif len(named) <= MAX_NAMED:
            counts = [f"{(own >= start).sum():,} for {name}" for name, own in named]
            yield f"Their events {self._lately}: {_listed(counts)}."

    def _partners(self, positions: Positions) -> Codes:
        attended = np.zeros(len(self.events), bool)
        attended[positions] = True
        return np.unique(members_of(self.events)[np.repeat(attended, self.events.sizes)])

    def _how_often(self, positions: Positions) -> str:
        last = self._when(int(positions[-1]))
        if len(positions) == 1:
            return f"once, {last}"
        recent = int((positions >= self._recent_start).sum())
        lately = f", {'all' if recent == len(positions) else f'{recent:,}'} of them {self._lately}" * (
            recent > 0
        )
        return f"{len(positions):,} times{lately}, most recently {last}"

    def _when(self, position: int) -> str:
        if self.events.times is None:
            return f"in event {position + 1:,} of {len(self.events):,}"
        time = self.events.times[position]
        return f"{'on' if isinstance(time, pd.Timestamp) else 'at time'} {spell_time(time)}"

    @property
    def _recent_start(self) -> int:
        """The first event of the last horizon, or of the last half of the events if that is shorter."""
        times, horizon = times_of(self.events), self.horizon
        if horizon.duration is not None:
            return int(
                times.searchsorted(times[-1] - min(horizon.duration, times[-1] - times[0]), side="right")
            )
        return int(times.searchsorted(times[-min(horizon.n_events, -(-len(times) // 2))]))

    @property
    def _lately(self) -> str:
        if self.events.times is None:
            return f"in the last {plural(len(self.events) - self._recent_start, 'event')}"
        time = self.events.times[self._recent_start]
        return (
            f"since {'time ' * (not isinstance(time, pd.Timestamp))}{spell_time(time, self.horizon.duration)}"
        )


def _listed(names: Sequence[Hashable]) -> str:
    texts = list(map(str, names))
    if len(texts) > MAX_NAMED:
        texts[MAX_NAMED - 1 :] = [f"{len(texts) - MAX_NAMED + 1} others"]
    return " and ".join([separator(texts).join(texts[:-1]), texts[-1]] if len(texts) > 1 else texts)

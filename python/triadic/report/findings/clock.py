"""The events' times as a reader would say them, and periods of a round length."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...community.periods import periods_of
from ...data import Events
from ...data.internal import count_past_with_future, times_of
from ...predict.learning.horizon import Horizon

#: "Lately" is what follows this share of the events.
EARLIER = 0.8
#: More periods than this leave no room for their names.
MAX_PERIODS = 13
#: Whole numbers in this range are taken for years.
YEARS = (1600, 2100)
#: Larger numbers, such as milliseconds, tell a reader less than the place of an event does.
MAX_NUMBER = 1e7
_ROUND_PERIODS = {
    "1s": 1 / 86_400,
    "10s": 1 / 8640,
    "1min": 1 / 1440,
    "10min": 1 / 144,
    "1h": 1 / 24,
    "3h": 1 / 8,
    "6h": 1 / 4,
    "1d": 1,
    "2d": 2,
    "7d": 7,
    "14d": 14,
    "1mo": 30.5,
    "3mo": 91.5,
    "6mo": 183,
    **{f"{years}y": 365.25 * years for years in (1, 2, 5, 10, 20, 50, 100, 1000)},
}


class Clock:
    """Events are given by their positions. `kind` is "dates", "years", "numbers" or "order"."""

    def __init__(self, events: Events) -> None:
        self._times = times = times_of(events)
        self.n_events, self.has_times = len(events), events.times is not None
        self.kind = _kind_of(events)
        #: Whether some events come after others.
        self.runs = bool(times[0] < times[-1])
        #: The first of the events that count as recent.
        self.recent = count_past_with_future(events, EARLIER) if self.runs else 0
        self.period = _round_period(times)
        #: Each event's period, and when those start.
        self.codes, self.starts = periods_of(events, self.period)

    @property
    def _is_brief(self) -> bool:
        return bool(self._times[-1] - self._times[0] < pd.Timedelta(days=7))

    def moment(self, position: int, noun: str) -> str:
        """Return when an event was; `noun` is the word for one."""
        if self.kind == "order":
            return f"{noun} {position + 1:,}"
        return self._spell(self._times[position])

    def moments(self, positions: NDArray[np.intp], noun: str) -> tuple[NDArray[np.intp], list[str]]:
        """As `moment`, for many: an index for each, into the distinct texts."""
        times = self._times[positions]
        keys = times.normalize() if self.kind == "dates" and not self._is_brief else times
        _, first, index = np.unique(pd.factorize(keys)[0], return_index=True, return_inverse=True)
        return index, [self.moment(position, noun) for position in positions[first].tolist()]

    def _spell(self, time: Any) -> str:
        if self.kind == "dates":
            return f"{time.day} {time.month_name()} {time.year}" + f", {time:%H:%M}" * self._is_brief
        return f"{time:.0f}" if self.kind == "years" else f"time {time:,.10g}"

    def end_of(self, horizon: Horizon) -> str | None:
        """Return when a horizon ends, if that can be said; one that counts events, at the recent pace."""
        times, until = self._times, horizon.until
        if self.kind == "years" and until is None:
            count = min(horizon.n_events, len(times) - 1)
            start = times.searchsorted(times[-count])
            years = times[-1] - times[start] + 1
            until = times[-1] + max(1, round(horizon.n_events * years / (len(times) - start)))
        if until is None or self.kind == "order":
            return None
        if self.kind == "dates" and horizon.duration is None and (until - times[-1]).days > 90:
            return f"{until.month_name()} {until.year}"
        return self._spell(until)

    def period_name(self, start: Any) -> str:
        """Return a short name for the period that starts then."""
        if self.kind == "order":
            return f"period {self.starts.get_loc(start) + 1}"
        if self.kind != "dates":
            return _years(int(start), int(self.period)) if self.kind == "years" else f"{start:,.10g}"
        days = _ROUND_PERIODS[self.period]
        if days > 365:
            return _years(start.year, round(days / 365.25))
        month = start.month_name()[:3]
        if days > 30:
            part = {"1mo": month, "3mo": f"Q{start.quarter}", "6mo": f"H{(start.quarter + 1) // 2}"}
            return f"{part[self.period]} {start.year}"
        if days >= 1:
            return f"{start.day} {month}"
        return f"{start.day} {month} {start:%H:%M}" if days >= 1 / 1440 else f"{start:%H:%M:%S}"

    def during(self, start: Any) -> str:
        """Return "in" and a period's name, or if that names only its start, "from"."""
        if self.kind == "numbers":
            return f"from time {self.period_name(start)}"
        if self.kind == "order":
            return f"in {self.period_name(start)} of {len(self.starts)}"
        is_start = self.kind == "dates" and _ROUND_PERIODS[self.period] < 30
        return f"{'from' if is_start else 'in'} {self.period_name(start)}"


def _years(first: int, count: int) -> str:
    return f"{first}\N{EN DASH}{(first + count - 1) % 100:02}" if count > 1 else str(first)


def _kind_of(events: Events) -> str:
    times = events.times
    if isinstance(times, pd.DatetimeIndex):
        return "dates"
    if times is None or max(-float(times[0]), float(times[-1])) >= MAX_NUMBER:
        return "order"
    is_whole = not (times.to_numpy() % 1).any()
    return "years" if is_whole and YEARS[0] <= times[0] <= times[-1] <= YEARS[1] else "numbers"


def _round_period(times: pd.Index) -> Any:
    """Return the shortest round length that gives at most `MAX_PERIODS`, wherever they start."""
    if isinstance(times, pd.DatetimeIndex):
        least = (times[-1] - times[0]) / pd.Timedelta(days=1) / (MAX_PERIODS - 1)
        return next((name for name, days in _ROUND_PERIODS.items() if days >= least), "1000y")
    least = (float(times[-1]) - float(times[0])) / (MAX_PERIODS - 1) or 1
    power = 10 ** math.floor(math.log10(max(least, 1) if times.dtype.kind == "i" else least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)

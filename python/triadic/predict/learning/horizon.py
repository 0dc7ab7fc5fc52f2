"""How far ahead a prediction looks, and the windows of that length inside the past."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._advice import Refusal
from ..._checks import number, plural
from ...data import Events
from ...data.internal import times_of
from ...data.times import Times, as_duration, spell_time
from .settings import Settings

DEFAULT_SHARE = 0.25
#: The longest horizon: in times the events so far, and in times their span by the calendar.
MAX_SHARE = 10
MAX_SPANS = 2
#: A week and a day, in seconds. The data must span this many for one to be used.
CYCLES = (7 * 86_400, 86_400)
MIN_CYCLES = 3


class Window(NamedTuple):
    """The first `start` events are a past, and those from there to `end` its future."""

    start: int
    end: int
    #: Its length, in horizons.
    exposure: float
    #: The share of all events that have the same time as its cut, so that their order is unknown.
    tied: float = 0


@dataclass(frozen=True)
class Horizon:
    """A number of further events, or a length of time."""

    #: For a length of time, the events to expect in it at the recent pace.
    n_events: int
    share: float
    #: A `Timedelta`, or a number in the units of the times; None if the horizon counts events.
    duration: Any
    #: When it ends; estimated from the recent pace if it counts events. None without times.
    until: Any

    @classmethod
    def of(cls, events: Events, horizon: Any, horizon_time: Any = None) -> Self:
        """Check a user's `horizon` and `horizon_time` against the events."""
        times, n = events.times, len(events)
        if horizon_time is None and not is_duration(horizon):
            if (share := number("horizon", horizon, positive=True)) > MAX_SHARE:
                raise Refusal(
                    f"a horizon of {share:g} means that many times the events so far, and can be at most "
                    f"{MAX_SHARE}; for a length of time use",
                    {"horizon": f"{share:g}d"}
                    if isinstance(times, pd.DatetimeIndex)
                    else {"horizon_time": share},
                )
            count, until = max(1, round(share * n)), None
            if isinstance(times, pd.DatetimeIndex) and n > 1:
                recent = min(count, n - 1)
                until = _later(times[-1], (times[-1] - times[-1 - recent]) / recent, count)
            return cls(count, share, None, until)
        duration = check_duration(events, horizon, horizon_time)
        assert times is not None
        length = min(duration, times[-1] - times[0])
        count = max(
            1, round((n - times.searchsorted(times[-1] - length, side="right")) * (duration / length))
        )
        return cls(count, count / n, duration, _later(times[-1], duration, 1))

    def __str__(self) -> str:
        if self.duration is not None:
            return f"by {spell_time(self.until, self.duration)}"
        pace = "" if self.until is None else f" (at the recent pace, by about {self.until:%Y-%m-%d})"
        return f"within the next {plural(self.n_events, 'event')}{pace}"

    def windows(self, events: Events, settings: Settings) -> list[Window]:
        """Return windows of about one horizon each, the latest first."""
        windows: list[Window] = []
        for window in islice(
            self._by_count(times_of(events)) if self.duration is None else self._by_clock(events),
            settings.max_windows,
        ):
            windows.append(window)
            if window.start <= (1 - settings.reach) * len(events):
                break
        return windows

    def _by_count(self, times: Times) -> Iterator[Window]:
        end = len(times)
        # Events of one time are exchangeable, so these windows may cut through them.
        while end > 1:
            start = min(max(round(end / (1 + self.share)), 1), end - 1)
            n_tied = times.searchsorted(times[start - 1], side="right") - times.searchsorted(times[start])
            yield Window(start, end, (end - start) / max(self.share * start, 1), max(n_tied, 0) / len(times))
            end = start

    def _by_clock(self, events: Events) -> Iterator[Window]:
        clock = clock_of(events)
        is_dated = isinstance(self.duration, pd.Timedelta)
        wanted = self.duration / pd.Timedelta(1, "s") if is_dated else float(self.duration)
        if cycles := [cycle for cycle in CYCLES if is_dated and _repeats(clock, wanted, cycle)]:
            # Tomorrow is like the same day of earlier weeks, more than it is like yesterday.
            for now in np.arange(clock[-1] - cycles[0], 0, -cycles[0]):
                start, end = clock.searchsorted([now, now + wanted], side="right").tolist()
                yield Window(start, end, 1)
            return
        # A horizon longer than half of the data is learned from the half.
        length = min(wanted, max(clock[-1] / 2, clock[-1] - clock[clock < clock[-1]][-1]))
        slack, now = 1e-9 * length, clock[-1]
        while start := int(clock.searchsorted(now - length + slack, side="right")):
            # Like the forecast itself, a window opens at the time of its past's last event.
            now = clock[start - 1]
            yield Window(start, int(clock.searchsorted(now + length + slack, side="right")), length / wanted)


def _repeats(clock: NDArray[np.float64], length: float, cycle: float) -> bool:
    """Whether the number of events in a span of time is more like that a cycle before than just before."""
    if not length < cycle <= clock[-1] / MIN_CYCLES:
        return False
    ends = np.linspace(max(cycle + length, clock[-1] / 2), clock[-1], 500)
    now, last, earlier = (
        np.sqrt(clock.searchsorted(ends - lag, "right") - clock.searchsorted(ends - lag - length, "right"))
        for lag in (0, length, cycle)
    )
    return bool(np.square(now - earlier).sum() < np.square(now - last).sum())


def is_duration(horizon: Any) -> bool:
    return isinstance(horizon, str | timedelta | np.timedelta64)


def check_duration(events: Events, horizon: Any, horizon_time: Any) -> Any:
    """Return a horizon by the calendar, as a `Timedelta` or in the units of numeric times."""
    times = events.times
    if horizon_time is not None and not (
        horizon is None or (isinstance(horizon, float) and horizon == DEFAULT_SHARE)
    ):
        raise ValueError("give horizon or horizon_time, not both")
    if times is None or not len(times):
        raise ValueError("the events have no times, so the horizon must be a share of them, such as 0.25")
    name, value = ("horizon", horizon) if horizon_time is None else ("horizon_time", horizon_time)
    if horizon_time is None and not isinstance(times, pd.DatetimeIndex):
        raise Refusal(
            f"the horizon {horizon!r} is a duration, but the times are plain numbers, not dates; "
            "give a length in their own units with",
            {"horizon_time": ...},
        )
    if isinstance(value, str) and re.fullmatch(r"[\d. ]+[mM]", value):
        raise ValueError(
            f"the horizon {value!r} could be minutes or months; write {value[:-1]}min or {value[:-1]}mo"
        )
    duration, span = as_duration(name, value, times), times[-1] - times[0]
    if duration / MAX_SPANS > span:
        raise ValueError(
            f"{name} is {value}, but the events span only {span}, which says too little about so long; "
            f"it can be at most {MAX_SPANS} times their span"
        )
    distinct = times.unique()
    if duration < (gap := (distinct[1:] - distinct[:-1]).min()) * (1 - 1e-9):
        raise ValueError(f"{name} is {value}, but no two times are closer than {gap}; give at least that")
    return duration


def clock_of(events: Events) -> NDArray[np.float64]:
    """Return the time since the first event: in seconds, or in the units of numeric times."""
    times = events.times
    assert times is not None
    if isinstance(times, pd.DatetimeIndex):
        return np.asarray((times - times[0]) / pd.Timedelta(1, "s"))
    return times.to_numpy(np.float64) - float(times[0])


def _later(moment: Any, step: Any, count: int) -> Any:
    try:
        return moment + step * count
    except (OverflowError, pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta):
        return None

"""How far ahead a prediction looks."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

import numpy as np
import pandas as pd

from ..._advice import Refusal
from ..._checks import number, plural
from ...data import Events
from ...data.internal import least_gap_of
from ...data.times import are_dates, as_duration, spell_time

DEFAULT_SHARE = 0.25
#: The longest horizon: in times the events so far, and in times their span by the calendar.
MAX_SHARE = 10
MAX_SPANS = 2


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
                    {"horizon": f"{share:g}d"} if are_dates(times) else {"horizon_time": share},
                )
            count, until = max(1, round(share * n)), None
            if times is not None and are_dates(times) and n > 1:
                recent = min(count, n - 1)
                until = _later(times[-1], (times[-1] - times[-1 - recent]) / recent, count)
            return cls(count, share, None, until)
        duration = check_duration(events, horizon, horizon_time)
        assert times is not None
        length = min(duration, times[-1] - times[0])
        count = max(
            1, round((n - times.searchsorted(times[-1] - length, side="right")) * (duration / length))
        )
        return cls(count, count / n, duration, times[-1] + duration)

    def __str__(self) -> str:
        if self.duration is not None:
            return f"by {spell_time(self.until, self.duration)}"
        pace = "" if self.until is None else f" (at the recent pace, by about {self.until:%Y-%m-%d})"
        return f"within the next {plural(self.n_events, 'event')}{pace}"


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
    if horizon_time is None and not are_dates(times):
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
    if duration < (gap := least_gap_of(events)) * (1 - 1e-9):
        raise ValueError(f"{name} is {value}, but no two times are closer than {gap}; give at least that")
    return duration


def _later(moment: Any, step: Any, count: int) -> Any:
    try:
        return moment + step * count
    except (OverflowError, pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta):
        return None

"""The spans of one horizon inside the past, which a predictor is trained on."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data import Events
from ...data.internal import clock_of, times_of
from ...data.times import Times
from .horizon import Horizon
from .settings import Settings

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
    #: A share of an earlier past is fewer events: this many for each in the real horizon.
    scale: float = 1


def training_windows(events: Events, horizon: Horizon, settings: Settings) -> list[Window]:
    """Return windows of about one horizon each, the latest first."""
    if horizon.duration is None:
        possible = _by_count(times_of(events), horizon.share)
    elif isinstance(horizon.duration, pd.Timedelta):
        possible = _by_calendar(clock_of(events), horizon.duration.total_seconds())
    else:
        possible = _by_clock(clock_of(events), float(horizon.duration))
    windows = []
    for window in islice(possible, settings.max_windows):
        windows.append(window)
        if window.start <= (1 - settings.reach) * len(events):
            break
    return windows


def _by_count(times: Times, share: float) -> Iterator[Window]:
    """Events of one time are exchangeable, so these windows may cut through them."""
    end = len(times)
    while end > 1:
        start = min(max(round(end / (1 + share)), 1), end - 1)
        n_tied = times.searchsorted(times[start - 1], side="right") - times.searchsorted(times[start])
        exposure = (end - start) / max(share * start, 1)
        yield Window(start, end, exposure, max(n_tied, 0) / len(times), start / len(times))
        end = start


def _by_clock(clock: NDArray[np.float64], wanted: float) -> Iterator[Window]:
    # A horizon longer than half of the data is learned from the half.
    length = min(wanted, max(clock[-1] / 2, clock[-1] - clock[clock.searchsorted(clock[-1]) - 1]))
    slack, now = 1e-9 * length, clock[-1]
    while start := int(clock.searchsorted(now - length + slack, side="right")):
        # Like the forecast itself, a window opens at the time of its past's last event.
        now = clock[start - 1]
        yield Window(start, int(clock.searchsorted(now + length + slack, side="right")), length / wanted)


def _by_calendar(clock: NDArray[np.float64], seconds: float) -> Iterator[Window]:
    """In an office, tomorrow is more like the same day of earlier weeks than it is like today."""
    cycle = next((cycle for cycle in CYCLES if _repeats(clock, seconds, cycle)), None)
    if cycle is None:
        yield from _by_clock(clock, seconds)
        return
    for now in np.arange(clock[-1] - cycle, 0, -cycle):
        start, end = clock.searchsorted([now, now + seconds], side="right").tolist()
        yield Window(start, end, 1)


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

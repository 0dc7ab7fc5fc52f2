"""Cuts time into periods of one length."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data import Events, Graph
from ..data.internal import times_of
from ..data.times import Times, as_duration, window_starts

#: Louvain keeps a number for each node in each period.
MAX_CELLS = 2e8

_CALENDAR = re.compile(r"\s*([1-9]\d{0,3})\s*(mo|month|y|year)s?\s*", re.IGNORECASE)


class Periods(NamedTuple):
    """Each event's period, and when each period starts. Those without events are left out."""

    codes: NDArray[np.intp]
    starts: Times


def periods_of(data: Events | Graph, period: Any) -> Periods:
    """`period` is a duration for dates, and else a number; events without times count as 1 each."""
    if not isinstance(data, Events):
        raise ValueError("period needs events, but this is a graph")
    times = times_of(data)
    length = as_duration("period", period, times)
    calendar = _CALENDAR.fullmatch(period) if isinstance(period, str) else None
    if calendar:
        step = int(calendar[1]) * (12 if calendar[2].lower().startswith("y") else 1)
        codes, months = pd.factorize(np.asarray(12 * times.year + times.month - 1, np.int64) // step * step)
        starts = pd.DatetimeIndex((months - 12 * 1970).astype("datetime64[M]").astype("datetime64[s]"))
    else:
        codes, starts = window_starts(times, length).factorize()
    if len(starts) * len(data.nodes) > MAX_CELLS:
        raise ValueError(
            f"{len(starts):,} periods times {len(data.nodes):,} nodes are past the limit of "
            f"{MAX_CELLS:.0e}; take a longer period"
        )
    return Periods(codes, starts)

"""Whether communities are eras: nodes that were active at the same time, rather than chose each other."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from .._advice import advise
from ..data import Events
from ..data.internal import times_of
from ..data.times import as_duration
from .groups import incidence_of, indicator
from .tuning import TUNING


def era_share(events: Events, labels: NDArray[np.intp]) -> float:
    """Return the share of the communities' modularity that members would have by their times alone.

    Time is cut into spans of equally many events. Two members of different events in one span are in
    the same community more often than any two are. That excess is compared with the excess for two
    members of one event. Nodes with the label -1 are left out.
    """
    counts = sparse.csr_array((incidence_of(events) @ indicator(labels + 1, labels.max() + 2))[:, 1:])
    rows = np.flatnonzero(counts.sum(axis=1) > 1)
    counts, times = counts[rows], times_of(events)[rows]
    sizes, squares = counts.sum(axis=1), counts.power(2).sum(axis=1)
    n_events = sizes.sum() ** 2 / max(sizes @ sizes, 1)
    n_spans = int(min(TUNING.era_spans, n_events / TUNING.era_spans))
    if n_spans < 2:
        return 0.0

    def alike(spans: NDArray[np.intp]) -> float:
        volumes = np.bincount(spans, sizes)
        same = (indicator(spans, len(volumes)).T @ counts).power(2).sum(axis=1) - np.bincount(spans, squares)
        pairs = volumes**2 - np.bincount(spans, sizes**2)
        return float(np.average(same / np.maximum(pairs, 1), weights=volumes))

    # Events of one time are stored by their members, so they must share a span.
    by_time = alike(np.asarray(times.searchsorted(times)) * n_spans // len(rows))
    by_chance, inside = (
        alike(np.zeros(len(rows), np.intp)),
        ((squares - sizes) / (sizes - 1)).sum() / sizes.sum(),
    )
    # By chance, the excess is some √n_spans / n_events.
    if by_time - by_chance <= 2 * n_spans / n_events or inside <= by_chance:
        return 0.0
    return min(1.0, (by_time - by_chance) / (inside - by_chance))


def describe_eras(events: Events, labels: NDArray[np.intp], period: Any) -> list[str]:
    """Say so, and name a period, if the communities are mostly eras in spite of any `period`."""
    if (share := era_share(events, labels)) <= 0.5:
        return []
    when = "at the same time" if events.times is not None else "in the same part of the events' order"
    text = (
        f"These communities are mostly eras: being active {when} explains {share:.0%} of their "
        "modularity. To find who chooses whom beyond that, use"
    )
    return [advise(text, {"period": _short_period(events, period)}) + "."]


def _short_period(events: Events, period: Any) -> Any:
    """Return a round length of about one span, and well below any that was given, as `period` takes it."""
    times = times_of(events)
    # The few earliest and latest events may lie far from the rest.
    ends = times[[len(times) // 100, -1 - len(times) // 100]]
    length = (ends[1] - ends[0] if ends[1] > ends[0] else times[-1] - times[0]) / TUNING.era_spans
    if period is not None:
        length = min(length, as_duration("period", period, times) / TUNING.subperiods)
    if not isinstance(length, pd.Timedelta):
        rounded = float(f"{length:.1g}")
        return max(1, int(rounded)) if rounded >= 1 or times.dtype.kind == "i" else rounded
    units = {"y": 365 * 86400, "d": 86400, "h": 3600, "min": 60, "s": 1}
    unit = next((name for name, seconds in units.items() if length.total_seconds() >= seconds), "s")
    count = float(f"{length.total_seconds() / units[unit]:.1g}")
    return f"{count:g}{unit}"

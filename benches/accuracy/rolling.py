"""Forecasts by the calendar, rolled forward on the logs with dates: are the probabilities right,
and what does the clock add? The cuts are spread over the second half of each log's events.
"""

import sys
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd

import triadic as td
from benches.common import MAX_SIZE, load, show
from triadic.data.internal import find_meetings, nodes_of
from triadic.predict.learning import past as past_module
from triadic.predict.learning import windows
from triadic.predict.sets import to_sets

#: About how many cuts each log gets. A week of commits holds few meetings, so they need more.
DATED = {"basket-bakery": 12, "basket-online-retail": 12, "commits-flask": 48, "commits-igraph": 48}
TASKS = {"new triples": (3, False), "whole groups": (None, True)}
N_CUTS = 12


def forecast_at(events: td.Events, cut: pd.Timestamp, model: td.Forecaster) -> tuple[float, int]:
    """Return the sum of the top 100's probabilities, and how many of them met."""
    past = events.split(at=cut)[0]
    top = model.fit(past).top(100)
    sets, end = to_sets(top, nodes_of(events)).arrays, events.times.searchsorted(model.until_, side="right")
    return top.score.sum(), (find_meetings(events, sets, len(past), end, model.size is None)[:, 0] > 0).sum()


def rolled(events: td.Events, days: int, size: int | None, repeats: bool, n_cuts: int) -> tuple[float, int]:
    times, step = events.times, pd.Timedelta(days=days)
    cuts = pd.date_range(times[len(times) // 2], times[-1] - step, freq=step)
    sums = [
        forecast_at(events, cut, td.Forecaster(size, repeats, step))
        for cut in cuts[:: max(1, len(cuts) // n_cuts)]
    ]
    return float(sum(own[0] for own in sums)), int(sum(own[1] for own in sums))


def one_day() -> None:
    """How far single forecasts are off, with and without windows on the same weekday."""
    rows = []
    for name in DATED:
        events, row = load(name, MAX_SIZE), {"data": name}
        cuts = [events.split(share)[0].times[-1] for share in np.linspace(0.8, 0.98, N_CUTS)]
        for column, cycles in (("same weekday", windows.CYCLES), ("days before", ())):
            with patch.object(windows, "CYCLES", cycles):
                sums = np.array([forecast_at(events, cut, td.Forecaster(2, True, "1d")) for cut in cuts]) + 2
            row[column] = float(np.exp(np.sqrt(np.mean(np.log(sums[:, 0] / sums[:, 1]) ** 2))))
        rows.append(row)
    show("Tomorrow's pairs: the typical factor between the top 100's probabilities and what met", rows)


def calibration() -> None:
    rows = []
    for name, days, task in product(DATED, (7, 30), TASKS):
        promised, met = rolled(load(name, MAX_SIZE), days, *TASKS[task], DATED[name])
        rows.append(
            {
                "data": name,
                "days": days,
                "task": task,
                "promised": promised,
                "met": met,
                "ratio": promised / max(met, 1),
            }
        )
    show("The top 100, summed over the cuts", rows)


def decay() -> None:
    def total() -> int:
        return sum(
            rolled(load(name, MAX_SIZE), days, *TASKS[task], N_CUTS)[1]
            for name, days, task in product(DATED, (7, 30), TASKS)
        )

    with patch.object(past_module, "clock_for_decay", return_value=None):
        by_order = total()
    print(f"\nOf all top 100s, {total():,} met with decay by the clock, and {by_order:,} by order alone.")


if __name__ == "__main__":
    for part in (calibration, decay, one_day):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()

"""Forecasts by the calendar, rolled forward on the logs with dates: are the probabilities right,
and what does the clock add? The cuts are spread over the second half of each log's events.
"""

import sys
from unittest.mock import patch

import numpy as np
import pandas as pd

import triadic as td
from benches.common import MAX_SIZE, geometric_mean, load, show
from triadic.data.internal import find_meetings, nodes_of
from triadic.predict.learning import past as past_module
from triadic.predict.learning import windows
from triadic.predict.sets import to_sets

DATED = ["basket-bakery", "basket-online-retail", "commits-flask", "commits-igraph"]
TASKS = {"new triples": (3, False), "whole groups": (None, True)}
N_CUTS = 12


def forecast_at(events: td.Events, cut: pd.Timestamp, model: td.Forecaster) -> tuple[float, int]:
    """Return the sum of the top 100's probabilities, and how many of them met."""
    past = events.split(at=cut)[0]
    top = model.fit(past).top(100)
    sets, end = to_sets(top, nodes_of(events)).arrays, events.times.searchsorted(model.until_, side="right")
    return top.score.sum(), (find_meetings(events, sets, len(past), end, model.size is None)[:, 0] > 0).sum()


def rolled(events: td.Events, days: int, size: int | None, repeats: bool) -> tuple[float, int]:
    times, step = events.times, pd.Timedelta(days=days)
    cuts = pd.date_range(times[len(times) // 2], times[-1] - step, freq=step)
    sums = [
        forecast_at(events, cut, td.Forecaster(size, repeats, step))
        for cut in cuts[:: max(1, len(cuts) // N_CUTS)]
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


def weeks_and_months() -> None:
    rows = []
    for name in DATED:
        for days in (7, 30):
            for task, arguments in TASKS.items():
                promised, happened = rolled(load(name, MAX_SIZE), days, *arguments)
                with patch.object(past_module, "clock_for_decay", return_value=None):
                    by_order = rolled(load(name, MAX_SIZE), days, *arguments)[1]
                counts = {"promised": promised, "met": happened, "ratio": promised / max(happened, 1)}
                rows.append(
                    {"data": name, "days": days, "task": task, **counts, "met, decay by order": by_order}
                )
    show("The top 100, summed over the cuts", rows)
    print(f"\nGeometric mean of the ratio: {geometric_mean([row['ratio'] for row in rows]):.2f}")


if __name__ == "__main__":
    for part in (weeks_and_months, one_day):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()

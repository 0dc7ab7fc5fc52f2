"""Forecasts by the calendar, rolled forward on the logs with dates: are the probabilities right,
and what does the clock add? Each cut is one horizon after the one before, in the logs' last part.
"""

from unittest.mock import patch

import pandas as pd

import triadic as td
from benches.common import MAX_SIZE, geometric_mean, load, show
from triadic.data.internal import find_meetings, nodes_of
from triadic.predict.learning import past as past_module
from triadic.predict.sets import to_sets

DATED = ["basket-bakery", "basket-online-retail", "commits-flask", "commits-igraph"]
TASKS = {"new triples": (3, False), "whole groups": (None, True)}
N_CUTS = 12


def rolled(events: td.Events, days: int, size: int | None, repeats: bool) -> tuple[float, int]:
    """Return the sum of the top 100's probabilities over all cuts, and how many of them met."""
    times, step, promised, happened = events.times, pd.Timedelta(days=days), 0.0, 0
    # The cuts are spread over the second half of the events.
    cuts = pd.date_range(times[len(times) // 2], times[-1] - step, freq=step)
    for cut in cuts[:: max(1, len(cuts) // N_CUTS)]:
        past = events.split(at=cut)[0]
        model = td.Forecaster(size, repeats, step).fit(past)
        top, end = model.top(100), times.searchsorted(model.until_, side="right")
        sets = to_sets(top, nodes_of(events)).arrays
        promised += top.score.sum()
        happened += int((find_meetings(events, sets, len(past), end, size is None)[:, 0] > 0).sum())
    return promised, happened


def main() -> None:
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
    main()

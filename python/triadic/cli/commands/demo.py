"""`demo`."""

from argparse import Namespace

import triadic as td

from ... import describe
from ..terminal import say
from .output import show


def demo(_: Namespace) -> None:
    events = td.simulate.group_events(200, 5000, 5, rng=0)
    counts = td.count_triangles(events)
    say(
        f"Simulated {len(events):,} meetings of {len(events.nodes)} people, in 5 communities of "
        "40 (0-39, 40-79, ...)."
    )
    say(f"{counts.closed:,} triples have met together; {counts.open:,} more have met only in pairs.")
    say("\nWhich of those meet next?\n")
    ranker = td.ClosureRanker().fit(events)
    show(describe.ranked(ranker.top(5)))
    say(f"\n{describe.meaning_of_scores(ranker)}\n\nHow well would that have worked?\n")
    say(repr(td.backtest(events, ["ranker", "volterra", "geometric_mean", "adamic_adar", "pagerank"])))
    say("\nWhich communities are there? Their number is found from the data.\n")
    show(td.SynSD().fit(events).summary().round(2).reset_index())

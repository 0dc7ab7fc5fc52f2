"""`demo`."""

import sys
from argparse import Namespace

import pandas as pd

import triadic as td

from ...predict.explanation import percent
from ..terminal import say
from .output import show


def demo(arguments: Namespace) -> None:
    events = td.simulate.office(rng=0)
    say(f"Simulated a year in an office: {len(events):,} meetings of {len(events.nodes)} people.")
    for question in (_who_meets_next, _who_else_belongs, _which_teams):
        question(events)
    say("\nThe report tells all this and more, in one page that can be searched. Open it in a browser.")
    td.report.save(events, arguments.output, "A simulated office", nouns=("person/people", "meeting"))
    say(f"Wrote {arguments.output}", sys.stderr)


def _who_meets_next(events: td.Events) -> None:
    forecaster = td.Forecaster(horizon="90d").fit(events)
    top = forecaster.top(5)
    say("\n1. Who meets next? Trios that have never met, and their chance to within 90 days:\n")
    trios = top[["a", "b", "c"]]
    show(pd.DataFrame({"trio": trios.agg(", ".join, axis=1), "chance": top["score"].map(percent)}))
    say("\nWhy the first? " + " ".join(forecaster.explain(trios.iloc[0]).reasons[1:]))
    test = td.backtest(events, "forecaster", 0.75, candidates="all", horizon="90d")
    say(
        f"Tried on the last quarter, {test.table['precision_at_k'].item():.0%} of the top {test.k} trios "
        f"met, against {percent(test.n_closures / test.n_candidates)} of all trios."
    )


def _who_else_belongs(events: td.Events) -> None:
    found = td.Completer().fit(events).suggest(["ann", "bo"], k=3)
    say("\n2. Who else belongs? A meeting has ann and bo, and one person is missing:\n")
    show(
        pd.DataFrame({"person": found["node"], "chance": found["score"].map(percent), "why": found["reason"]})
    )


def _which_teams(events: td.Events) -> None:
    model = td.SynSD().fit(events)
    teams = model.summary()
    say(f"\n3. Which teams are there? The meetings alone show {model.n_clusters_} teams:\n")
    show(pd.DataFrame({"team": teams.index + 1, "people": teams["nodes"], "around": teams["best connected"]}))
    for bridge in model.bridges(1).itertuples():
        joined = " and ".join(str(team + 1) for team in bridge.communities)
        say(f"\nThe strongest bridge is {bridge.node}, who joins teams {joined}.")

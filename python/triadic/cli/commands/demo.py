"""`demo`."""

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
    td.report.save(events, arguments.output, "A simulated office", nouns=("person/people", "meeting"))
    say(f"\nOpen {arguments.output} in a browser: it tells all this and what changed, and can be searched.")


def _who_meets_next(events: td.Events) -> None:
    forecaster = td.Forecaster(horizon="90d").fit(events)
    top = forecaster.top(5)
    say("\n1. Who meets next? Trios that have never met, and their chance of meeting within 90 days:\n")
    trios = top[["a", "b", "c"]]
    show(pd.DataFrame({"trio": trios.agg(", ".join, axis=1), "chance": top["score"].map(percent)}))
    say("\n- ".join(["\nWhy the first?", *forecaster.explain(trios.iloc[0]).reasons[1:]]))
    test = td.backtest(events, "forecaster", 0.75, candidates="all", horizon="90d")
    say(
        f"\nTried on the last quarter, {test.table['precision_at_k'].item():.0%} of the top {test.k} trios "
        f"met, against {percent(test.n_closures / test.n_candidates)} of all trios."
    )


def _who_else_belongs(events: td.Events) -> None:
    found = td.Completer().fit(events).suggest(["cy", "fay"], k=3)
    say("\n2. Who else belongs? A meeting has cy and fay, and one person is missing:\n")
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

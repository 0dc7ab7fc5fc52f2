"""The forecaster's fit and top(100), from events, each against a peer in the same run."""

import sys
from functools import partial

import networkit
import numpy as np
import pandas as pd
from scipy import sparse

import triadic as td
from benches.common import data_path, fresh, geometric_mean, in_child, load, show, timed

RETAIL = "basket-online-retail"
TASKS = {"pairs": (2, False), "triples": (3, False), "sets of 5": (5, False), "whole groups": (None, True)}
#: NetworKit lists the pairs as Python tuples, which takes minutes beyond this many.
MAX_NETWORKIT_PAIRS = 5_000_000


def forecast(events: td.Events, task: str = "triples") -> pd.DataFrame:
    return td.Forecaster(*TASKS[task]).fit(events).top(100)


def large_baskets() -> None:
    reading = timed(partial(pd.read_csv, data_path("logs", f"{RETAIL}.csv.gz")))[0]
    setup, rows = f"from benches.common import load; events = load({RETAIL!r})", []
    for task, arguments in TASKS.items():
        seconds, peak, _ = in_child(setup, f"td.Forecaster{arguments}.fit(events).top(100)")
        rows.append({"task": task, "seconds": seconds, "× pandas": seconds / reading, "peak GB": peak})
    show(f"All of Online Retail, which pandas reads in {reading:.2f} s", rows)


def against_the_ranker() -> None:
    make = partial(fresh, load("tags-ask-ubuntu"))
    ranker = timed(lambda events: td.ClosureRanker().fit(events).top(100), make)[0]
    seconds = {task: timed(partial(forecast, task=task), make)[0] for task in TASKS}
    rows = [{"task": task, "seconds": own, "× ranker": own / ranker} for task, own in seconds.items()]
    show(f"tags-ask-ubuntu, where the ranker takes {ranker:.2f} s", rows)


def by_scipy(adjacency: sparse.csr_array) -> int:
    scores = adjacency @ sparse.diags_array(1 / np.maximum(adjacency.sum(axis=1), 1)) @ adjacency
    scores = sparse.triu(scores - scores * adjacency, 1)
    np.argpartition(-scores.data, 100)
    return scores.nnz


def by_networkit(graph: networkit.Graph) -> None:
    pairs = networkit.linkprediction.MissingLinksFinder(graph).findAtDistance(2)
    networkit.linkprediction.ResourceAllocationIndex(graph).runOn(pairs)


def new_pairs() -> None:
    """The peers are handed the finished graph, and compute one untrained score."""
    rows = []
    for name in (
        "email-Eu",
        "cast-netflix",
        "commits-igraph",
        "tags-ask-ubuntu",
        "threads-ask-ubuntu",
        RETAIL,
    ):
        adjacency = load(name).to_graph().adjacency.sign()
        scipy, n_pairs = timed(partial(by_scipy, adjacency))
        kit = np.nan
        if n_pairs <= MAX_NETWORKIT_PAIRS and name != RETAIL:
            graph = networkit.Graph(adjacency.shape[0])
            graph.addEdges(tuple(np.array(sparse.triu(adjacency).nonzero(), np.uint64)))
            kit = timed(partial(by_networkit, graph), repeats=1)[0]
        ours = timed(partial(forecast, task="pairs"), partial(fresh, load(name)))[0]
        times = {"Triadic": ours, "SciPy": scipy, "NetworKit": kit, "ratio": np.fmin(scipy, kit) / ours}
        rows.append({"data": name, "pairs at distance two": n_pairs, **times})
    rows.append({"data": "geometric mean", "ratio": geometric_mean([row["ratio"] for row in rows])})
    show("New pairs, against resource allocation on all pairs at distance two (seconds)", rows)


def growth() -> None:
    sizes = [td.simulate.group_events(2000 * scale, 100_000 * scale, 10 * scale, rng=0) for scale in (1, 10)]
    rows = []
    for task in TASKS:
        small, large = (timed(partial(forecast, task=task), partial(fresh, own))[0] for own in sizes)
        rows.append({"task": task, "100,000 events": small, "1,000,000": large, "ratio": large / small})
    show("Ten times the events and nodes (seconds)", rows)


if __name__ == "__main__":
    for part in (large_baskets, against_the_ranker, new_pairs, growth):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()

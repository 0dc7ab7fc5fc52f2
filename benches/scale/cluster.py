"""A cluster of two one-thread workers against two local threads, and a check of the cost model."""

import pickle
from functools import partial

from distributed import Client, LocalCluster

import triadic as td
from benches.common import fresh, show, timed

#: Seconds of one core, for each member of an event, each pair and each triangle; they were fitted
#: to other simulations than those below.
PER_MEMBER, PER_PAIR, PER_TRIANGLE = 0.33e-6, 1.35e-6, 25e-9
PER_CANDIDATE = 40e-9


def model(members: int, pairs: int, triangles: int, workers: int) -> float:
    """Every worker prepares the features; only the ranking is shared out."""
    return members * PER_MEMBER + pairs * PER_PAIR + triangles * (PER_TRIANGLE + PER_CANDIDATE / workers)


def main() -> None:
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    rows = []
    with LocalCluster(**options, silence_logs=50) as cluster, Client(cluster) as client:
        for n_nodes, n_events, k in (
            (2500, 700_000, 4),
            (3000, 3_000_000, 30),
            (60_000, 1_500_000, 40),
            (6000, 1_500_000, 7),
        ):
            events = td.simulate.group_events(n_nodes, n_events, k, mixing=0.01, rng=0)
            ranker, triangles = td.ClosureRanker().fit(events), td.count_triangles(fresh(events)).total
            ranker.top(1, client=client)  # The workers import the package.
            local = timed(lambda own: own.top(100), partial(pickle.loads, pickle.dumps(ranker)), 1)[0]
            shared = timed(partial(ranker.top, 100, client=client), repeats=1)[0]
            size = {
                "members": int(events.sizes.sum()),
                "pairs": events._project().n_edges,
                "triangles": triangles,
            }
            rows.append(
                size | {"two threads": local, "two workers": shared, "model": model(**size, workers=2)}
            )
    show("top(100), with its preparation (seconds)", rows)


if __name__ == "__main__":
    main()

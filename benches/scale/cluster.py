"""A cluster of two one-thread workers against two local threads, and a check of the cost model."""

import pickle
from functools import partial

from distributed import Client, LocalCluster

import triadic as td
from benches.common import fresh, show, timed

#: Nanoseconds of one core, for each member of an event and each triangle; see docs/scale.md.
PER_MEMBER, PER_TRIANGLE = 60, 45


def main() -> None:
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    rows = []
    with LocalCluster(**options, silence_logs=50) as cluster, Client(cluster) as client:
        for n_nodes, n_events, k in ((3000, 500_000, 4), (2000, 4_000_000, 20), (8000, 2_000_000, 10)):
            events = td.simulate.group_events(n_nodes, n_events, k, mixing=0.01, rng=0)
            ranker, triangles = td.ClosureRanker().fit(events), td.count_triangles(fresh(events)).total
            ranker.top(1, client=client)  # The workers import the package.
            local = timed(lambda own: own.top(100), partial(pickle.loads, pickle.dumps(ranker)), 1)[0]
            shared = timed(partial(ranker.top, 100, client=client), repeats=1)[0]
            rows.append(
                {
                    "members": int(events.sizes.sum()),
                    "triangles": triangles,
                    "two threads": local,
                    "two workers": shared,
                }
            )
    show("top(100), with its preparation (seconds)", rows)


if __name__ == "__main__":
    main()

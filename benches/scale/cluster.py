"""A cluster of two one-thread workers against two local threads, and a check of the cost model."""

import pickle
from functools import partial

import pandas as pd
from distributed import Client, LocalCluster
from scipy.optimize import nnls

import triadic as td
from benches.common import show, timed

#: Nodes, events and communities of the simulations that fit the model, and of those that check it.
FITTING = [
    (1500, 400_000, 3),
    (2000, 2_000_000, 25),
    (100_000, 1_000_000, 30),
    (4000, 1_000_000, 5),
    (20_000, 2_000_000, 50),
]
CHECKING = [(2500, 700_000, 4), (3000, 3_000_000, 30), (60_000, 1_500_000, 40), (6000, 1_500_000, 7)]
SIZES = ["members", "pairs", "triangles"]


def measure(shape: tuple[int, int, int], client: Client) -> dict[str, float]:
    events = td.simulate.group_events(*shape, mixing=0.01, rng=0)
    ranker = td.ClosureRanker().fit(events)
    ranker.top(1, client=client)  # The workers import the package.
    return {
        "members": int(events.sizes.sum()),
        "pairs": events.to_graph().n_edges,
        "triangles": td.count_triangles(events).total,
        "two threads": timed(lambda own: own.top(100), partial(pickle.loads, pickle.dumps(ranker)), 2)[0],
        "two workers": timed(partial(ranker.top, 100, client=client), repeats=2)[0],
        "ranking": timed(partial(ranker.set_params(n_jobs=1).top, 100), repeats=2)[0],
    }


def main() -> None:
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, silence_logs=50) as cluster, Client(cluster) as client:
        fitting, checking = (
            pd.DataFrame([measure(shape, client) for shape in shapes]) for shapes in (FITTING, CHECKING)
        )
    # Every worker prepares the features; only the ranking is shared out.
    shared = fitting.ranking.sum() / fitting.triangles.sum()
    own = nnls(fitting[SIZES].astype(float), fitting["two workers"] - fitting.ranking / 2)[0]
    costs = ", ".join(f"{size} {1e9 * cost:.0f}" for size, cost in zip(SIZES, own, strict=True))
    print(f"\nNanoseconds on each worker: {costs}. Shared out, for each triangle: {1e9 * shared:.0f}.")
    checking["model"] = checking[SIZES] @ own + checking.triangles * shared / 2
    show("top(100), with its preparation (seconds)", checking.drop(columns="ranking").to_dict("records"))


if __name__ == "__main__":
    main()

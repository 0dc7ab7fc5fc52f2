"""Confidence, bridges and tracking on simulations: 200 nodes in four communities; the mean of 20 seeds."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

import triadic as td
from benches.common import show
from triadic.simulate import membership_events

N, PERIODS, SEEDS = 200, 8, range(20)
TEAMS = np.arange(N) // 50
BRIDGES = np.arange(5, N, 20)
MOVERS = np.arange(100, 110)


def overlapping() -> np.ndarray:
    """Ten nodes are half in their own community and half in the next."""
    shares = np.eye(4)[TEAMS]
    shares[BRIDGES] = (shares[BRIDGES] + np.roll(shares[BRIDGES], 1, axis=1)) / 2
    return shares


def changing() -> np.ndarray:
    """Periods × nodes: ten nodes move in period 3, and another community splits in period 5."""
    labels = np.tile(TEAMS, (PERIODS, 1))
    labels[3:, MOVERS], labels[5:, :25] = 3, 4
    return labels


def confidence() -> pd.DataFrame:
    nodes = []
    for seed in SEEDS:
        graph = td.simulate.triangle_block_model([50] * 4, 0, 0.03 + 0.13 * np.eye(4), seed)[0]
        events = membership_events(np.eye(4)[TEAMS], 300, mean_size=6, mixing=0.35, rng=seed)
        for kind, data in (("graphs", graph), ("events", events)):
            frame = td.SynSD(4).fit(data).to_frame().query("community >= 0")
            truth = TEAMS[frame.node]
            teams = linear_sum_assignment(pd.crosstab(frame.community, truth), maximize=True)[1]
            nodes.append(frame.assign(kind=kind, right=teams[frame.community] == truth))
    table = pd.concat(nodes, ignore_index=True)
    bins = pd.cut(table.confidence, [0, 0.5, 0.7, 0.9, 0.99, 1])
    return table.pivot_table("right", bins, "kind", observed=True)


def bridges(n_events: int, seed: int) -> dict[str, float]:
    model = td.SynSD().fit(membership_events(overlapping(), n_events, rng=seed))
    listed, shares = model.bridges(N).node, model.memberships_.max(axis=1)
    return {
        "of 10 found": listed.isin(BRIDGES).sum(),
        "false": (~listed.isin(BRIDGES)).sum(),
        "in the top 10 with fdr=1": model.bridges(10, fdr=1).node.isin(BRIDGES).sum(),
        "largest share of a bridge": shares[BRIDGES].mean(),
        "of the others": np.delete(shares, BRIDGES).mean(),
        "listed without overlaps": len(
            td.SynSD().fit(membership_events(np.eye(4)[TEAMS], n_events, rng=seed)).bridges(N)
        ),
    }


def tracking(n_events: int, seed: int) -> dict[str, float]:
    labels = changing()
    result = td.track(membership_events(np.eye(5)[labels], n_events, rng=seed), 1)
    moves, is_split = result.moves, (result.changes.kind == "split") & (result.changes.period == 5)
    static = [
        td.track(membership_events([own] * PERIODS, n_events, rng=seed), 1)
        for own in (overlapping(), np.ones((N, 1)))
    ]
    found = result.labels.to_numpy().T
    return {
        "ARI": np.mean(
            [adjusted_rand_score(a[b >= 0], b[b >= 0]) for a, b in zip(labels, found, strict=True)]
        ),
        "split found, in its period": is_split.any(),
        "of 10 movers found": moves.node[moves.node.isin(MOVERS)].nunique(),
        "in their period": (moves.node.isin(MOVERS) & (moves.period == 3)).sum(),
        "other changes and moves": (~is_split).sum() + (~moves.node.isin(MOVERS)).sum(),
        "changes and moves if static": sum(len(own.changes) + len(own.moves) for own in static),
    }


def main() -> None:
    show("The share of the labels that are right, by confidence", confidence())
    for title, measure, counts in (
        ("events", bridges, (1000, 3000, 10_000)),
        ("events in a period", tracking, (300, 1000, 3000)),
    ):
        means = {count: pd.DataFrame([measure(count, seed) for seed in SEEDS]).mean() for count in counts}
        show(measure.__name__.capitalize(), pd.DataFrame(means).T.rename_axis(title))


if __name__ == "__main__":
    main()

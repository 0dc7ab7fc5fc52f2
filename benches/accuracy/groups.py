"""Adjusted Rand index on labelled groups: the true K, the largest component, the mean of three seeds."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import triadic as td
from benches.accuracy.communities import steadiness
from benches.common import show
from benches.peers.groups import (
    SETS,
    hy_mmsbm,
    labelled_groups,
    leiden,
    map_equation,
    to_events,
    xgi_spectral,
)

SEEDS = range(3)


def synsd(incidence: sparse.csc_array, k: int | str, seed: int, **options: Any) -> np.ndarray:
    return td.SynSD(k, random_state=seed, **options).fit_predict(to_events(incidence))


METHODS = {
    "SynSD": synsd,
    "auto K": lambda incidence, _, seed: synsd(incidence, "auto", seed),
    "Leiden": leiden,
    "Infomap": map_equation,
    "XGI": xgi_spectral,
    "Hy-MMSBM": hy_mmsbm,
}


def measure(name: str) -> dict[str, float]:
    incidence, labels = labelled_groups(name)
    k = len(set(labels))
    scores = {
        title: np.mean([adjusted_rand_score(labels, method(incidence, k, seed)) for seed in SEEDS])
        for title, method in METHODS.items()
    }
    return scores | steadiness(lambda order, seed: synsd(incidence[order], k, seed), len(labels), 5)


def senate() -> None:
    incidence, parties = labelled_groups("senate-bills")
    print("\n" + " ".join(td.SynSD(2).fit(to_events(incidence)).describe()))
    rows = []
    for period in (None, 500, 1000, 1500, 3000, 6000):
        row = {"period, in bills": period or "none"}
        for k in (2, "auto"):
            runs = (synsd(incidence, k, seed, period=period) for seed in SEEDS)
            row[f"K = {k}"] = float(np.mean([adjusted_rand_score(parties, run) for run in runs]))
        rows.append(row)
    show("senate-bills against party, with the order of the rows as time", rows)


def main() -> None:
    warnings.simplefilter("ignore")
    senate()
    table = pd.DataFrame({name: measure(name) for name in SETS}).T.rename_axis("data")
    table.loc["mean"] = table.mean()
    show("ARI against the labels, and in the last two columns between two runs of SynSD", table.round(3))


if __name__ == "__main__":
    main()

"""What each mechanism and constant of SynSD's default is worth: remove or change it, and measure again."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import triadic as td
from benches.accuracy.communities import agreement, other_graphs
from benches.accuracy.roles import MODELS, sample
from benches.common import graph_names, labelled_graph, show
from benches.peers.groups import SETS, labelled_groups, to_events
from triadic.community.default import views
from triadic.community.default.block_model import BlockModel
from triadic.community.default.search import Search
from triadic.community.groups import Groups
from triadic.community.tuning import TUNING

Change = Callable[[], AbstractContextManager[Any]]
Graphs = list[tuple[Any, np.ndarray]]


def tuned(**values: float) -> Change:
    return lambda: mock.patch.dict(vars(TUNING), values)


def without(view: type[views.View]) -> Change:
    """The view is never chosen. It still runs, so the time does not show what it costs."""
    choose = Search.choose

    def choose_another(search: Search, proposals: list[Any]) -> Any:
        return choose(search, [own for own in proposals if not isinstance(own.view, view)] or proposals)

    return lambda: mock.patch.object(Search, "choose", choose_another)


def with_sweeps(count: int) -> Change:
    refine = BlockModel.refine

    def refine_alike(model: BlockModel, starts: list[Any], *arguments: Any) -> Any:
        return refine(model, [own._replace(max_sweeps=count) for own in starts], *arguments)

    return lambda: mock.patch.object(BlockModel, "refine", refine_alike)


WITH_K_GIVEN = {
    "nothing": nullcontext,
    "no view of edges": without(views.Edges),
    "no dense groups": without(views.DenseGroups),
    "no residual slices": without(views.ResidualSlices),
    "no triangle counts": without(views.TriangleCounts),
    "no refinement": with_sweeps(0),
    "no preference for cheap labels": tuned(label_price=0),
    "no regularisation": tuned(regularization=0),
    "regularisation by the mean degree": tuned(regularization=1),
    "no extra eigenvector": tuned(extra_dimensions=0),
    "one run of Louvain": tuned(louvain_runs=1),
    "one start of the consensus": tuned(consensus_starts=1),
    "no balanced linkage": tuned(balance=0, small_component=0),
    "two runs of k-means": tuned(k_means_runs=2),
    "repeats count in full": lambda: mock.patch.object(Groups, "_damped", lambda groups, _: groups),
    "one residual slice": tuned(max_slices=1),
    "triangles always": tuned(agreement=2, clear_signal=np.inf, max_triangles=np.inf),
    "a tenth of the tolerance": tuned(tol=TUNING.tol / 10),
}
WITH_AUTO = {
    "nothing": nullcontext,
    "no surcharge on fine splits": tuned(split_surcharge=0),
    "stop at the first fall": tuned(patience=1),
}


def measure(change: Change, sets: dict[str, Graphs], auto: bool, n_seeds: int) -> dict[str, float]:
    def score(data: Any, labels: np.ndarray) -> tuple[float, float]:
        models = (
            td.SynSD("auto" if auto else len(set(labels)), random_state=seed, n_jobs=1)
            for seed in range(n_seeds)
        )
        runs = [model.fit_predict(data) for model in models]
        return np.mean([adjusted_rand_score(labels, run) for run in runs]), agreement(runs)

    start = time.process_time()
    with change():
        scores = {name: np.array([score(*case) for case in cases]) for name, cases in sets.items()}
    means = {name: own[:, 0].mean() for name, own in scores.items()}
    means["two seeds"] = np.r_[scores["labelled graphs"], scores["groups"]][:, 1].mean()
    return means | {"seconds": (time.process_time() - start) / n_seeds}


def main() -> None:
    sets = {
        "labelled graphs": [labelled_graph(name)[:2] for name in graph_names()],
        "groups": [(to_events(incidence), labels) for incidence, labels in map(labelled_groups, SETS)],
        "other graphs": list(other_graphs().values()),
        "roles": [sample(*model, 0) for model in MODELS.values()],
    }
    for title, changes, n_seeds in (("K given", WITH_K_GIVEN, 3), ("auto", WITH_AUTO, 2)):
        if title == "auto":
            # The two largest sets of groups would take most of the time.
            sets["groups"] = [case for case in sets["groups"] if len(case[1]) < 5000]
        rows = {name: measure(change, sets, title == "auto", n_seeds) for name, change in changes.items()}
        show(f"Mean ARI of {n_seeds} seeds, {title}", pd.DataFrame(rows).T.round(3).rename_axis("change"))


if __name__ == "__main__":
    main()

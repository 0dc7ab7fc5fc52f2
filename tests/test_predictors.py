"""The contract of every closure predictor, and each baseline's formula."""

import pickle
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, hmean
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import triadic as td
from triadic.closure import HEURISTICS, local_scores
from triadic.predict.backtesting import METHODS, make_predictor
from triadic.predict.baselines.inverse import inverse

every_method = pytest.mark.parametrize("name", METHODS)


def naive_scores(groups, sets):
    S = np.array([[i in group for group in groups] for i in range(13)], float)
    W = S @ S.T * (1 - np.eye(13))
    A, degrees, walks = W > 0, (W > 0).sum(axis=1), {}
    for prefix, M in (("", A * 1.0), ("weighted_", W)):
        walks[f"{prefix}katz"] = np.linalg.inv(np.eye(13) - min(0.25 / np.linalg.norm(M, 2), 0.5) * M)
        walks[f"{prefix}pagerank"] = 0.15 * np.linalg.inv(
            np.eye(13) - 0.85 * M / np.maximum(M.sum(axis=0), 1)
        )
    rows = []
    for own in map(list, sets):
        w, common = [W[pair] for pair in combinations(own, 2)], A[own].all(axis=0)
        row = {
            "harmonic_mean": hmean(w) if all(w) else 0,
            "geometric_mean": gmean(w) if all(w) else 0,
            "arithmetic_mean": np.mean(w),
            "common_neighbors": common.sum(),
            "jaccard": common.sum() / A[own].any(axis=0).sum(),
            "adamic_adar": (1 / np.log(degrees[common])).sum(),
            "preferential_attachment": degrees[own].prod(),
            "event_attachment": S[own].sum(axis=1).prod(),
        }
        rows.append(row | {name: sum(M[pair] for pair in permutations(own, 2)) for name, M in walks.items()})
    return pd.DataFrame(rows)


@pytest.mark.parametrize(("size", "max_dense"), [(3, 100), (4, 100), (3, 0)])
def test_heuristics_match_their_formulas_on_any_sets(groups, size, max_dense, monkeypatch):
    monkeypatch.setattr("triadic.predict.baselines.walks.MAX_DENSE", max_dense)
    sets = list(combinations(sorted(set().union(*groups)), size))
    naive = naive_scores(groups, sets)
    for name in HEURISTICS[:-1]:
        assert td.Heuristic(name).fit(groups).decision_function(sets) == pytest.approx(
            naive[name].to_numpy(), rel=1e-5, abs=1e-6
        )
    assert local_scores(groups, sets).to_numpy() == pytest.approx(naive.iloc[:, :8].to_numpy())


@pytest.mark.parametrize("candidates", ["open", "wedges"])
def test_walk_scores_with_nodes_that_met_nobody(groups, candidates):
    groups = [*({node for node in group if node < 10} for group in groups), {10}, {11}, {12}]
    sets = list(combinations(sorted(set().union(*groups)), 3))
    with np.errstate(invalid="ignore"):
        naive = naive_scores(groups, sets)
    for name in HEURISTICS[8:12]:
        scores = td.Heuristic(name, candidates=candidates).fit(groups).decision_function(sets)
        assert scores == pytest.approx(naive[name].to_numpy(), rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    "name", ["email-Enron", "NDC-classes", "contact-primary-school", "email-Eu", "tags-ask-ubuntu"]
)
def test_heuristics_reach_the_expected_lifts(data, expected, name):
    table = td.backtest(td.read_events(data / "events" / name), HEURISTICS).table
    for method, values in expected[name]["baselines"].items():
        # The logistic baseline depends on the order of a triangle's members, which is not specified.
        assert table.lift[method] == pytest.approx(values["lift"], rel=0.1 if method == "logistic" else 0.02)


@every_method
@pytest.mark.parametrize("options", [{}, {"size": 4}, {"size": 5}, {"candidates": "wedges"}])
def test_top_is_the_best_of_all_candidates(name, options):
    if name.startswith("volterra") and options.get("size") == 5:
        with pytest.raises(ValueError, match="at most 4"):
            make_predictor(name, **options).fit([[1, 2]])
        return
    events = td.simulate.group_events(20, 150, 2, rng=1)
    size, joined = options.get("size", 3), events.to_graph().adjacency.toarray() > 0
    closed = set(td.cliques(events, size, "closed"))
    sets = [
        own
        for own in combinations(range(20), size)
        if own not in closed
        and sum(not joined[pair] for pair in combinations(own, 2)) <= ("candidates" in options)
    ]
    model = make_predictor(name, **options).fit(events)
    ranked = sorted(zip(-model.decision_function(sets), sets, strict=True))
    teams = {node: node % 2 for node in range(16)}
    restrictions = [
        ({}, lambda own: True),
        ({"containing": 3}, lambda own: 3 in own),
        ({"containing": [3, 5]}, lambda own: {3, 5} <= own),
        ({"among": range(12)}, lambda own: max(own) < 12),
        ({"containing": 9, "among": range(9)}, lambda own: max(own) == 9),
        ({"across": teams}, lambda own: {0, 1} <= {teams.get(node) for node in own}),
    ]
    for restriction, admits in restrictions:
        top = model.top(10**9, **restriction)
        assert top.to_numpy().tolist() == [[*own, -score] for score, own in ranked if admits(set(own))]
        assert model.top(5, **restriction).equals(top.head(5))
    assert model.decision_function(top).tolist() == top.score.tolist()


@every_method
def test_threads_pickling_and_cloning_change_nothing(name):
    events = td.simulate.group_events(150, 4000, rng=0)
    model = make_predictor(name, n_jobs=1).fit(events)
    assert clone(model).set_params(n_jobs=3).fit(events).top(500).equals(model.top(500))
    assert pickle.loads(pickle.dumps(model)).top(500).equals(model.top(500))
    with pytest.raises(NotFittedError):
        clone(model).top()


@every_method
def test_labels_row_order_and_idle_nodes_change_no_score(name, events):
    rng = np.random.default_rng(0)
    names, order = [f"n{i}" for i in rng.permutation(70)], rng.permutation(len(events))
    groups, sets = list(events), list(td.triangles(events, "open"))
    other = td.Events([[names[i] for i in groups[row]] for row in order], events.times[order], sorted(names))
    scores = (
        make_predictor(name).fit(other).decision_function([[names[i] for i in own[::-1]] for own in sets])
    )
    assert scores == pytest.approx(
        make_predictor(name).fit(events).decision_function(sets), rel=1e-4, abs=1e-4
    )


@every_method
@pytest.mark.parametrize("groups", [[], [[]], [[1]], [[1, 2, 3]], [[1, 2], [2, 3], [1, 3]]])
def test_the_smallest_inputs(name, groups):
    top = make_predictor(name).fit(groups).top()
    assert (list(top), len(top), np.isfinite(top.score).all()) == (
        ["a", "b", "c", "score"],
        len(groups) // 3,
        True,
    )


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ([(1, 2, "x")], "unknown node 'x'"),
        ([(1, 1, 2)], "twice"),
        ([(1, 2)], "3 to 6"),
        ([(1, 2, 3), (1, 2, 3, 4)], "same number"),
    ],
)
def test_bad_sets_name_their_cause(events, sets, message):
    with pytest.raises(ValueError, match=message):
        td.Heuristic("jaccard").fit(events).decision_function(sets)


@every_method
def test_parameters_set_after_a_fit_do_not_reach_it(name, events):
    model = make_predictor(name).fit(events)
    top = model.top(20)
    model.set_params(size=4, candidates="wedges")
    assert pickle.loads(pickle.dumps(model)).top(20).equals(top)


@every_method
def test_a_predictor_ends_a_pipeline(name, events):
    pipeline = make_pipeline(FunctionTransformer(lambda own: own.filter(max_size=4)), make_predictor(name))
    alone = make_predictor(name).fit(events.filter(max_size=4), y=np.arange(7))
    assert pipeline.fit(events)[-1].top().equals(alone.top())


def test_a_tuple_is_one_node_if_it_is_a_label():
    a, b, c, d = (("x", i) for i in range(4))
    model = td.Heuristic("jaccard").fit(td.Events([[a, b], [b, c], [a, c], [b, d], [c, d]]))
    assert (len(model.top(containing=a)), len(model.top(containing=(b, c)))) == (1, 2)


def test_the_inverse_by_halves_is_the_inverse():
    factor = np.random.default_rng(0).random((301, 400)) < 0.1
    matrix = factor @ factor.T.astype(float) + 10 * np.eye(301)
    assert inverse(matrix.astype(np.float32)) == pytest.approx(np.linalg.inv(matrix), abs=1e-6)

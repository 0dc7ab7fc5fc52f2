"""The contract of every closure predictor, and each baseline's formula."""

import pickle
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import gmean, hmean
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import triadic as td
from triadic.closure import HEURISTICS, local_scores
from triadic.closure.backtesting import METHODS, make_predictor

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
    monkeypatch.setattr("triadic.closure.walks.MAX_DENSE", max_dense)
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
@pytest.mark.parametrize("options", [{}, {"size": 4}, {"candidates": "wedges"}])
def test_top_is_the_best_of_all_candidates(name, options):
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
    for node in (None, 3):
        top = model.top(10**9, containing=node)
        assert top.to_numpy().tolist() == [[*own, -score] for score, own in ranked if node in {None, *own}]
        assert model.top(5, containing=node).equals(top.head(5))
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


def test_an_explanation_adds_up_to_the_probability(events):
    ranker = td.ClosureRanker().fit(events)
    *members, score = ranker.top(1).to_dict("split")["data"][0]
    why = ranker.explain(members)
    assert (
        why.probability
        == score
        == pytest.approx(why.ceiling * expit(why.baseline + why.contributions.sum()), rel=1e-4)
    )
    assert why.pairs.events.tolist() == [
        sum({a, b} <= set(group) for group in events) for a, b in combinations(members, 2)
    ]
    assert "to meet within the next 375 events" in repr(why)


def test_the_rankers_features_match_their_definitions(groups):
    events = td.Events(groups)
    ages = np.arange(len(groups))[::-1] / len(groups)
    joined, closed = events.to_graph().adjacency.toarray() > 0, list(td.triangles(events, "closed"))
    ranker = td.ClosureRanker().fit(events)
    for members in td.triangles(events, "open"):
        values = ranker.explain(members).features.set_index(["subject", "feature", "statistic"]).sort_index()
        for statistic, summarise in (("mean", np.mean), ("least", np.min), ("greatest", np.max)):
            pairs = [set(pair) for pair in combinations(members, 2)]
            held = [np.array([pair <= group for group in groups]) for pair in pairs]
            naive = {
                "meetings": [own.sum() + 0.3 for own in held],
                "age of last meeting": [ages[own].min() + 0.003 for own in held],
                "common neighbours": [
                    joined[np.searchsorted(events.nodes, list(pair))].all(axis=0).sum() + 1 for pair in pairs
                ],
                "closed triangles": [sum(pair < set(own) for own in closed) + 0.5 for pair in pairs],
            }
            for feature, own in naive.items():
                found = values.loc[[("pairs", feature, statistic)]].value.iloc[0]
                assert found == pytest.approx(summarise(np.log(own)), abs=1e-5)


def test_the_ranker_wins_and_is_calibrated_on_simulated_events():
    events = td.simulate.group_events(300, 20_000, rng=3)
    result, past = td.backtest(events, ["ranker", *HEURISTICS[:8]]), events.split(0.8)[0]
    assert result.table.index[0] == "ranker"
    chances = td.ClosureRanker().fit(past).decision_function(td.triangles(past, "open"))
    assert chances.sum() == pytest.approx(result.n_closures, rel=0.35)

import pickle
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Lasso

import triadic as td
from triadic.simulate import volterra_signals


def support(kernels):
    return {tuple(row) for row in kernels.drop(columns="value").to_numpy().tolist()}


def f1(found, true):
    return 2 * len(support(found) & support(true)) / (len(found) + len(true))


@pytest.fixture(scope="module")
def signals():
    return volterra_signals(8, 400, 3, rng=0)


@pytest.mark.parametrize(
    ("order", "n_sets", "alpha", "seeds"),
    [(2, 8, "bic", 10), (1, 20, "bic", 3), (3, 4, "bic", 3), (2, 8, "validation", 3)],
)
def test_planted_kernels_are_recovered(order, n_sets, alpha, seeds):
    cases = [
        volterra_signals(20, 1000 if order == 3 else 400, n_sets, order=order, rng=seed)
        for seed in range(seeds)
    ]
    scores = [
        f1(td.GraphVolterra(order, alpha=alpha).fit(X, exog).kernels(order), true[order])
        for X, exog, true in cases
    ]
    assert np.mean(scores) >= 0.95


@pytest.mark.parametrize("order", [2, 3])
def test_kernels_reproduce_predictions_and_units_do_not_matter(signals, order):
    X, exog, _ = signals
    scale, shift = 10.0 ** np.arange(-4, 4), np.arange(8)
    plain = td.GraphVolterra(order).fit(X, exog)
    model = td.GraphVolterra(order).fit((X + shift) * scale, exog * 50 + 3)
    predicted = model.predict((X + shift) * scale, exog * 50 + 3)
    assert predicted / scale - shift == pytest.approx(plain.predict(X, exog), abs=1e-8)
    by_hand = (exog * 50 + 3) * model.input_weights().value.to_numpy()
    for node, *members, value in (
        row for own in range(order + 1) for row in model.kernels(own).itertuples(index=False)
    ):
        assert node not in members
        by_hand[:, node] += value * ((X + shift) * scale)[:, members].prod(axis=1)
    assert by_hand / scale == pytest.approx(predicted / scale, abs=1e-8)


def test_a_fixed_penalty_selects_what_scikit_learns_lasso_does(signals):
    X = signals.X
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    found = support(td.GraphVolterra(1, alpha=0.03).fit(X).kernels(1))
    for i in range(8):
        others = np.delete(np.arange(8), i)
        assert {j for node, j in found if node == i} == set(
            others[Lasso(0.03, tol=1e-10).fit(Z[:, others], Z[:, i]).coef_ != 0]
        )


def test_the_hierarchy_holds_across_nodes():
    X, exog, true = volterra_signals(8, 400, 2, first_order=(0, 0), rng=1)
    model = td.GraphVolterra().fit(X, exog)
    assert support(model.kernels(2)) == support(true[2])
    assert {pair for own in support(model.kernels(2)) for pair in permutations(own, 2)} <= support(
        model.kernels(1)
    )
    assert td.GraphVolterra(hierarchy=False).fit(X, exog).graph_.n_edges < model.graph_.n_edges


def test_candidates_come_from_a_graph_or_from_sets(signals):
    X, exog, true = signals
    frame, names = pd.DataFrame(X, columns=list("abcdefgh")), np.array(list("abcdefgh"))
    graph = td.Graph(names[true[1][["node", "a"]].to_numpy()])
    model = td.GraphVolterra(candidates=graph).fit(frame, exog)
    assert support(model.kernels(2)) >= {tuple(names[list(own)]) for own in support(true[2])}
    assert {tuple(sorted(own)) for own in support(model.kernels(2))} <= set(td.triangles(graph))
    first = model.interactions().iloc[0, :3].tolist()
    assert support(td.GraphVolterra(candidates=[first]).fit(frame, exog).kernels(1)) == set(
        permutations(first, 2)
    )
    restored = pickle.loads(pickle.dumps(model))
    assert restored.predict(frame.iloc[:, ::-1], exog).equals(
        clone(model).fit(frame, exog).predict(frame, exog)
    )


@pytest.mark.parametrize(("g", "function"), [("min", np.min), ("max", np.max), (np.ptp, np.ptp)])
def test_other_functions_of_a_group(g, function):
    X = np.random.default_rng(0).standard_normal((600, 5))
    X[:, 0] = function(X[:, 1:3], axis=1) + 0.1 * X[:, 0]
    assert {own for own in support(td.GraphVolterra(g=g).fit(X).kernels(2)) if own[0] == 0} == {(0, 1, 2)}


def test_lags_and_shared_inputs_forecast():
    rng = np.random.default_rng(0)
    X, weather = rng.uniform(-1, 1, (500, 4)), rng.standard_normal(500)
    for t in range(1, 500):
        X[t, 0] = 0.5 * X[t - 1, 0] + X[t - 1, 1] * X[t - 1, 2] + 0.3 * weather[t] + 0.01 * X[t, 0]
    model = td.GraphVolterra(lags=2).fit(X[:-1], weather[:-1])
    assert support(model.kernels(2)) == {(0, 1, 2, 1)}
    assert model.forecast(X[:-1], 1, weather[-1:])[0, 0] == pytest.approx(X[-1, 0], abs=0.02)
    assert np.isnan(model.predict(X, weather)).any(axis=1).tolist() == [True] * 2 + [False] * 498


def test_missing_values_and_constant_columns(signals):
    X = np.column_stack([signals.X, np.full(400, 0.1)])
    X[5, 2] = np.nan
    with pytest.warns(UserWarning, match="left out 1 row"):
        model = td.GraphVolterra().fit(X)
    assert 8 not in np.ravel(list(support(model.kernels(1))))
    assert model.predict(X)[:, 8] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((5, 4), {}, "too few rows"),
        ((50, 1), {}, "at least two"),
        ((20, 2000), {"order": 3}, "1,337,337,000 candidate terms"),
    ],
)
def test_impossible_fits_are_refused(shape, options, message):
    with pytest.raises(ValueError, match=message):
        td.GraphVolterra(**options).fit(np.random.default_rng(0).random(shape))


@pytest.mark.parametrize("candidates", [None, [(0, 1), (2, 3)]])
@pytest.mark.parametrize("power", [2, 3])
def test_a_term_may_repeat_a_signal(power, candidates):
    X = np.random.default_rng(0).standard_normal((400, 5)) + 1
    X[:, 0] = X[:, 1] ** power + 0.01 * X[:, 0]
    model = td.GraphVolterra(power, candidates=candidates).fit(X)
    assert model.kernels(power).query("node == 0").to_numpy().tolist() == [
        [0, *[1] * power, pytest.approx(1, abs=0.01)]
    ]
    assert model.kernels(1).query("node == 0 and a == 1").value.tolist() == pytest.approx([0], abs=0.01)
    assert model.interactions(2).iloc[0, :2].tolist() == [0, 1]


def test_a_binary_signal_is_not_squared():
    for seed in range(10):
        X = np.random.default_rng(seed).standard_normal((400, 3))
        X[:, 1] = X[:, 1] > 0.7
        X[:, 0] += 3 * X[:, 1]
        assert td.GraphVolterra().fit(X).kernels(2).query("node == 0").empty

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

import triadic as td


def dense_problems(groups, order=2):
    """For each node: its terms, the events × terms design, and whether it took part."""
    nodes = sorted(set().union(*groups))
    for i in nodes:
        neighbors = [j for j in nodes if j != i and any({i, j} <= group for group in groups)]
        terms = [term for size in range(order + 1) for term in combinations(neighbors, size)]
        design = np.array([[set(term) <= group for term in terms] for group in groups], float)
        yield [(i, *term) for term in terms], design, np.array([i in group for group in groups], float)


def fitted(model, keys, **options):
    rows = [row for order in range(model.size) for row in model.kernels(order, **options).to_numpy().tolist()]
    kernels = {tuple(row[:-1]): row[-1] for row in rows}
    return np.array([kernels.get(key, 0) for key in keys])


@pytest.mark.parametrize(
    ("size", "tol", "max_iter"), [(3, 0, 60), (4, 0, 60), (3, 0.05, 500), (3, 0.006, 3000)]
)
def test_algorithm_1_matches_a_literal_version(groups, size, tol, max_iter):
    l1, step, problems = 0.05, 0.02, list(dense_problems(groups, size - 1))
    thetas, steps = [np.zeros(len(keys)) for keys, _, _ in problems], 0
    while steps < max_iter:
        moved = [
            theta + step * X.T @ (y - expit(X @ theta))
            for theta, (_, X, y) in zip(thetas, problems, strict=True)
        ]
        previous, thetas = thetas, [np.sign(own) * np.maximum(np.abs(own) - step * l1, 0) for own in moved]
        steps += 1
        if np.linalg.norm(np.concatenate(thetas) - np.concatenate(previous)) <= tol:
            break
    model = td.VolterraClosure.paper(l1, step, tol, max_iter, size=size).fit(groups)
    assert model.n_iter_ == steps
    assert fitted(model, [key for keys, _, _ in problems for key in keys]) == pytest.approx(
        np.concatenate(thetas), abs=1e-9
    )


def test_algorithm_1_on_enron(enron):
    past = enron.split(0.8)[0]
    model, open_triangles = td.VolterraClosure.paper().fit(past), set(td.triangles(past, "open"))
    kernels = model.kernels(2)
    sets = [tuple(sorted(row)) for row in kernels[["node", "a", "b"]].to_numpy().tolist()]
    assert kernels.value[[own in open_triangles for own in sets]].sum() == pytest.approx(
        -106.0643804, abs=1e-6
    )
    assert model.top(1).iloc[0, :3].tolist() == [55, 132, 147]
    top = kernels.value[[own == (55, 132, 147) for own in sets]]
    assert top.tolist() == pytest.approx([-0.35076458, -0.39222214, -0.38179903], abs=1e-8)
    row = td.backtest(enron, ["volterra_paper"]).table.iloc[0]
    assert (row.lift, row.roc_auc) == (pytest.approx(1.20, abs=0.005), pytest.approx(0.580, abs=0.0005))


@pytest.mark.parametrize(("l1", "ridge"), [(0, 1), (0.2, 0.5), (0.3, 0)])
def test_the_converged_fit_is_optimal(groups, l1, ridge):
    weights = np.random.default_rng(0).uniform(0, 3, len(groups))
    model = td.VolterraClosure(half_lives=[np.inf], damp=False, l1=l1, ridge=ridge, tol=1e-8).fit(
        groups, weights
    )
    for keys, X, y in dense_problems(groups):
        theta = fitted(model, keys)
        gradient = X.T @ (weights * (expit(X @ theta) - y)) + ridge * theta
        assert (
            np.where(theta == 0, np.abs(gradient) - l1, np.abs(gradient + l1 * np.sign(theta))).max() < 1e-7
        )


def test_recency_weights_agree_with_scikit_learn(groups):
    times = np.arange(len(groups)) // 3
    model = td.VolterraClosure(tol=1e-8).fit(td.Events(groups, times))
    decayed = 0.5 ** ((times > times[:, None]).mean(axis=1) / 0.25)
    distinct = list({frozenset(group) for group in groups})
    weights = np.log1p([decayed[[own == group for group in groups]].sum() for own in distinct])
    for keys, X, y in dense_problems(distinct):
        reference = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-12).fit(
            X, y, weights
        )
        assert fitted(model, keys, half_life=0.25) == pytest.approx(reference.coef_[0], abs=1e-6)


def test_the_default_score_adds_standardised_log_kernels(events):
    model, sets = td.VolterraClosure().fit(events), list(td.triangles(events, "open"))
    keys = [key for a, b, c in sets for key in ((a, b, c), (b, a, c), (c, a, b))]
    logs = [
        np.log(0.01 + np.abs(fitted(model, keys, half_life=h))).reshape(-1, 3).sum(axis=1)
        for h in model.half_lives
    ]
    assert model.decision_function(sets) == pytest.approx(sum((own - own.mean()) / own.std() for own in logs))


def test_pairwise_estimates_rank_much_as_the_exact_kernels_do(events, monkeypatch):
    exact, sets = td.VolterraClosure().fit(events), td.triangles(events, "open")
    monkeypatch.setattr("triadic.predict.volterra.MAX_AUTO_ENTRIES", 0)
    estimated = td.VolterraClosure().fit(events)
    assert (exact.solver_, estimated.solver_) == ("newton", "pairwise")
    assert spearmanr(exact.decision_function(sets), estimated.decision_function(sets)).statistic > 0.85
    with pytest.raises(ValueError, match="solver='newton'"):
        estimated.kernels(2)


def test_stopping_early_warns(events):
    with pytest.warns(ConvergenceWarning):
        td.VolterraClosure(max_iter=1).fit(events)

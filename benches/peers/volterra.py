"""The Volterra fits, against SciPy, liblinear and skglm.

Our times include the projection and the designs. The peers are handed their matrices ready-made.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from skglm.datafits import BaseDatafit
from skglm.penalties import L1_plus_L2
from skglm.solvers import ProxNewton
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import triadic as td
from benches.common import fresh, in_child, load, show, timed

Problem = tuple[sparse.csr_matrix, np.ndarray, np.ndarray]
NAMES = ["email-Enron", "contact-primary-school"]


def plain_designs(events: td.Events) -> Iterator[Problem]:
    """For each node: events × terms, in the order of `kernels`, the labels and the weights."""
    frame = events.to_frame()
    present = sparse.csc_array(
        (np.ones(len(frame)), (frame.event, np.searchsorted(events.nodes, frame.node)))
    )
    joined = events.to_graph().adjacency.toarray() > 0
    for node, row in enumerate(joined):
        own = present[:, row]
        first, second = np.nonzero(np.triu(joined[row][:, row]))
        design = sparse.csr_matrix(
            sparse.hstack([np.ones((len(events), 1)), own, own[:, first] * own[:, second]])
        )
        design.indices, design.indptr = design.indices.astype(np.int32), design.indptr.astype(np.int32)
        yield design, present[:, [node]].toarray().ravel(), np.ones(len(events))


def merged(design: sparse.csr_matrix, labels: np.ndarray, _: np.ndarray) -> Problem:
    keys = design @ np.random.default_rng(0).integers(2**40, size=design.shape[1]) * 2 + labels
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return design[first], labels[first], counts.astype(float)


def algorithm_1(name: str, past: td.Events, problems: list[Problem]) -> dict[str, object]:
    psi = sparse.block_diag([problem[0] for problem in problems], "csr")
    labels, steps = np.concatenate([problem[1] for problem in problems]), 500 if psi.shape[0] < 5e6 else 10

    def iterate() -> np.ndarray:
        theta = np.zeros(psi.shape[1])
        for _ in range(steps):
            theta += 1e-4 * (psi.T @ (labels - expit(psi @ theta)))
            theta = np.sign(theta) * np.maximum(np.abs(theta) - 1e-7, 0)
        return theta

    seconds, theta = timed(iterate)
    assert np.allclose(
        theta, np.concatenate(thetas_of(td.VolterraClosure.paper(max_iter=steps).fit(past))), atol=1e-9
    )
    row: dict[str, object] = {"data": name, "SciPy": seconds * 500 / steps}
    for label, n_jobs in (("one thread", 1), ("all threads", None)):
        ours = timed(td.VolterraClosure.paper(n_jobs=n_jobs).fit, lambda: fresh(past))[0]
        row |= {label: ours, f"ratio, {label}": seconds * 500 / steps / ours}
    return row


def thetas_of(model: td.VolterraClosure) -> list[np.ndarray]:
    orders = [model.kernels(order).groupby("node").value.agg(list) for order in range(3)]
    return [np.concatenate([order.get(node, []) for order in orders]) for node in model.events_.nodes]


class WeightedLogistic(BaseDatafit):
    """skglm's own logistic loss takes no weights. Here a label is its sign times its weight."""

    def __init__(self) -> None:
        pass

    def get_spec(self) -> None:
        pass

    def params_to_dict(self) -> dict[str, Any]:
        return {}

    def raw_grad(self, y: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return -y / (1 + np.exp(np.sign(y) * logits))

    def raw_hessian(self, y: np.ndarray, logits: np.ndarray) -> np.ndarray:
        odds = np.exp(-np.abs(logits))
        return np.abs(y) * odds / (1 + odds) ** 2

    def value(self, y: np.ndarray, theta: np.ndarray, logits: np.ndarray) -> float:
        return (np.abs(y) * np.log1p(np.exp(-np.sign(y) * logits))).sum()


def liblinear(problems: list[Problem], l1: float, ridge: float) -> list[np.ndarray]:
    model = LogisticRegression(
        C=1 / (l1 + ridge), l1_ratio=float(l1 > 0), solver="liblinear", fit_intercept=False, random_state=0
    )
    return [model.fit(*problem).coef_[0] for problem in problems]


def skglm(problems: list[Problem], l1: float, ridge: float) -> list[np.ndarray]:
    solver, penalty = ProxNewton(fit_intercept=False, tol=1e-2), L1_plus_L2(l1 + ridge, l1 / (l1 + ridge))
    return [
        solver.solve(design, (2 * labels - 1) * weights, WeightedLogistic(), penalty)[0]
        for design, labels, weights in problems
    ]


def converged(name: str, past: td.Events, plain: list[Problem]) -> Iterator[dict[str, object]]:
    rows = [merged(*problem) for problem in plain]
    columns = [(design.tocsc(), labels, weights) for design, labels, weights in rows]
    for l1, ridge in ((0.0, 1.0), (0.1, 1.0), (1.0, 0.0)):
        model = td.VolterraClosure(
            half_lives=[np.inf], damp=False, l1=l1, ridge=ridge, ranking="largest", tol=1e-3, n_jobs=1
        )
        ours, model = timed(model.fit, lambda: fresh(past))
        skglm(columns[:1], l1, ridge)  # Compiles it.
        peers = {"skglm": partial(skglm, columns)}
        if not l1 * ridge:
            peers |= {"liblinear": partial(liblinear, rows), "liblinear, plain": partial(liblinear, plain)}
        results = {peer: timed(partial(solve, l1, ridge), repeats=2) for peer, solve in peers.items()}
        times = {peer: result[0] for peer, result in results.items()}
        least = min(objective(rows, result[1], l1, ridge) for result in results.values())
        yield {"data": name, "l1": l1, "ridge": ridge, "Triadic": ours, **times} | {
            "ratio, merged": min(times["skglm"], times.get("liblinear", np.inf)) / ours,
            "ratio, plain": times.get("liblinear, plain", np.nan) / ours,
            "objective less the peers' best": objective(rows, thetas_of(model), l1, ridge) - least,
        }


def objective(problems: list[Problem], thetas: list[np.ndarray], l1: float, ridge: float) -> float:
    return sum(
        weights @ np.logaddexp(0, (1 - 2 * labels) * (design @ theta))
        + l1 * np.abs(theta).sum()
        + ridge * theta @ theta / 2
        for (design, labels, weights), theta in zip(problems, thetas, strict=True)
    )


def main() -> None:
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    published, optimal = [], []
    for name in NAMES:
        past = load(name).split(0.8)[0]
        plain = list(plain_designs(past))
        published.append(algorithm_1(name, past, plain))
        optimal += converged(name, past, plain)
    show("Algorithm 1, 500 steps (seconds; SciPy's on the school are scaled from 10 steps)", published)
    show("The converged fit, one thread (seconds)", optimal)
    seconds, peak, _ = in_child(
        "from benches.common import load", "td.VolterraClosure().fit(load('tags-ask-ubuntu')).top(100)"
    )
    show("The default VolterraClosure on tags-ask-ubuntu", [{"seconds": seconds, "peak GB": peak}])


if __name__ == "__main__":
    main()

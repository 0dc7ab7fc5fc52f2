"""GraphVolterra on 100 nodes, 2,000 samples and all pairs, against a lasso path for each node."""

import warnings

import numpy as np
from sklearn.linear_model import lasso_path

import triadic as td
from benches.common import show, timed
from triadic.signals.selection import MAX_STEPS, PATIENCE, RATIO


def per_node(X: np.ndarray, exog: np.ndarray) -> set[tuple[int, ...]]:
    """The same penalties, least-squares criterion and early stop as ours."""
    (n, n_nodes), Z = X.shape, (X - X.mean(axis=0)) / X.std(axis=0)
    first, second = np.triu_indices(n_nodes, 1)
    design = np.hstack([Z, Z[:, first] * Z[:, second]])
    design = np.asfortranarray((design - design.mean(axis=0)) / design.std(axis=0))
    found = set()
    for i in range(n_nodes):
        used = np.flatnonzero(np.concatenate([np.arange(n_nodes) != i, (first != i) & (second != i)]))
        own = (exog[:, i] - exog[:, i].mean()) / exog[:, i].std() / np.sqrt(n)
        columns, target = design[:, used], Z[:, i] - own * (own @ Z[:, i])
        columns -= np.outer(own @ columns, own).T
        best, theta = (np.inf, np.empty(0, int)), None
        for alpha in np.abs(target @ columns).max() / n * RATIO ** np.arange(MAX_STEPS):
            theta = lasso_path(
                columns,
                target,
                alphas=[alpha],
                coef_init=theta,
                precompute=False,
                check_input=False,
                copy_X=False,
            )[1][:, 0]
            support = np.flatnonzero(theta)
            error = np.mean(
                np.square(target - columns[:, support] @ np.linalg.lstsq(columns[:, support], target)[0])
            )
            cost = n * np.log(error) + len(support) * (np.log(n) + 2 * np.log(len(used)))
            best = min(best, (cost, support), key=lambda entry: entry[0])
            if len(support) > len(best[1]) + PATIENCE:
                break
        found |= {
            (i, first[term - n_nodes], second[term - n_nodes]) for term in used[best[1]] if term >= n_nodes
        }
    return found


def triples(kernels: object) -> set[tuple[int, ...]]:
    return set(map(tuple, kernels[["node", "a", "b"]].to_numpy().tolist()))


def f1(found: set[tuple[int, ...]], true: set[tuple[int, ...]]) -> float:
    return 2 * len(found & true) / (len(found) + len(true))


def main() -> None:
    warnings.simplefilter("ignore")
    X, exog, kernels = td.simulate.volterra_signals(100, 2000, 40, rng=1)
    runs = {
        "Triadic": timed(lambda: triples(td.GraphVolterra().fit(X, exog).kernels(2))),
        "scikit-learn": timed(lambda: per_node(X, exog)),
    }
    rows = [
        {
            "method": name,
            "seconds": run[0],
            "ratio": run[0] / runs["Triadic"][0],
            "F1": f1(run[1], triples(kernels[2])),
        }
        for name, run in runs.items()
    ]
    show("100 nodes", rows)
    cases = (td.simulate.volterra_signals(rng=seed) for seed in range(10))
    scores = [
        f1(triples(td.GraphVolterra().fit(X, exog).kernels(2)), triples(true[2])) for X, exog, true in cases
    ]
    print(f"\n20 nodes, 400 samples, 10 seeds: mean F1 {np.mean(scores):.3f}, least {min(scores):.3f}")


if __name__ == "__main__":
    main()

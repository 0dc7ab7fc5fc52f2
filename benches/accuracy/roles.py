"""Simulated groups that differ in their triangles, and how the error falls with the degree."""

from itertools import permutations

import numpy as np
from sklearn.metrics import adjusted_rand_score

import triadic as td
from benches.common import show
from triadic.simulate import triangle_block_model

FOUR_ROLES = dict.fromkeys(["113", "224", "144", "233", "112", "122", "334", "344"], 1 / 30000)
#: Group sizes, the chances of triangles by groups, and the chance of a noise edge.
MODELS = {
    "three roles": ([500] * 3, {"111": 12e-5} | dict.fromkeys(["122", "133", "223", "233"], 3e-5), 0),
    "four roles": ([500] * 4, FOUR_ROLES, 0),
    "four roles, noise edges": ([500] * 4, FOUR_ROLES, 0.005),
    "two communities, noise edges": ([3000] * 2, dict.fromkeys(["111", "222"], 4.444e-7), 0.002),
}


def sample(
    sizes: list[int], chances: dict[str, float], noise: float, seed: int
) -> tuple[td.Graph, np.ndarray]:
    table = np.zeros((len(sizes),) * 3)
    for groups, chance in chances.items():
        for order in permutations(int(group) - 1 for group in groups):
            table[order] = chance
    return triangle_block_model(sizes, table, noise, seed)


def main() -> None:
    rows = []
    for name, model in MODELS.items():
        k, cases = len(model[0]), [sample(*model, seed) for seed in range(5)]
        methods = {"SynSD": td.SynSD(k), "edges only": td.SynSD(k, motif=None), "paper": td.SynSD.paper(k)}
        methods |= {"NSC-reg": td.RegularizedSpectral(k), "HOC": td.HigherOrderSpectral(k)}
        scores = {
            label: [adjusted_rand_score(labels, own.fit_predict(graph)) for graph, labels in cases]
            for label, own in methods.items()
        }
        rows.append({"model": name} | {label: round(float(np.mean(own)), 3) for label, own in scores.items()})
    show("ARI, the mean of five graphs", rows)

    n, rows = 20_000, []
    for d in (48, 64, 96, 128, 192, 256):
        graph, labels = sample(
            [n // 2] * 2, {"111": d / n**2, "222": d / n**2, "112": d / n**2 / 3, "122": d / n**2 / 3}, 0, d
        )
        start = np.where(np.random.default_rng(0).random(n) < 0.75, labels, 1 - labels)
        wrong = np.mean(td.SynSD.paper(2, init=start).fit_predict(graph) != labels)
        rows.append({"d": d, "misclustered": float(min(wrong, 1 - wrong))})
    slope = np.polyfit(*np.log([list(row.values()) for row in rows]).T, 1)[0]
    show(
        "The published method, from a start that is 75% right: the error falls as "
        f"d^{slope:.1f}; the bound is d^-0.5",
        rows,
    )


if __name__ == "__main__":
    main()

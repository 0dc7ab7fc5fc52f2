"""Each mechanism of the default method has a graph here that it cannot do without."""

from itertools import permutations

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import triadic as td
from triadic.simulate import triangle_block_model


def opposed_groups():
    return triangle_block_model([200, 300], 0, [[0.002, 0.04], [0.04, 0.002]], 0)


def unequal_groups():
    """k-means would rather cut the large group than keep the small ones apart."""
    chances = np.full((7, 7), 0.002)
    np.fill_diagonal(chances, [0.05] + [0.7] * 6)
    return triangle_block_model([400] + [15] * 6, 0, chances, 0)


def communities_under_noise():
    chances = np.zeros((2, 2, 2))
    chances[0, 0, 0] = chances[1, 1, 1] = 7e-6
    return triangle_block_model([1000, 1000], chances, 0.012, 0)


@pytest.mark.parametrize(
    ("make", "view", "least"),
    [
        (opposed_groups, "edges", 0.99),
        (unequal_groups, "dense groups", 0.99),
        (communities_under_noise, "triangle counts", 0.55),
    ],
)
def test_the_view_that_suits_the_graph_is_chosen(make, view, least):
    graph, labels = make()
    model = td.SynSD(len(set(labels))).fit(graph)
    assert ari(labels, model.labels_) >= least
    assert model.view_ == view


@pytest.mark.parametrize("seed", range(5))
def test_roles_win_over_communities_that_explain_more_of_the_edges(seed):
    chances = np.zeros((4, 4, 4))
    for groups in ["002", "113", "033", "122", "001", "011", "223", "233"]:
        for order in permutations(map(int, groups)):
            chances[order] = 1 / 30000
    graph, labels = triangle_block_model([500] * 4, chances, 0.005, seed)
    model = td.SynSD(4).fit(graph)
    assert (ari(labels, model.labels_) > 0.95, model.view_) == (True, "residual slices")


def test_a_few_very_heavy_ties_do_not_decide_the_communities():
    graph, labels = triangle_block_model([100] * 3, 0, 0.01 + 0.2 * np.eye(3), 0)
    rng, upper = np.random.default_rng(0), sparse.triu(graph.adjacency)
    upper.data = np.ceil(rng.pareto(0.7, upper.nnz))
    assert ari(labels, td.SynSD(3).fit_predict(upper + upper.T)) > 0.95

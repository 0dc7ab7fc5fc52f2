import pickle
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.linalg import subspace_angles
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score as ari

import triadic as td
from triadic.simulate import triangle_block_model

MAKERS = [td.SynSD, td.SynSD.paper, td.RegularizedSpectral, td.HigherOrderSpectral]
every_method = pytest.mark.parametrize("make", MAKERS)


def symmetric(k, entries):
    table = np.zeros((k, k, k))
    for groups, chance in entries.items():
        for order in permutations(int(group) - 1 for group in groups):
            table[order] = chance
    return table


def planted(sizes, inside=0.3, between=0.01, seed=0):
    return triangle_block_model(sizes, 0, between + (inside - between) * np.eye(len(sizes)), seed)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("motif", ["triangle", "wedge", "bifan", "four_cycle"])
def test_slice_sums_match_brute_force(motif, seed):
    rng = np.random.default_rng(seed)
    arcs, labels = (rng.random((9, 9)) < 0.4) & ~np.eye(9, dtype=bool), np.arange(9) % 3
    naive = []
    for A in [arcs, arcs.T] if motif in {"wedge", "bifan"} else [arcs | arcs.T]:
        slices = np.zeros((3, 9, 9))
        for i, j, k in permutations(range(9), 3):
            others = sum(A[i, m] and A[j, m] for m in range(9) if m != k)
            slices[labels[k], i, j] += (A[i, k] and A[j, k]) * {"triangle": A[i, j], "wedge": 1}.get(
                motif, others
            )
        naive += slices.tolist()
    assert [own.toarray().tolist() for own in td.slice_sums(arcs, labels, motif)] == naive


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("motif", "pattern", "slices"),
    [
        ("feed_forward", ["ab", "bc", "ac"], ["bca", "acb", "abc"]),
        ("biparallel", ["ab", "ac", "bd", "cd"], ["adb", "bca", "bcd"]),
    ],
)
def test_directed_slice_sums_match_brute_force(motif, pattern, slices, seed):
    rng, letters = np.random.default_rng(seed), sorted({*"".join(pattern)})
    arcs, labels = (rng.random((8, 8)) < 0.45) & ~np.eye(8, dtype=bool), np.arange(8) % 3
    naive = np.zeros((3, 3, 8, 8))
    for nodes in permutations(range(8), len(letters)):
        at = dict(zip(letters, nodes, strict=True))
        if all(arcs[at[tail], at[head]] for tail, head in pattern):
            for side, (i, j, third) in enumerate(slices):
                # Swapping the two middle nodes of a biparallel gives the same one again.
                naive[side, labels[at[third]], [at[i], at[j]], [at[j], at[i]]] += (
                    0.5 if side and "d" in at else 1
                )
    found = [own.toarray() for own in td.slice_sums(arcs, labels, motif)]
    assert np.array_equal(found, naive.reshape(9, 8, 8))
    with pytest.raises(ValueError, match="needs a directed graph"):
        td.slice_sums(arcs | arcs.T, labels, motif)


@pytest.mark.parametrize("motif", ["feed_forward", "biparallel"])
def test_directed_motifs_find_groups_under_random_arcs(motif):
    rng, labels = np.random.default_rng(0), np.arange(120) // 60
    inside = np.triu(rng.random((120, 120)) < 0.3, 1) & (labels == labels[:, None])
    arcs = inside | (rng.random((120, 120)) < 0.02)
    assert ari(labels, td.SynSD(2, motif=motif).fit_predict(arcs)) > 0.8


@pytest.mark.parametrize(
    ("seed", "motif"), [*product(range(3), ["triangle"]), (0, "wedge"), (0, "four_cycle")]
)
def test_the_solver_never_falls_and_matches_an_independent_optimiser(seed, motif):
    graph, rng = planted([7, 7], 0.7, 0.3, seed)[0], np.random.default_rng(seed)
    start = rng.integers(4, size=14)
    slices = np.array([own.toarray() for own in td.slice_sums(graph, start, motif)])

    def objective(flat):
        basis = np.linalg.qr(flat.reshape(14, 2))[0]
        return np.square(basis.T @ slices @ basis).sum()

    model = td.SynSD.paper(2, init=start, motif=motif).fit(graph)
    best = max(-minimize(lambda flat: -objective(flat), rng.standard_normal(28)).fun for _ in range(8))
    assert (np.diff(model.objectives_) >= 0).all()
    assert (
        model.objectives_[-1] == pytest.approx(objective(model.embedding_)) == pytest.approx(best, rel=1e-6)
    )
    assert model.embedding_.T @ model.embedding_ == pytest.approx(np.eye(2), abs=1e-9)


@pytest.mark.parametrize("sizes", [[30, 30, 30], [150, 200, 250]])
def test_the_baselines_embed_as_a_dense_decomposition_does(sizes):
    graph = planted(sizes, 0.4, 0.05)[0]
    A = graph.adjacency.toarray()
    for model, M, tau in (
        (td.RegularizedSpectral(3), A, A.sum() / len(A)),
        (td.HigherOrderSpectral(3), A @ A * A, 0),
    ):
        scales = (M.sum(axis=1) + tau) ** -0.5
        vectors = np.linalg.eigh(M * scales * scales[:, None])[1][:, -3:]
        rows = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        assert subspace_angles(rows, model.fit(graph).embedding_).max() < 0.01


@pytest.mark.parametrize(
    ("k", "entries"),
    [
        (3, {"111": 12e-5} | dict.fromkeys(["122", "133", "223", "233"], 3e-5)),
        (4, dict.fromkeys(["113", "224", "144", "233", "112", "122", "334", "344"], 1 / 30000)),
    ],
)
def test_roles_that_only_triangles_reveal(k, entries):
    graph, labels = triangle_block_model([500] * k, symmetric(k, entries), rng=0)
    model = td.SynSD(k).fit(graph)
    assert (ari(labels, model.labels_) >= 0.95, model.view_) == (True, "residual slices")
    assert ari(labels, td.SynSD("auto").fit_predict(graph)) >= 0.95
    for other in (td.RegularizedSpectral(k), td.HigherOrderSpectral(k)):
        assert ari(labels, other.fit_predict(graph)) < 0.5


@pytest.mark.parametrize("make", [td.SynSD, td.SynSD.paper])
def test_an_attribute_as_the_start(make):
    graph, labels = triangle_block_model([1500, 1500], symmetric(2, {"111": 9e-6, "122": 9e-6}), rng=0)
    noisy = np.where(np.random.default_rng(0).random(3000) < 0.85, labels, 1 - labels)
    model = make(2, init=np.array(["x", "y"])[noisy]).fit(graph)
    assert ari(labels, model.labels_) > 0.95
    assert (make(2, init=pd.Series(noisy)[::-1]).fit_predict(graph) == model.labels_).all()


@pytest.mark.parametrize("motif", ["wedge", "bifan", "four_cycle"])
def test_other_motifs_find_groups_without_triangles(motif):
    labels = np.repeat([0, 1, 2], 60)
    arcs = (
        np.random.default_rng(0).random((180, 180))
        < np.array([[0, 0.3, 0], [0, 0, 0.3], [0, 0, 0]])[labels][:, labels]
    )
    truth = labels if motif != "four_cycle" else labels == 1
    assert ari(truth, td.SynSD(len(set(truth)), motif=motif).fit_predict(arcs)) > 0.95


def test_unequal_groups_weights_and_the_choice_of_k():
    graph, labels = planted([200, 100, 50, 30, 20, 20], 0.4, 0.004)
    model = td.SynSD("auto").fit(graph)
    assert (model.n_clusters_, model.evidence_.evidence.idxmax(), ari(labels, model.labels_)) == (6, 6, 1)
    halves = np.arange(40) // 20
    assert ari(halves, td.SynSD(2).fit_predict(1 + 9 * (halves == halves[:, None]))) == 1


def test_triangle_densities_match_a_count():
    graph = planted([8, 6, 5], 0.8, 0.3)[0]
    model, found = td.SynSD(3).fit(graph), set(td.triangles(graph))
    for groups in product(range(3), repeat=3):
        triples = [
            own for own in combinations(range(19), 3) if sorted(model.labels_[list(own)]) == sorted(groups)
        ]
        assert model.triangle_densities_[groups] == pytest.approx(
            np.mean([own in found for own in triples] or 0)
        )


@every_method
def test_the_contract(make):
    graph = nx.relabel_nodes(
        nx.from_scipy_sparse_array(planted([150, 150, 150])[0].adjacency), lambda i: f"n{i}"
    )
    graph.add_node("alone")
    model = make(3, n_jobs=1).fit(graph)
    assert nx.community.is_partition(graph.subgraph(list(graph)[:450]), model.communities_)
    found = {node: label for label, nodes in enumerate(model.communities_) for node in nodes}
    assert [found.get(node, -1) for node in graph] == model.labels_.tolist()
    assert ari(np.arange(450) // 150, model.labels_[:450]) == 1
    assert (clone(model).set_params(n_jobs=3).fit(graph).embedding_ == model.embedding_).all()
    assert pickle.loads(pickle.dumps(model)).summary().equals(model.summary())
    with pytest.raises(ValueError, match="no edges"):
        make(2).fit(np.zeros((4, 4)))
    with pytest.raises(ValueError, match="only 3 nodes"):
        make(4).fit(np.ones((3, 3)))
    assert make(3).fit_predict(np.ones((3, 3))).tolist() == [0, 1, 2]


@every_method
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_hard_spectra_end_and_a_seed_fixes_the_labels(make):
    chain = [(i, i + step) for i in range(3000) for step in (1, 2)]
    for graph in (chain, *(nx.gnp_random_graph(20, 0.3, seed) for seed in range(100))):
        labels = make(3, random_state=1).fit_predict(graph)
        assert set(labels) - {-1} == {0, 1, 2}
        assert (labels == make(3, random_state=1).fit_predict(graph)).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_of_triangles_is_cut_near_its_middle(seed):
    labels = td.SynSD(2, random_state=seed).fit_predict(
        [(i, i + step) for i in range(2000) for step in (1, 2)]
    )
    assert np.bincount(labels).min() > 600
    assert np.count_nonzero(np.diff(labels)) == 1


def test_a_refit_keeps_nothing_of_the_other_method():
    graph = planted([30, 30])[0]
    model = td.SynSD.paper(2).fit(graph)
    assert not hasattr(model.set_params(method="default").fit(graph), "objectives_")
    assert not hasattr(model.set_params(method="paper").fit(graph), "evidence_")


@every_method
def test_y_is_ignored_and_later_parameters_change_no_result(make):
    graph, labels = planted([30, 30])
    model = make(2).fit(graph, labels)
    sentences = model.describe()
    assert pickle.loads(pickle.dumps(model.set_params(n_clusters=5))).describe() == sentences


@pytest.mark.parametrize("make", [td.SynSD, td.SynSD.paper])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_both_methods_obey_their_stopping_rule(make):
    graph = planted([200] * 3, 0.08, 0.02)[0]
    exact = make(3, tol=1e-5, max_iter=2000).fit(graph).embedding_
    assert subspace_angles(exact, make(3, tol=1e-6, max_iter=2000).fit(graph).embedding_).max() < 0.01
    for rough in (make(3, tol=0.9, max_iter=2000), make(3, tol=1e-5, max_iter=1)):
        assert subspace_angles(exact, rough.fit(graph).embedding_).max() > 0.03


def test_the_simulator_draws_each_block_at_its_rate():
    assert triangle_block_model([30, 1, 2], 1, rng=0)[0].n_edges == 33 * 32 // 2
    graph, labels = triangle_block_model(
        [200_000, 100_000], symmetric(2, {"112": 1e-12}), [[0, 0], [0, 1e-6]], rng=0
    )
    kinds = labels[graph.to_frame()[["source", "target"]].to_numpy()].sum(axis=1)
    assert np.bincount(kinds) == pytest.approx([2000, 4000, 5000], rel=0.08)
    with pytest.raises(ValueError, match="symmetric"):
        triangle_block_model([3, 3], 0, [[0, 1], [0, 0]])


def test_real_graphs(data):
    school = td.read_events(data / "events" / "contact-primary-school")
    classes = pd.read_csv(data / "graphs" / "primary_school" / "nodes.tsv", sep="\t").label
    assert ari(classes, td.SynSD(11).fit_predict(school)) >= 0.89
    assert min(map(len, td.SynSD(4).fit(data / "files" / "CA-GrQc.txt").communities_)) > 200
    lawyers = td.read_graph(data / "graphs" / "lazega" / "edges.tsv", directed=True)
    assert [td.count_triangles(lawyers.to_undirected(mutual)).total for mutual in (False, True)] == [
        2500,
        493,
    ]
    hartford = pd.read_csv(data / "graphs" / "lazega" / "nodes.tsv", sep="\t").office == 2
    assert ari(hartford, td.RegularizedSpectral(2, undirected="mutual").fit_predict(lawyers)) > 0.9


@pytest.mark.parametrize("method", [td.SynSD, td.RegularizedSpectral, td.HigherOrderSpectral])
def test_a_bad_seed_is_refused_by_name(method):
    triangles = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]
    for seed in ([], [1], "1", 0.5, True, -1, 2**32, np.arange(2)):
        with pytest.raises((TypeError, ValueError), match="random_state must be"):
            method(2, random_state=seed).fit(triangles)
    for seed in (None, 2**32 - 1, np.int8(3), np.random.RandomState(0), np.random.default_rng(0)):
        assert method(2, random_state=seed).fit(triangles).n_clusters_ == 2

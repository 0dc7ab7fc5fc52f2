"""The number of communities: one where there is no structure, and as many as there are elsewhere."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import triadic as td
from triadic.simulate import triangle_block_model


def random_graph(n, chance, rng):
    return triangle_block_model([n], 0, chance, rng)[0]


def with_hubs(exponent, degree, rng):
    expected = np.arange(1, 601) ** (-1 / (exponent - 1))
    expected *= degree / expected.mean()
    upper = np.triu(rng.random((600, 600)) < np.outer(expected, expected) / expected.sum(), 1)
    return upper | upper.T


def with_weights(graph, spread, rng):
    upper = sparse.triu(graph.adjacency)
    upper.data = rng.lognormal(0, spread, upper.nnz)
    return upper + upper.T


def random_groups(n, sizes, rng, inequality=0):
    activity = rng.lognormal(0, inequality, n)
    return [rng.choice(n, size, replace=False, p=activity / activity.sum()).tolist() for size in sizes]


NO_STRUCTURE = {
    "complete, 3": lambda rng: np.ones((3, 3)),
    "complete, 60": lambda rng: np.ones((60, 60)),
    "star": lambda rng: nx.star_graph(50),
    "very sparse": lambda rng: random_graph(1000, 0.002, rng),
    "sparse": lambda rng: random_graph(1000, 0.008, rng),
    "small": lambda rng: random_graph(30, 0.2, rng),
    "dense": lambda rng: random_graph(200, 0.5, rng),
    "nearly complete": lambda rng: random_graph(100, 0.97, rng),
    "hubs, sparse": lambda rng: with_hubs(2.1, 6, rng),
    "hubs, dense": lambda rng: with_hubs(2.1, 40, rng),
    "weighted, sparse": lambda rng: with_weights(random_graph(500, 0.02, rng), 3, rng),
    "weighted, complete": lambda rng: with_weights(random_graph(80, 1, rng), 0.3, rng),
    "random triangles": lambda rng: triangle_block_model([1000], 3e-5, rng=rng)[0],
    "many small events": lambda rng: td.Events(random_groups(50, [3] * 2000, rng)),
    "few small events": lambda rng: td.Events(random_groups(500, [3] * 600, rng)),
    "large events": lambda rng: td.Events(random_groups(1000, [30] * 100, rng)),
    "events as lists": lambda rng: random_groups(500, rng.integers(4, 12, 200), rng),
    "events of mixed sizes": lambda rng: td.Events(random_groups(1000, [80] * 5 + [2] * 2500, rng)),
    "repeated events": lambda rng: td.Events(random_groups(500, [5] * 400, rng) * 3),
    "unequal activity": lambda rng: td.Events(random_groups(200, 1 + rng.geometric(0.4, 5000), rng, 1.5)),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", NO_STRUCTURE)
def test_data_without_structure_is_one_group(name, seed):
    model = td.SynSD().fit(NO_STRUCTURE[name](np.random.default_rng(seed)))
    assert (model.n_clusters_, model.evidence_.evidence.idxmax()) == (1, 1)
    assert "single group" in model.describe()[0]


@pytest.mark.parametrize(("count", "size"), [(70, 4), (70, 5), (70, 10), (400, 6)])
def test_a_ring_of_cliques_gives_each_clique_in_few_trials(count, size):
    model = td.SynSD().fit(nx.ring_of_cliques(count, size))
    assert ari(np.arange(count * size) // size, model.labels_) == 1
    assert len(model.evidence_) < 4 * np.log2(count) + 5


def test_a_limit_that_ends_the_search_is_named():
    model = td.SynSD(max_clusters=10).fit(nx.ring_of_cliques(70, 8))
    assert model.n_clusters_ == 10
    assert "stopped at its limit of 10" in model.describe()[-1]
    assert "limit" not in " ".join(td.SynSD(max_clusters=10).fit(nx.ring_of_cliques(5, 8)).describe())


def test_faint_small_and_opposed_groups_are_still_found():
    rng, halves = np.random.default_rng(0), np.arange(60) // 30
    noise = np.triu(rng.normal(0, 0.05, (60, 60)), 1)
    similarities = 0.4 + 0.2 * (halves == halves[:, None]) + noise + noise.T
    assert ari(halves, td.SynSD().fit_predict(similarities)) == 1
    assert td.SynSD().fit(nx.karate_club_graph()).n_clusters_ == 2
    graph, sides = triangle_block_model([200, 300], 0, [[0, 0.04], [0.04, 0]], rng)
    assert ari(sides, td.SynSD().fit_predict(graph)) == 1


def test_nodes_that_are_seen_once_do_not_drown_the_teams():
    core = td.simulate.membership_events(np.eye(40)[np.arange(400) // 10], 800, mixing=0.03, rng=0)
    events = td.Events([*group, *(1000 + 3 * at + np.arange(3))] for at, group in enumerate(core))
    assert 36 <= td.SynSD().fit(events).n_clusters_ <= 42


def test_teams_are_found_from_large_events():
    rng = np.random.default_rng(0)
    events = td.Events(
        [*(100 * team + rng.choice(100, 20, replace=False)), *rng.choice(400, 3)]
        for team in np.arange(160) % 4
    )
    assert ari(events.nodes // 100, td.SynSD().fit_predict(events)) > 0.97


def test_the_report_claims_no_split_of_random_data():
    graph = random_graph(200, 0.1, 0)
    page = td.report.render(graph)
    assert ("form a single group" in page, "supports best" in page, 'id="teams"' in page) == (
        True,
        False,
        False,
    )
    assert "does not favour" in td.report.render(graph, n_clusters=3)
    assert "does not favour" not in td.report.render(nx.ring_of_cliques(3, 10), n_clusters=3)


def tagged(preference, rng, n=40, count=20_000):
    """Many small events on few nodes of very unequal activity. Each event prefers one of three teams."""
    activity = rng.lognormal(0, 1.5, n)
    preferred = np.arange(n) % 3 == rng.integers(3, size=(count, 1))
    order = np.argsort(rng.exponential(size=(count, n)) / (activity * preference**preferred))
    return td.Events(
        [row[:size].tolist() for row, size in zip(order, rng.integers(2, 5, count), strict=True)]
    )


@pytest.mark.parametrize("seed", range(3))
def test_large_counts_between_hubs_neither_hide_nor_feign_communities(seed):
    teams, chance = (tagged(preference, np.random.default_rng(seed)) for preference in (6, 1))
    for form in (lambda events: events, lambda events: events.to_graph().adjacency):
        assert ari(teams.nodes % 3, td.SynSD().fit_predict(form(teams))) > 0.85
        assert td.SynSD().fit(form(chance)).n_clusters_ == 1

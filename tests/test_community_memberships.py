"""What is said of each node: its confidence, its shares, whether it is a bridge, and its attributes."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import triadic as td
from triadic.simulate import membership_events, triangle_block_model

TEAMS, BRIDGES = np.arange(160) // 40, np.arange(5, 160, 20)
TRIANGLES = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]


@pytest.fixture(scope="module")
def overlapping():
    shares = np.eye(4)[TEAMS]
    shares[BRIDGES] = (shares[BRIDGES] + np.roll(shares[BRIDGES], 1, axis=1)) / 2
    return membership_events(shares, 12_000, mixing=0.3, rng=0), shares


@pytest.mark.parametrize("make", [td.SynSD, td.RegularizedSpectral])
def test_planted_overlaps_are_the_bridges_and_have_their_shares(overlapping, make):
    events, shares = overlapping
    model = make(4).fit(events)
    numbers, bridges = model.labels_[::40], model.bridges(100)
    assert sorted(bridges.node) == BRIDGES.tolist()
    assert [set(own) for own in bridges.communities] == [
        set(numbers[shares[node] > 0]) for node in bridges.node
    ]
    assert [own[0] for own in bridges.communities] == model.labels_[bridges.node].tolist()
    assert (bridges.score.is_monotonic_decreasing, model.bridges(3).equals(bridges.head(3))) == (True, True)
    assert model.memberships_.sum(axis=1) == pytest.approx(1)
    # The ties alone would give a pure node only 0.62 of its own community.
    assert np.abs(model.memberships_[:, numbers] - shares).sum(axis=1).mean() < 0.15
    assert bridges.share.mean() == pytest.approx(0.47, abs=0.07)


@pytest.mark.parametrize("seed", range(4))
def test_neither_busy_nor_quiet_nodes_are_bridges_by_chance(seed):
    for shares in (np.eye(4)[TEAMS], np.ones((160, 1))):
        events = membership_events(shares, 6000, mixing=0.3, inequality=1.5, rng=seed)
        assert td.SynSD(4).fit(events).bridges().empty
    assert td.SynSD().fit(events).bridges(fdr=1).empty
    model = td.SynSD(3).fit(triangle_block_model([100] * 3, 0, 0.02 + 0.1 * np.eye(3), seed)[0])
    assert (len(model.bridges()), len(model.bridges(7, fdr=1))) == (0, 7)


def test_a_bridge_that_is_seen_more_often_ranks_higher():
    graph = nx.disjoint_union(nx.complete_graph(60), nx.complete_graph(60))
    for name, count in (("often", 20), ("seldom", 5)):
        graph.add_edges_from((name, side + other) for side in (0, 60) for other in range(count))
    assert td.SynSD(2).fit(graph).bridges().node.tolist() == ["often", "seldom"]


@pytest.mark.parametrize("kind", ["graph", "events"])
def test_confidence_says_how_often_labels_are_right(kind):
    truth = np.arange(900) // 300
    graph = triangle_block_model([300] * 3, 0, 0.004 + 0.019 * np.eye(3), 0)[0]
    events = membership_events(np.eye(3)[truth], 500, mean_size=10, mixing=0.4, rng=0)
    frame = td.SynSD(3).fit(graph if kind == "graph" else events).to_frame().query("community >= 0")
    usual = pd.crosstab(frame.community, truth[frame.node]).idxmax(axis=1)
    right = usual[frame.community].to_numpy() == truth[frame.node]
    assert frame.confidence.mean() == pytest.approx(right.mean(), abs=0.05)
    assert (right[frame.confidence > 0.99].mean() > 0.97, right[frame.confidence < 0.7].mean() < 0.8) == (
        True,
        True,
    )


def test_a_ring_that_could_be_cut_anywhere_is_unsure():
    model = td.SynSD(3).fit(nx.watts_strogatz_graph(300, 6, 0))
    assert model.confidence_.mean() < 0.85
    assert "unsure" in model.describe()[1]
    assert td.SynSD(3).fit(nx.ring_of_cliques(3, 10)).confidence_.min() > 0.99


@pytest.mark.parametrize("make", [td.SynSD, td.SynSD.paper, td.RegularizedSpectral, td.HigherOrderSpectral])
def test_nodes_in_no_community_have_no_shares_and_a_refit_forgets(make):
    model = make(2).fit(td.Graph(TRIANGLES, nodes=range(7)))
    assert model.memberships_.sum(axis=1) == pytest.approx([1] * 6 + [0])
    assert ((model.confidence_[:6] > 0).all(), model.confidence_[6]) == (True, 0)
    assert (pickle.loads(pickle.dumps(model)).memberships_ == model.memberships_).all()
    model.fit(TRIANGLES)
    assert (model.memberships_.shape, len(model.confidence_), len(model.graph_)) == ((6, 2), 6, 6)


def test_a_node_without_ties_that_makes_up_the_number_is_wholly_its_own():
    events = td.Events([[0, 1]], nodes=range(3))
    assert td.SynSD(3).fit(events).memberships_ == pytest.approx(np.eye(3), abs=1e-3)
    assert td.track(events, 1, n_clusters=3).labels[0].tolist() == [0, 1, -1]


def test_attributes_in_every_form():
    model = td.SynSD(2).fit(
        td.Graph([("abcdef"[i], "abcdef"[j]) for i, j in TRIANGLES], nodes=list("abcdefg"))
    )
    teams = dict(zip("gfedbaz", ["x", "y", "y", "x", "x", "x", "w"], strict=True))
    table = pd.DataFrame({"team": teams})
    for form in (
        table,
        table.team,
        table.rename_axis("node").reset_index(),
        {"team": teams},
        table.T.to_dict(),
    ):
        summary = model.summary(form)
        assert summary["commonest team"].iloc[:2].tolist() == ["x", "y"]
        assert summary["share of team"].iloc[:2].tolist() == pytest.approx([1, 2 / 3])
        assert summary.iloc[:, :-2].equals(model.summary())
    in_order = [teams.get(node) for node in "abcdefg"]
    wanted = adjusted_mutual_info_score(list("xxxyy"), [0, 0, 1, 1, 1])
    assert [model.agreement(form).item() for form in (teams, in_order)] == pytest.approx([wanted] * 2)
    numbers = pd.DataFrame(
        {"floor": [1, 1, 2, 2, 2, 2], "age": [1.5, 2, 3, 7, 8, 9], "none": None}, list("abcdef")
    )
    summary = model.summary(numbers).iloc[:2]
    assert (summary["commonest floor"].tolist(), summary["median age"].tolist()) == ([1, 2], [2, 8])
    assert model.agreement(numbers)[["age", "none"]].tolist() == [1, 0]


def test_row_numbers_are_not_taken_for_nodes():
    model, teams = td.SynSD(2).fit(np.add(TRIANGLES, 1)), list("xxxyyy")
    by_id = pd.DataFrame({"id": [4, 1, 5, 2, 6, 3], "team": list("yxyxyx")})
    for form in (pd.Series(teams), pd.DataFrame({"team": teams}), by_id):
        assert model.agreement(form).tolist() == [1]


def test_bad_arguments_are_refused():
    model = td.SynSD(2).fit(TRIANGLES)
    for call, message in (
        (lambda: model.summary({"ann": "x"}), "none of the nodes"),
        (lambda: model.summary(["x"]), "1 values for 6 nodes"),
        (lambda: model.summary(pd.Series(["x", "y"], [0, 0])), "node 0 twice"),
        (lambda: model.summary("team"), "attributes"),
        (lambda: model.bridges(-1), "k must be"),
        (lambda: model.bridges(fdr=0), "fdr must be"),
        (lambda: td.SynSD().bridges(), "not fitted"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            call()


def test_a_clusterer_builds_its_network_once_and_stores_none(monkeypatch):
    events = td.simulate.group_events(60, 600, 3, rng=0)
    model = td.SynSD(3).fit(events)
    copy = pickle.loads(pickle.dumps(model))
    expected = copy.summary(), copy.memberships_
    monkeypatch.setattr("triadic.community.clusterer.network_of", None)
    assert model.summary().equals(expected[0])
    assert (model.memberships_ == expected[1]).all()
    assert model.fit(td.simulate.group_events(30, 300, 3, rng=1)).memberships_.shape == (30, 3)

"""Communities from the groups themselves, beyond eras, and alike from seed to seed."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import triadic as td
from triadic.community.default.compositions import composition_gain
from triadic.community.eras import era_share
from triadic.community.groups import Groups
from triadic.community.ties import Ties
from triadic.community.tuning import TUNING
from triadic.simulate import membership_events


def labelled(data, name):
    rows = pd.read_csv(data / "hypergraphs" / name / "groups.csv.gz")
    events = td.Events.from_arrays(rows.node, rows.groupby("event", sort=False).size())
    labels = pd.read_csv(data / "hypergraphs" / name / "nodes.csv.gz", index_col="node").label
    return events, labels[events.nodes].to_numpy()


def with_turnover(n_parties, n_events, seed=0):
    """Each of 300 nodes is active in four of 20 periods."""
    first, periods = np.random.default_rng(seed).integers(-3, 20, 300), np.arange(20)[:, None]
    active, parties = (first <= periods) & (periods < first + 4), np.arange(300) % n_parties
    shares = active[:, :, None] * np.eye(n_parties)[parties]
    return membership_events(shares, n_events, mixing=0.4, inequality=1, rng=seed), parties


@pytest.mark.parametrize("max_listed_size", [1, 3, 25])
def test_ties_are_the_same_whether_pairs_are_listed_or_not(groups, max_listed_size, monkeypatch):
    monkeypatch.setitem(vars(TUNING), "max_listed_size", max_listed_size)
    monkeypatch.setitem(vars(TUNING), "cheap_pairs", 0)
    distinct = [*map(set, {frozenset(group) for group in groups})]
    events = td.Events(distinct, nodes=range(12))
    naive = np.zeros((12, 12))
    for group in distinct:
        for pair in permutations(group, 2):
            naive[pair] += 1 / (len(group) - 1)
    ties, labels = Ties(Groups.of(events), 1), np.arange(12) % 3
    naive *= ties.degrees.sum() / naive.sum()
    assert ties.times(np.eye(12, dtype=np.float32), np.ones(12, np.float32)) == pytest.approx(naive, abs=1e-4)
    assert ties.by_group(labels, 3).toarray() == pytest.approx(naive @ np.eye(3)[labels])
    assert ties.inside(labels) == pytest.approx((naive * (labels[:, None] == labels)).sum(axis=1))
    assert ties.between(labels, 3) == pytest.approx(np.eye(3)[labels].T @ naive @ np.eye(3)[labels])
    assert ties.degrees == pytest.approx(naive.sum(axis=1))


def test_chance_gives_each_node_its_degree_in_each_period(groups):
    periods = np.arange(40) // 20
    distinct = Groups.of(td.Events(groups), periods)
    ties = Ties(distinct, 1)
    activity = ties.activity.toarray()
    expected = (activity * (activity.sum(axis=0) - activity))[distinct.visits.nodes, distinct.visits.periods]
    degrees = distinct.by_visit(distinct.weights)
    assert expected / ties.degrees.sum() == pytest.approx(degrees / degrees.sum(), rel=1e-3)
    ones, n = np.ones(ties.n_nodes, np.float32), ties.n_nodes
    by_period = activity @ activity.T * (1 - np.eye(n))
    overall = np.outer(ties.degrees, ties.degrees) / ties.degrees.sum()
    assert ties.times(np.diag(ones), ones) == pytest.approx(
        ties.pairs.toarray() - by_period + overall, abs=1e-4
    )
    assert len(distinct.sizes) == len(
        {(frozenset(own), at) for own, at in zip(groups, periods, strict=True) if len(own) > 1}
    )


def test_groups_of_thousands_are_clustered_described_and_drawn_without_their_pairs():
    rng, halves = np.random.default_rng(0), np.arange(9000) % 2
    groups = [np.flatnonzero(rng.random(9000) < np.where(halves == own % 2, 0.8, 0.2)) for own in range(24)]
    for data in (td.Events(groups), [group.tolist() for group in groups]):
        model = td.SynSD().fit(data)
        assert ari(halves, model.labels_) > 0.99
    assert model.summary()["ties inside"].tolist() == pytest.approx([0.68] * 2, abs=0.01)
    assert (len(model.bridges()), model.memberships_.shape) == (0, (9000, 2))
    assert "2 communities" in model.describe()[0]
    assert td.plot.adjacency(model, ax=pytest.importorskip("matplotlib.figure").Figure().subplots()).images
    with pytest.raises(ValueError, match="max_size"):
        _ = model.graph_
    assert td.SynSD().fit([range(5000)]).n_clusters_ == 1


def test_a_few_large_groups_do_not_outvote_many_small_ones():
    teams = np.arange(120) // 40
    small = membership_events(np.eye(3)[teams], 600, rng=0)
    lists = [np.flatnonzero(np.arange(120) % 3 == own % 3)[own // 3 :] for own in range(9)]
    events = td.Events([*small, *lists])
    assert ari(teams, td.SynSD(3).fit_predict(events)) > 0.9
    assert ari(teams, td.SynSD(3).fit_predict(events.to_graph().adjacency)) < 0.1
    assert (td.SynSD(3).fit_predict(events.to_graph()) == td.SynSD(3).fit_predict(events)).all()


def test_a_few_groups_that_meet_very_often_do_not_decide():
    teams = np.arange(120) // 40
    pairs = [[node, node + 40] for node in range(0, 80, 9)] * 500
    events = td.Events([*membership_events(np.eye(3)[teams], 2500, rng=0), *pairs])
    assert ari(teams, td.SynSD(3).fit_predict(events)) > 0.95


def test_a_hub_in_most_events_hides_no_community():
    rng, shelves = np.random.default_rng(0), np.arange(1, 21) % 2
    baskets = [[0, item] for item in rng.integers(1, 21, 1500)]
    baskets += [
        (1 + np.array(own)).tolist() for own in membership_events(np.eye(2)[shelves], 500, mean_size=2, rng=0)
    ]
    assert ari(shelves, td.SynSD().fit_predict(td.Events(baskets))[1:]) > 0.75


def test_busy_nodes_that_saturate_large_groups_are_no_community():
    rng = np.random.default_rng(0)
    order = np.argsort(rng.exponential(size=(600, 300)) / rng.lognormal(0, 2, 300))
    events = td.Events([row[:size] for row, size in zip(order, rng.zipf(1.7, 600) + 1, strict=True)])
    assert td.SynSD().fit(events).n_clusters_ == 1


def test_random_groups_that_repeat_in_every_period_are_no_communities():
    groups = list(membership_events(np.ones((300, 1)), 400, mean_size=4, inequality=0, rng=0))
    assert td.SynSD(period=400).fit(td.Events(groups * 5)).n_clusters_ == 1


def test_a_slight_flaw_of_the_model_makes_no_bridges_of_many_events():
    assert td.SynSD(2, period=1).fit(with_turnover(2, 15_000)[0]).bridges().empty


def test_roles_are_found_from_events_of_three():
    rng, blocks = np.random.default_rng(0), np.array([[0, 0, 0], [0, 1, 1], [0, 2, 2], [1, 1, 2], [1, 2, 2]])
    groups = 500 * np.repeat(blocks, [2500] + [1870] * 4, axis=0)
    events = td.Events(groups + rng.integers(500, size=groups.shape))
    assert ari(events.nodes // 500, td.SynSD(3).fit_predict(events)) > 0.95


def test_the_gain_of_compositions_knows_each_periods_shares():
    events, halves = (
        td.Events([[0, 1, 2], [0, 1, 3], [4, 5, 6], [4, 5, 7]]),
        np.arange(8, dtype=np.uint32) // 4,
    )
    # Pure groups: each member after the first is one fair coin that always comes out right.
    assert composition_gain(Groups.of(events), halves) == pytest.approx(8 * np.log(2), rel=0.1)
    assert composition_gain(Groups.of(events, np.array([0, 0, 1, 1])), halves) == pytest.approx(0, abs=1e-9)


def test_a_period_finds_parties_where_eras_would_win():
    events, parties = with_turnover(2, 1000)
    eras, model = td.SynSD(2).fit(events), td.SynSD(period=1).fit(events)
    assert (ari(parties, eras.labels_) < 0.1, ari(parties, model.labels_) > 0.95) == (True, True)
    assert ari(parties, td.SynSD(2, period=1).fit_predict(events.to_graph())) > 0.95
    assert any("mostly eras" in own and own.endswith("use period=1.") for own in eras.describe())
    assert ("eras" in " ".join(model.describe()), len(model.bridges())) == (False, 0)
    page = td.report.render(events, n_clusters=2, size=2)
    assert ("mostly eras" in page, "period=1" in page) == (True, True)


@pytest.mark.parametrize("seed", range(3))
def test_turnover_alone_is_one_community_given_a_period(seed):
    assert td.SynSD(period=1).fit(with_turnover(1, 1000, seed)[0]).n_clusters_ == 1


@pytest.mark.parametrize("seed", range(5))
def test_no_eras_are_claimed_without_them(seed):
    teams = np.arange(100) // 50
    for n_events in (30, 100, 3000):
        for shares in (np.ones((100, 1)), np.eye(2)[teams]):
            # All events of one time are stored by their members, which is no order in time.
            for table in (shares, [shares] * 10):
                events = membership_events(table, n_events, rng=seed)
                assert era_share(events, td.SynSD(2).fit_predict(events)) < 0.2


def test_dates_get_a_duration_that_can_be_given_back():
    events, parties = with_turnover(2, 500)
    dated = td.Events(events, pd.Timestamp("2020-01-01") + pd.to_timedelta(40 * events.times, unit="D"))
    assert any(own.endswith("use period='40d'.") for own in td.SynSD(2).fit(dated).describe())
    assert ari(parties, td.SynSD(2, period="40d").fit_predict(dated)) > 0.9
    assert any(
        own.endswith("use period='20d'.")
        for own in td.SynSD(6, period="80d").fit(td.Events(with_turnover(1, 500)[0], dated.times)).describe()
    )


def test_a_period_that_cannot_apply_is_refused(events):
    for model, data, message in (
        (td.SynSD(2, period=5), np.ones((4, 4)), "needs events"),
        (td.SynSD(2, period="30d"), events, "must be a number"),
        (td.SynSD(2, period=0), events, "positive"),
        (td.SynSD(2, period=5, motif="wedge"), events, "default method and motif"),
        (td.SynSD.paper(2, period=5), events, "default method and motif"),
        (td.SynSD(2, period=1), td.Events(np.arange(40_000).reshape(-1, 2)), "longer period"),
    ):
        with pytest.raises(ValueError, match=message):
            model.fit(data)


@pytest.mark.parametrize(("name", "least"), [("zoo", 0.8), ("mushroom", 0.55), ("cora-coauthorship", 0.1)])
def test_real_groups_are_found_alike_by_all_seeds(data, name, least):
    events, labels = labelled(data, name)
    runs = [td.SynSD(len(set(labels)), random_state=seed).fit_predict(events) for seed in range(3)]
    kept = runs[0] >= 0
    assert np.mean([ari(labels[kept], run[kept]) for run in runs]) > least
    assert np.mean([ari(a[kept], b[kept]) for a, b in combinations(runs, 2)]) > 0.85


def test_senators_fall_into_parties_given_a_period(data):
    events, parties = labelled(data, "senate-bills")
    assert ari(parties, td.SynSD(2, period=1500).fit_predict(events)) >= 0.4


def test_real_logs_with_hubs_or_huge_events(data):
    bakery, commits = (
        td.SynSD().fit(td.read_events(data / "logs" / f"{name}.csv.gz", ignore_case=False))
        for name in ("basket-bakery", "commits-igraph")
    )
    assert any({"Soup", "Sandwich"} <= own and "Coffee" not in own for own in bakery.communities_)
    assert commits.n_clusters_ > 10

"""Communities over time: what was planted is found, and nothing else."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score as ari

import triadic as td
from triadic.community.tracking.method import follow
from triadic.community.tracking.viterbi import best_paths
from triadic.simulate import membership_events

TEAMS = np.arange(120) // 40


def planted(*steps, n_events=1200, seed=0):
    """Six periods. Each step is the periods, the nodes, and their community then; -1 is absent."""
    labels = np.tile(TEAMS, (6, 1))
    for periods, nodes, label in steps:
        labels[periods, nodes] = label
    result = td.track(membership_events(np.eye(5, 4)[labels], n_events, rng=seed), 1)
    assert ari(labels.ravel(), result.labels.to_numpy().T.ravel()) > 0.98
    return result


def kinds(result):
    return list(zip(result.changes.period, result.changes.kind, strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_best_paths_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    k = int(rng.choice([2, 3, 9]))
    scores, is_active, start = rng.normal(size=(3, 2, k)), rng.random((3, 2)) < 0.8, rng.normal(size=(2, k))
    paths = best_paths(
        start.copy(),
        [(np.flatnonzero(own), step[own]) for step, own in zip(scores, is_active, strict=True)],
        0.7,
    )
    for item in range(2):
        steps = np.flatnonzero(is_active[:, item])

        def value(states, steps=steps, item=item):
            opening = max(start[item, states[0]], start[item].max() - 0.7) if len(states) else 0
            return (
                opening
                + sum(scores[step, item, state] for step, state in zip(steps, states, strict=True))
                - 0.7 * np.count_nonzero(np.diff(states))
            )

        found = [paths[step][is_active[step, :item].sum()] for step in steps]
        assert value(found) == pytest.approx(max(map(value, product(range(k), repeat=len(steps)))))


def test_moves_and_a_split_are_found_in_their_periods():
    result = planted((slice(2, None), [50, 51, 52], 2), (slice(4, None), slice(20), 3))
    labels = result.labels
    old, source, target = labels.loc[[0, 50, 80], 0]
    assert result.changes.to_numpy().tolist() == [[4, "split", (old,), (old, 3)]]
    assert result.moves.to_numpy().tolist() == [[2, node, source, target] for node in (50, 51, 52)]
    assert result.sizes.loc[5, [old, source, target, 3]].tolist() == [20, 37, 43, 20]
    assert result.communities(2)[target] == {50, 51, 52, *range(80, 120)}
    assert result.flows.query("before != after").nodes.tolist() == [3, 20]
    assert (
        result.to_frame().pivot(index="node", columns="period", values="community").eq(labels).all(axis=None)
    )
    summary = result.summary({"team": dict(enumerate(TEAMS))})
    assert (summary["first"].tolist(), summary["commonest team"][3]) == ([0, 0, 0, 4], 0)
    assert result.describe()[1] == "The events show 1 split and 3 moves of 3 nodes."
    assert (
        repr(pickle.loads(pickle.dumps(result))) == "<Tracking: 4 communities, 6 periods, 1 change, 3 moves>"
    )


@pytest.mark.parametrize(
    ("step", "changes", "n_moves"),
    [
        ((slice(3, None), slice(40), 1), [(3, "merge")], 0),
        ((slice(2), slice(40), -1), [(2, "birth")], 0),
        ((slice(4, None), slice(40), -1), [(4, "death")], 0),
        ((slice(5, None), slice(15), 3), [(5, "split")], 0),
        ((slice(2, 4), slice(20), 3), [(2, "split"), (4, "merge")], 0),
        ((slice(3, None), slice(0, None, 6), 3), [(3, "birth")], 20),
        ((slice(3, None), slice(12), 1), [], 12),
    ],
)
def test_each_kind_of_change(step, changes, n_moves):
    result = planted(step)
    assert (kinds(result), len(result.moves)) == (changes, n_moves)


def test_a_community_that_returns_gets_its_number_back():
    result = planted((slice(2, 4), slice(40), 1))
    assert (kinds(result), result.labels[0].tolist()) == (
        [(2, "merge"), (4, "split")],
        result.labels[5].tolist(),
    )


@pytest.mark.parametrize("n_clusters", [3, "auto"])
def test_a_community_whose_members_are_all_replaced_is_a_new_one(n_clusters):
    present = (TEAMS > 0) | (np.arange(120) % 2 == (np.arange(6) // 3)[:, None])
    events = membership_events(present[:, :, None] * np.eye(3)[TEAMS], 800, rng=0)
    assert kinds(td.track(events, 1, n_clusters=n_clusters)) == [(3, "birth"), (3, "death")]


def test_teams_that_always_meet_in_full_show_their_changes():
    before = [range(10), range(10, 20), range(20, 30)]
    after = [range(5), range(5, 10), range(10, 19), range(19, 30)]
    groups = [(team, period) for period in range(8) for team in (before if period < 4 else after)] * 30
    result = td.track(td.Events(*zip(*groups, strict=True)), 1)
    assert (kinds(result), result.moves.node.tolist()) == ([(4, "split")], [19])


def test_a_quiet_community_that_is_seen_late_is_not_born_then():
    events = membership_events([np.eye(3)[TEAMS]] * 60, 30, rng=0)
    quiet = td.Events(np.random.default_rng(0).integers(200, 210, (57, 3)), range(3, 60))
    result = td.track(events + quiet, 1)
    assert (result.sizes.shape[1], kinds(result)) == (4, [])


def static(name, rng):
    shares = np.eye(3)[TEAMS]
    if name == "overlaps":
        shares[::8] = (shares[::8] + np.roll(shares[::8], 1, axis=1)) / 2
        return membership_events([shares] * 8, 5000, rng=rng)
    if name == "close communities":
        return membership_events([shares] * 8, 4000, mixing=0.55, rng=rng)
    if name == "bursts":
        events = membership_events([shares] * 8, 600, mixing=0.2, rng=rng)
        rows = np.repeat(np.arange(len(events)), np.minimum(rng.zipf(1.7, len(events)), 200))
        return td.Events(np.fromiter(events, object)[rows], events.times[rows])
    if name == "thin periods":
        return membership_events([shares] * 150, 6, inequality=1, rng=rng)
    if name == "busy and quiet periods":
        return membership_events(shares * rng.uniform(0.1, 1, (8, 1, 3)), 1000, rng=rng)
    if name == "drifting activity":
        events = td.simulate.group_events(120, 12_000, 3, rng=rng)
        return td.Events(events, events.times // 1000)
    if name == "turnover within periods":
        times = np.sort(rng.random(20_000))
        return td.Events((300 * times[:, None] + 30 * rng.random((20_000, 3))).astype(int), 10 * times)
    return membership_events(np.ones((8, 120, 1)), 500, mean_size=6, inequality=1, rng=rng)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("name", "k"),
    [
        ("overlaps", 3),
        ("close communities", 3),
        ("bursts", 3),
        ("thin periods", 3),
        ("busy and quiet periods", 3),
        ("drifting activity", 3),
        ("turnover within periods", 1),
        ("no structure", 1),
    ],
)
def test_what_does_not_change_does_not_seem_to(name, k, seed):
    result = td.track(static(name, np.random.default_rng(seed)), 1)
    assert (result.sizes.shape[1], kinds(result), len(result.moves)) == (k, [], 0)
    assert "no change" in result.describe()[1]


def test_periods_follow_the_calendar_and_leave_out_empty_ones(events):
    days = pd.to_timedelta(
        np.where(events.times < 750, events.times // 15, 500 + events.times // 15), unit="D"
    )
    dated = td.Events(events, pd.Timestamp("2019-12-15", tz="Europe/Paris") + days)
    starts = {
        period: td.track(dated, period).periods.strftime("%Y-%m-%d").tolist() for period in ("1y", "3 months")
    }
    assert starts["1y"] == ["2019-01-01", "2020-01-01", "2021-01-01"]
    assert starts["3 months"] == ["2019-10-01", "2020-01-01", "2021-04-01", "2021-07-01"]
    assert len(td.track(dated, "1y").communities("2020-01-01")) == 3
    assert "one period" in td.track(events, 10_000).describe()[1]


def test_the_picture_has_a_bar_for_each_size_and_a_ribbon_for_each_flow():
    result = planted((slice(2, None), [50, 51, 52], 2), (slice(4, None), slice(20), 3))
    ribbons, bars = td.plot.flows(result, ax=Figure().subplots()).collections
    heights = [np.ptp(path.vertices[:, 1]) for path in bars.get_paths()]
    assert sorted(np.round(heights)) == sorted(own for own in result.sizes.to_numpy().ravel() if own)
    widths = [
        np.ptp(path.vertices[path.vertices[:, 0] == path.vertices[0, 0], 1]) for path in ribbons.get_paths()
    ]
    assert sorted(np.round(widths)) == sorted(result.flows.nodes)


@pytest.mark.parametrize("seed", range(30))
def test_tiny_random_events_are_tracked_and_drawn(seed):
    rng = np.random.default_rng(seed)
    groups = [[0, 1], *(rng.integers(12, size=rng.integers(0, 5)).tolist() for _ in range(rng.integers(25)))]
    result = td.track(groups, int(rng.integers(1, 9)), n_clusters=["auto", 2][seed % 2])
    assert result.sizes.to_numpy().sum() == len(result.to_frame()) == np.count_nonzero(result.labels >= 0)
    assert len(result.summary()) == result.sizes.shape[1]
    assert td.plot.flows(result, ax=Figure().subplots()).has_data()


def test_bad_input_is_refused(events):
    for call, message in (
        (lambda: td.track(events, "1y"), "must be a number"),
        (lambda: td.track(events, None), "must be a number"),
        (lambda: td.track(td.Events(np.ones((3000, 1), int) * [1, 2]), 1), "past the limit of 2,000"),
        (lambda: td.track([[1], [2]], 1), "no event has two nodes"),
        (lambda: td.track([], 1), "no event has two nodes"),
        (lambda: td.track(events, 500).communities(1), "no period starts at 1"),
        (lambda: membership_events([[2]]), "within 0 to 1"),
        (lambda: membership_events([[0]]), "a node in every period"),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_known_communities_keep_their_numbers_and_other_nodes_are_left_out():
    """Node 0 is no different from the rest, though busy nodes with no community meet one of the others."""
    labels = np.tile(TEAMS, (6, 1))
    labels[3:, 100:] = 3
    events = membership_events(np.eye(4)[labels], 1200, rng=0)
    visitors = [
        [*group, 120] if 40 <= group[0] < 80 and time >= 3 else group
        for group, time in zip(events, events.times, strict=True)
    ]
    result = follow(td.Events(visitors, events.times), 1, np.r_[2 - TEAMS, -1], None)
    assert result.labels.iloc[:, 0].tolist() == [*(2 - TEAMS), -1]
    assert result.changes.to_numpy().tolist() == [[3, "split", (0,), (0, 3)]]
    assert result.moves.empty

import datetime as dt
import pickle
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import triadic as td

DATA_SETS = [
    "email-Enron",
    "contact-primary-school",
    "email-Eu",
    "NDC-classes",
    "tags-ask-ubuntu",
    "threads-ask-ubuntu",
    "congress-bills",
]


@pytest.mark.parametrize("name", DATA_SETS)
def test_published_counts(data, expected, name):
    events = td.read_events(data / "events" / name)
    counts, result = td.count_triangles(events), td.backtest(events, ["arithmetic_mean"])
    found = {"nodes": len(events.nodes), "events": len(events), "closed": counts.closed, "open": counts.open}
    found |= {"candidates": result.n_candidates, "closures": result.n_closures}
    assert found == {key: expected[name][key] for key in found}


@pytest.mark.parametrize("size", [3, 4])
def test_cliques_match_brute_force(groups, size):
    def met(nodes):
        return any(set(nodes) <= group for group in groups)

    sets = [
        own for own in combinations(sorted(set().union(*groups)), size) if all(map(met, combinations(own, 2)))
    ]
    assert sorted(td.cliques(groups, size)) == sets
    assert sorted(td.cliques(groups, size, "closed")) == [own for own in sets if met(own)]
    assert sorted(td.cliques(groups, size, "open")) == [own for own in sets if not met(own)]


def test_triangles_carry_labels_and_a_plain_graph_has_only_open_ones():
    found = td.triangles([["c", "a", "b"]])
    assert found.indices.tolist() == [[0, 1, 2]]
    assert found.to_frame().to_dict("records") == [{"a": "a", "b": "b", "c": "c"}]
    assert td.count_triangles(td.Graph([(1, 2), (1, 3), (2, 3), (2, 2), (2, 1)])) == (1, 1, 0)
    assert td.count_triangles(np.zeros((4, 4))) == (0, 0, 0)


def test_repeated_groups_count_and_repeated_members_do_not():
    events = td.Events([[1, 2], [2, 1, 1], [1, 2, 4], [5]])
    assert list(events) == [(1, 2), (1, 2), (1, 2, 4), (5,)]
    assert events.to_graph().adjacency[0, 1] == 3


def test_labels_keep_their_types():
    events = td.Events([["7", 7, (1, 2)], [2**70, 2.5]])
    assert set(events.nodes.tolist()) == {"7", 7, (1, 2), 2**70, 2.5}
    assert td.Events([[1]], nodes=[4, 1]).nodes.tolist() == [4, 1]
    with pytest.raises(ValueError, match="read-only"):
        events.nodes[0] = 1


def test_the_order_of_rows_with_times_does_not_matter(groups):
    rng = np.random.default_rng(0)
    times, order = rng.integers(-4, 4, len(groups)) / 2, rng.permutation(len(groups))
    events = td.Events(groups, times)
    assert events.times.is_monotonic_increasing
    assert events.to_frame().equals(td.Events([groups[i] for i in order], times[order]).to_frame())
    assert pickle.loads(pickle.dumps(events)).to_frame().equals(events.to_frame())


@pytest.mark.parametrize("fraction", [0, 0.1, 0.35, 0.8, 1])
def test_split_cuts_at_the_interpolated_quantile(groups, fraction):
    times = np.random.default_rng(0).integers(12, size=len(groups))
    past, future = td.Events(groups, times).split(fraction)
    assert (len(past), len(past) + len(future)) == (
        (times <= np.quantile(times, fraction)).sum(),
        len(groups),
    )
    assert set(past.nodes.tolist()) == set().union(*past)


@pytest.mark.parametrize(
    "times",
    [
        ["2021-03-02", "2021-01-15T10:00"],
        ["2 March 2021", "Jan 15, 2021"],
        ["02/03/2021", "15/01/2021"],
        ["3/2/21 1:00 AM", "1/15/21 2:00 PM"],
        ["Tue, 2 Mar 2021 01:00:00 -0800", "Fri, 15 Jan 2021 10:00:00 +0100"],
        [dt.date(2021, 3, 2), dt.datetime(2021, 1, 15)],
        pd.to_datetime(["2021-03-02", "2021-01-15"]).tz_localize("Europe/Paris"),
    ],
)
def test_dates_in_any_spelling(times):
    events = td.Events([[1], [2]], times)
    assert [(time.month, time.day) for time in events.times] == [(1, 15), (3, 2)]
    assert list(events.split(at="2021-02-01")[0]) == [(2,)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: td.Events(["ab", "cd"]), "collection of nodes"),
        (lambda: td.Events([[1, None]]), "missing"),
        (lambda: td.Events([[1]], [1, 2]), "1 events but 2 times"),
        (lambda: td.Events([[1]], [np.nan]), "missing"),
        (lambda: td.Events([[1]], ["01/02/2024"]), "dayfirst"),
        (lambda: td.Events([[1]], ["10:30"]), "date with a year"),
        (lambda: td.Events([[1], [2]], ["2024-01-01T10:00Z", "2024-01-01T11:00"]), "time zone"),
        (lambda: td.Events([[1]], nodes=[2]), "unknown node 1"),
        (lambda: td.Events([[1]], nodes=[1, 1]), "twice"),
        (lambda: td.Events([[1]], [5]).split(at="2020-01-01"), "give a number"),
        (lambda: td.Events([[1]], ["2020-01-01"]).merge(5), "duration"),
        (lambda: td.Events.from_arrays([1, 2], [3]), "add up to 3"),
        (lambda: td.Graph([(1, 2, 3)]), "two nodes"),
        (lambda: td.Graph([(1, 2)], weights=[-1]), "not negative"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_leaving_out_and_merging_events_is_reported():
    events = td.Events(
        [[1, 2], [2, 3, 4], [5, 6]], ["2020-01-01 10:10", "2020-01-01 10:50", "2020-01-01 11:00"]
    )
    assert events.filter(max_size=2).notes == ("left out 1 event of more than 2 members",)
    assert list(td.as_events(events, window="1h")) == [(1, 2, 3, 4), (5, 6)]
    assert events.notes == ()


def test_directions_become_edges_either_way_or_only_mutually():
    graph = td.Graph([(1, 2), (2, 1), (2, 3)], weights=[1, 4, 2], directed=True)
    assert graph.to_undirected().to_frame().to_numpy().tolist() == [[1, 2, 4], [2, 3, 2]]
    assert graph.to_undirected(mutual=True).to_frame().to_numpy().tolist() == [[1, 2, 1]]


def test_a_graph_shares_no_memory_with_its_user():
    matrix = sparse.csr_array(np.ones((3, 3)))
    graph = td.as_graph(matrix)
    graph.adjacency.data[:] = 0
    assert (matrix.nnz, graph.n_edges, graph.weighted) == (9, 3, False)


@pytest.mark.parametrize(
    "times", [None, np.arange(30) // 4, pd.date_range("2024-01-01", periods=30, tz="CET")]
)
def test_adding_events_gives_what_building_them_together_does(times):
    groups = [[f"n{row % 7}", f"n{row // 2}"] for row in range(30)]
    whole = td.Events(groups, times)
    parts = [
        td.Events(groups[part], None if times is None else times[part]) for part in (slice(18), slice(18, 30))
    ]
    for total in (parts[0] + parts[1], sum(parts), td.Events([]) + parts[0] + parts[1]):
        assert (total.to_frame().equals(whole.to_frame()), total.nodes.tolist()) == (
            True,
            whole.nodes.tolist(),
        )


def test_adding_matches_ids_and_refuses_other_kinds_of_time():
    assert list(td.Events([[7, 8]]) + td.Events([["7", "x"]])) == [("7", "8"), ("7", "x")]
    kinds = [None, [1], ["2024-01-01"], ["2024-01-01T00:00Z"]]
    for first, second in permutations(kinds, 2):
        with pytest.raises(ValueError, match="cannot be added"):
            td.Events([[1, 2]], first) + td.Events([[1, 2]], second)


def test_filtering_by_time_and_by_node():
    times = ["2024-01-01 09:00", "2024-01-02 00:00", "2024-01-02 17:00", "2024-01-03 00:00"]
    events = td.Events([list(own) for own in ("ab", "bc", "cd", "de")], times)
    day = events.filter(since="2024-01-02", until="2024-01-02")
    assert (list(day), day.nodes.tolist()) == ([("b", "c"), ("c", "d")], ["b", "c", "d"])
    assert len(events.filter(until="2024-01-02 12:00")) == 2
    some = events.filter(nodes=["d", "c"])
    assert (list(some), some.notes) == (
        [("c",), ("c", "d"), ("d",)],
        ("left out 1 event with none of the given nodes",),
    )
    with pytest.raises(ValueError, match="need times"):
        td.Events([[1, 2]]).filter(since=3)

"""Files that look like one thing and are another get the clean file's result, or a message."""

import numpy as np
import pandas as pd
import pytest

import triadic as td
from triadic._advice import Refusal

BASKETS = [["milk", "tea"], ["jam", "milk", "tea"], ["bread", "jam"], ["egg", "jam", "milk", "tea"]] * 3


def lines(rows, sep=","):
    return "".join(sep.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("key", ["n/a", "N.A.", "Unknown", "NULL", "-", "?", "#DIV/0!", "#N/A"])
def test_a_placeholder_is_no_event(file, key):
    path = file(f"author,paper\na,p1\nb,p1\nc,{key}\na,p2\nd,p2\ne,{key}\n")
    with pytest.raises(Refusal, match=r"row 4 has .* as its 'paper'") as refusal:
        td.read_events(path)
    assert ("missing=''" in str(refusal.value)) == (key[0] != "#")
    events = td.read_events(path, unkeyed="skip")
    assert (list(events), "skipped 2 rows without 'paper'" in events.notes) == (
        [("a", "b"), ("a", "d")],
        True,
    )


def test_missing_says_which_keys_are_placeholders():
    frame = pd.DataFrame({"team": ["NA", "NA", "9", "9", "tbd"], "member": [*"abcde"]})
    assert len(td.as_events(frame, missing="")) == 3
    assert list(td.as_events(frame, missing=["tbd", 9], unkeyed="skip")) == [("a", "b"), ("c", "d")]
    assert len(td.as_events(frame.assign(day=1), event=["team", "day"])) == 3


@pytest.mark.parametrize("timed", [False, True])
def test_numbered_users_and_items_are_not_taken_for_edges(file, timed):
    rows = np.unique(np.random.default_rng(0).integers(1, [95, 170], (2000, 2)), axis=0)
    path = file(lines(np.c_[rows, 10**9 + np.arange(len(rows))] if timed else rows))
    with pytest.raises(Refusal, match="could be users and items") as refusal:
        td.io.read(path)
    assert len(td.read_events(path, **refusal.value.choices[0])) == 94
    assert len(td.read_graph(path)) == len(td.io.read(path, format="edges").nodes) == 169


def test_a_few_names_in_both_columns_do_not_make_edges(file):
    rows = [(f"user{user}", f"band{band}") for user in range(60) for band in range(user % 7, 50, 7)]
    with pytest.raises(Refusal, match="could be users and items"):
        td.io.read(file(lines([*rows, ("user1", "user2")])))


@pytest.mark.parametrize("order", ["any", "rising", "to hubs", "to sinks"])
def test_edges_among_one_kind_of_node_stay_edges(file, order):
    rng = np.random.default_rng(0)
    ends = rng.integers(1, 3000, (8000, 2))
    hubs = np.c_[ends[:, 0], rng.integers(np.minimum(ends[:, 0], 1000))]
    arcs = ends % [200, 260]
    sinks = arcs[arcs[:, 0] != arcs[:, 1]]
    rows = {"any": ends, "rising": np.sort(ends), "to hubs": hubs, "to sinks": sinks}[order]
    assert isinstance(td.io.read(file(lines(np.unique(rows, axis=0)))), td.Graph)


@pytest.mark.parametrize("sep", [",", " ", "\t"])
@pytest.mark.parametrize("title", ["Baskets of March 2024", "Baskets\nExported on Monday", "our baskets:"])
def test_a_title_right_above_numbers_is_skipped(file, title, sep):
    groups = [[len(item) * 7 + at for at, item in enumerate(own)] for own in BASKETS]
    events = td.read_events(file(f"{title}\n{lines(groups, sep)}", "groups.txt"))
    assert list(events) == list(td.Events(groups))
    assert any("title row" in note for note in events.notes)


@pytest.mark.parametrize("title", ["Baskets of March 2024", "our baskets:"])
def test_a_heading_right_above_words_is_skipped(file, title):
    assert list(td.read_events(file(f"{title}\n{lines(BASKETS)}"))) == list(td.Events(BASKETS))


@pytest.mark.parametrize(
    ("title", "sep"), [("baskets", ","), ("Baskets of March", " "), ("Baskets,May", ","), ("README", ",")]
)
def test_a_row_that_could_be_a_title_or_a_group_is_asked_about(file, title, sep):
    path = file(f"{title}\n{lines(BASKETS, sep)}")
    with pytest.raises(Refusal, match="could be a title or a group") as refusal:
        td.read_events(path)
    without, whole = (list(td.read_events(path, **choice)) for choice in refusal.value.choices)
    assert without == whole[1:] == list(td.Events(BASKETS))


@pytest.mark.parametrize("first", [["salt", "oil"], ["Ann", "milk"], ["milk"]])
def test_a_first_group_like_the_others_is_kept(file, first):
    assert len(td.read_events(file(lines([first, *BASKETS])))) == 13


@pytest.mark.parametrize(
    "groups",
    [
        [*BASKETS[:3], ["AUTHORS"], *BASKETS],
        [*BASKETS[:4], ["AUTHORS"], ["oil", "salt"]],
        [["user30", "user40"], ["user5", "user6", "user7"]],
        [["user30"], ["user1", "user2"], ["user5", "user6"], ["user6", "user7"], ["user7"]],
    ],
)
def test_members_that_are_named_like_columns_are_no_header(file, groups):
    assert list(td.read_events(file(lines(groups)))) == list(td.Events(groups))


def test_as_many_groups_as_the_largest_has_members_are_no_matrix(file):
    groups = [[1, 2], [2, 3, 4], [1, 2, 3, 4, 5, 6], [5, 6], [7, 8, 9], [1, 9]]
    assert list(td.read_events(file(lines(groups)))) == list(td.Events(groups))


@pytest.mark.parametrize("stem", ["Author ", "user", "node_"])
@pytest.mark.parametrize("first", [[1, 2], [30, 40]])
@pytest.mark.parametrize(
    ("header", "sep", "end"), [("", ",", ""), ("members\n", ";", ""), ("Authors,Year\n", "; ", ",2010")]
)
def test_numbered_nodes_are_no_header(file, stem, first, header, sep, end):
    groups = [[f"{stem}{node}" for node in own] for own in [first, [2, 3, 4], [1, 2, 3, 4], [1, 5], [3, 5]]]
    events = td.read_events(file(header + "".join(f"{sep.join(own)}{end}\n" for own in groups)))
    assert sorted(events) == sorted(td.Events(groups))


def test_numbered_columns_above_numbered_nodes_are_a_header(file):
    assert len(td.read_events(file("user1,user2\nuser7,user8\nuser8,user9\n"))) == 2


def test_numbered_names_may_head_both_sides_of_a_matrix(file):
    graph = td.io.read(file(",node1,node2,node5\nnode1,0,1,1\nnode2,1,0,0\nnode5,1,0,0\n"))
    assert (graph.nodes.tolist(), graph.n_edges) == (["node1", "node2", "node5"], 2)


def test_a_date_before_numbered_members_is_their_time(file):
    events = td.read_events(file("2020-03-13,1,2\n2020-03-14,2,3,4\n2020-03-15,1,4\n"))
    assert (list(events), events.times.day.tolist()) == ([(1, 2), (2, 3, 4), (1, 4)], [13, 14, 15])


def test_one_number_among_words_makes_no_titles_of_the_rows_above(file):
    groups = [["boot", "grub"], ["apt", "boot"], ["apt", "ssh", "14.04"], ["grub", "ssh"]]
    assert list(td.read_events(file(lines(groups)))) == list(td.Events(groups))

"""What is written comes back the same, or is refused before it replaces anything."""

import json
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import triadic as td
from triadic._advice import Refusal

TABLES = ["csv", "tsv", "parquet", "json", "jsonl", "xlsx"]
AWKWARD = [
    *[
        "R&D; EU",
        "@ann",
        "'@ann",
        "'tis",
        "=1+1",
        "-5",
        "'-5",
        "+",
        "-",
        "007",
        "7",
        "1.0",
        "1e5",
        "NA",
        "nan",
    ],
    *["Ann", "ANN", "Ann.", " Ann", "a  b", "a\u00a0b", "é", "e\u0301", "a,b", "a|b", '"', 'a", "b', "a\tb"],
    *[
        "a\nb",
        "#tag",
        "# note",
        "%",
        "#N/A",
        "TRUE",
        "node",
        "source",
        "<a>",
        "[1, 2]",
        "2020-01-01",
        "Total",
    ],
    *["&amp;", "&#38;", "😀", "\\", "a <a@b.org>", "[Anonymous]"],
]
texts = st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1)
labels = st.one_of(
    st.lists(texts.filter(str.strip), min_size=1, max_size=6, unique=True),
    st.lists(st.integers(0, 9).map(str), min_size=1, max_size=6, unique=True),
    st.lists(st.integers(0, 3) | st.integers(-(2**63), 2**63 - 1), min_size=1, max_size=6, unique=True),
)
moments = st.datetimes(pd.Timestamp("1700-01-01"), pd.Timestamp("2200-01-01"))
kinds_of_time = st.sampled_from(
    [
        None,
        st.integers(-5, 5) | st.integers(-(2**62), 2**62),
        st.floats(-1e300, 1e300),
        moments,
        moments.map(lambda time: time.replace(microsecond=0)),
        moments.map(lambda time: pd.Timestamp(time, tz="+05:30")),
    ]
)


@st.composite
def any_events(draw):
    nodes, kind = draw(labels), draw(kinds_of_time)
    groups = draw(st.lists(st.lists(st.sampled_from(nodes), max_size=4), min_size=1, max_size=6))
    times = None if kind is None else [draw(kind) for _ in groups]
    return td.Events(groups, times, nodes if draw(st.booleans()) else None)


@st.composite
def any_graph(draw):
    nodes = draw(labels)
    edges = draw(st.lists(st.tuples(*[st.sampled_from(nodes)] * 2), max_size=8))
    weights = [draw(st.floats(1e-300, 1e300)) for _ in edges] if draw(st.booleans()) else None
    return td.Graph(edges, nodes, weights, directed=draw(st.booleans()))


def content(data):
    nodes = {(type(node), node) for node in data.nodes.tolist()}
    if isinstance(data, td.Graph):
        ends = tuple if data.directed else frozenset
        edges = data.to_frame().astype(object).to_numpy().tolist()
        return nodes, data.directed, {ends(edge[:2]): edge[2] for edge in edges}
    times = range(len(data)) if data.times is None else data.times
    return nodes, data.times is None, Counter(zip(times, map(frozenset, data), strict=True))


@pytest.mark.parametrize("suffix", [*TABLES, "hif"])
@settings(max_examples=settings().max_examples // 2)
@given(any_events())
def test_events_come_back(tmp_path_factory, suffix, events):
    td.write(events, path := tmp_path_factory.getbasetemp() / f"events.{suffix}")
    assert content(td.read_events(path)) == content(events)


@pytest.mark.parametrize("suffix", [*TABLES, "graphml"])
@settings(max_examples=settings().max_examples // 2)
@given(any_graph())
def test_graphs_come_back(tmp_path_factory, suffix, graph):
    td.write(graph, path := tmp_path_factory.getbasetemp() / f"graph.{suffix}")
    assert content(td.read_graph(path)) == content(graph)


@pytest.mark.parametrize("suffix", [*TABLES, "hif", "graphml"])
@pytest.mark.parametrize(
    "label",
    [(1, 2), True, 1.5, 2**63, "", "\0", "a\rb", "\x1b", " ", "x" * 40_000],
    ids=lambda label: repr(label)[:9],
)
def test_the_oddest_labels_come_back_or_leave_the_old_file(file, suffix, label):
    path, other = file("old", f"a.{suffix}"), "b" if isinstance(label, str) else 7
    data = td.Graph([(label, other)]) if suffix == "graphml" else td.Events([(label, other)])
    try:
        td.write(data, path)
    except Refusal as refusal:
        outcome = "cannot hold" in str(refusal), [own.read_text() for own in path.parent.iterdir()] == ["old"]
    else:
        outcome = True, content(td.io.read(path)) == content(data)
    assert outcome == (True, True)


def test_hif_holds_mixed_and_huge_labels(tmp_path):
    events = td.Events([(1, "1", 2**63)])
    td.write(events, tmp_path / "a.hif")
    assert content(td.read_events(tmp_path / "a.hif")) == content(events)
    with pytest.raises(Refusal, match="mix text and integers"):
        td.write(events, tmp_path / "a.csv")
    with pytest.raises(Refusal, match=r"cannot write Events as '\.graphml'"):
        td.write(events, tmp_path / "a.graphml")


def test_a_column_is_added_only_where_it_is_needed(tmp_path):
    def saved(data):
        td.write(data, tmp_path / "a.csv")
        return (tmp_path / "a.csv").read_text().splitlines()

    assert saved(td.Events([["@a", "b"]], [3])) == ["event,node,time", "0,'@a,3", "0,b,3"]
    assert saved(td.Events([[], [1]], nodes=[1, 2])) == [
        "event,node,label_type",
        "0,,integer",
        "1,1,integer",
        ",2,integer",
    ]
    assert saved(td.Graph([(2, 1)], [1, 2, 3], directed=True)) == [
        "source,target,weight,type",
        "2,1,1.0,Directed",
        "3,,,Directed",
    ]


def test_formulas_stay_text_in_a_sheet(tmp_path):
    td.write(td.Events([["=1+1", "#N/A"]]), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [("#N/A", "s"), ("=1+1", "s")]


@pytest.mark.parametrize("suffix", TABLES)
def test_whole_groups_in_a_result_come_back(tmp_path, suffix):
    groups = [("R&D; EU", "a"), ("a", "b, c")]
    td.write(pd.DataFrame({"members": groups, "score": [0.1 + 0.2, np.inf]}), tmp_path / f"top.{suffix}")
    assert list(td.read_events(tmp_path / f"top.{suffix}")) == groups
    assert suffix != "json" or json.loads((tmp_path / "top.json").read_text())[0]["score"] == 0.1 + 0.2

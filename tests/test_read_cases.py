"""Made-up files, one for each kind of fault, and the files that earlier releases wrote."""

import json
from pathlib import Path

import pandas as pd
import pytest

import triadic as td
from triadic._advice import Refusal

DATA = Path(__file__).parent / "data"
CASES = json.loads((DATA / "cases" / "expected.json").read_text("utf-8"))
#: The cases that have two readings: what the refusal says, and which of its choices is the right one.
ASKED = {
    "two-mode-matrix.txt": ("rows could be the events or the nodes", {"format": "incidence"}),
    "customer-day-item.csv": (
        "could each hold the node",
        {"event": ["Member_number", "Date"], "node": "itemDescription"},
    ),
    "authors-run-together.csv": ("what separates the members", {"member_sep": "capitals"}),
    "two-digit-years.csv": ("the year, the day or the month first", {"date_format": "%y-%m-%d"}),
    "surname-first.csv": ("what separates the members", {"member_sep": "surname first"}),
}
REFUSED_BY_NAME = {"two-relations.dl": "UCINET DL", "hyperedges.graphml": "hyperedges"}


def facts(data):
    if isinstance(data, td.Graph):
        return {"nodes": len(data), "edges": data.n_edges, "total_weight": data.to_frame().weight.sum()}
    first = list(next(iter(data)))
    return {"events": len(data), "nodes": len(data.nodes), "timed": data.times is not None, "first": first}


@pytest.mark.parametrize("name", sorted(CASES.keys() - REFUSED_BY_NAME))
def test_each_kind_of_fault(name):
    case, path = CASES[name], DATA / "cases" / name
    reader, options = getattr(td, f"read_{case['read']}"), case["options"]
    if name in ASKED:
        cause, options = ASKED[name]
        with pytest.raises(Refusal, match=cause) as caught:
            reader(path)
        assert ("or_refuse" in case, options in caught.value.choices) == (True, True)
    data = reader(path, **options)
    expected = {key: case[key] for key in case.keys() - {"fault", "read", "options", "or_refuse", "has_node"}}
    assert {key: facts(data)[key] for key in expected} == expected
    assert "has_node" not in case or case["has_node"] in data.nodes


@pytest.mark.parametrize(("name", "cause"), REFUSED_BY_NAME.items())
def test_what_is_not_read_is_named(name, cause):
    with pytest.raises(Refusal, match=cause):
        td.io.read(DATA / "cases" / name)


@pytest.mark.parametrize("path", sorted(DATA.glob("stored/*/[eg][vr]*")), ids=lambda path: path.name)
def test_stored_files_open_whole(path):
    expected = json.loads(path.with_name("expected.json").read_text("utf-8"))
    if path.stem == "events":
        events = td.read_events(path)
        assert list(map(set, events)) == list(map(set, expected["groups"]))
        assert events.times.tolist() == list(map(pd.Timestamp, expected["times"]))
    else:
        edges = td.read_graph(path).to_frame().to_numpy().tolist()
        assert {(frozenset(edge[:2]), edge[2]) for edge in edges} == {
            (frozenset(edge[:2]), edge[2]) for edge in expected["edges"]
        }

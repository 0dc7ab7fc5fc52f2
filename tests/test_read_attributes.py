"""A second table says something about each node."""

import pandas as pd
import pytest

import triadic as td
from triadic.cli import main
from triadic.io import read_attributes

EVENTS = td.Events([["Ann", "Bo"], ["Bo", "Cy", "Di"]])


@pytest.mark.parametrize(
    "text",
    [
        "Team,Person,Age\nRed,bo,31\nred,Ann,40\nRed,Di,\nBlue,Zed,5\nRed,bo,31\n",
        "Our staff\n\nAge;Person;Team\n40;Ann;red\n31;Bo;Red\n;Di;Red\n",
    ],
)
def test_rows_are_matched_to_the_nodes(file, text):
    table = read_attributes(file(text), EVENTS)
    assert (table.index.tolist(), table.index.name) == (EVENTS.nodes.tolist(), "Person")
    assert table.Team.fillna("").tolist() == ["Red", "Red", "", "Red"]
    assert table.Age.fillna(0).tolist() == [40, 31, 0, 0]


def test_numbered_nodes_and_typed_tables(tmp_path):
    pd.DataFrame({"id": [3, 1, 9], "desk": ["007", "12", "1"]}).to_parquet(tmp_path / "a.parquet")
    table = read_attributes(tmp_path / "a.parquet", td.Graph([(1, 2), (2, 3)]))
    assert table.desk.dropna().to_dict() == {1: "12", 3: "007"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person,team\nZed,Red\n", "none of its cells"),
        ("person\nAnn\n", "a column of their values"),
        ("person,team\nAnn,Red\nAnn,Blue\n", "'Ann' has several rows"),
    ],
)
def test_a_table_that_cannot_be_matched(file, text, message):
    with pytest.raises(ValueError, match=f"data.csv: .*{message}"):
        read_attributes(file(text), EVENTS)


def test_info_says_what_was_matched_and_never_replaces_the_table(file, capsys):
    events, teams = file("members\nAnn;Bo\nBo;Cy\n", "events.csv"), file("person,team\nAnn,Red\nBo,Blue\n")
    assert main(["info", str(events), "--attributes", str(teams)]) == 0
    assert "team for 2 of 3 nodes, found in column 'person'" in capsys.readouterr().out
    assert main(["info", str(events), "--attributes", str(teams), "-o", str(teams)]) == 1
    assert teams.read_text().startswith("person,team")

"""Bibliographies, mailboxes, network files, workbooks, folders and several files at once."""

import gzip
import json
import os
import shutil
import subprocess

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import triadic as td
from triadic._advice import Refusal
from triadic.cli import main
from triadic.io import read

REFERENCES = {
    "a.ris": "Provider: x\n\nTY  - JOUR\n\nA1  - Orr, B\nA1  - Lün, C\nA2  - Editor, E\n"
    "Y1  - 2021///\nER  -\n"
    "TY  - BOOK\nAU  - Vale, A\nAU  - Orr,\n B\nKW  - moss\nKW  - fern\nPY  - 2015\n",
    "savedrecs.txt": "\ufeffFN Clarivate\nVR 1.0\nPT J\nAU Orr, B\n   Lün, C\nEA JAN 2021\nER\n\n"
    "PT J\nAU Vale, A\n   Orr, B\nAF Vale, Ann\nDE moss;\n   fern\nPY 2015\nER\n\nEF",
    "pubmed.txt": "PMID- 1\nDP  - 2021 Mar 3\nFAU - Orr, Bo\nAU  - Orr, B\nAUID- ORCID: 1\nAU  - Lün, C\n\n"
    "PMID- 2\nDP  - 2015\nAU  - Vale, A\nAD  - A\n      place\nAU  - Orr, B\nOT  - moss\nOT  - fern\n",
    "a.bib": '@string{j="J"}\n@Article{a, Author = "B Orr AND\n'
    ' L{\\"u}n, C and others", date={2021-03}, journal=j}\n'
    "@book{a, author={A Vale and Orr, B}, note={x}, note={y}, year=2015, keywords={moss, fern}}\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", REFERENCES)
def test_references(file, name, line_end):
    path = file(REFERENCES[name].replace("\n", line_end), name)
    events = td.read_events(path)
    assert (list(events), events.times.tolist()) == (
        [("Orr, B", "Vale, A"), ("Lün, C", "Orr, B")],
        [2015, 2021],
    )
    assert list(td.read_events(path, members="keywords")) == [("fern", "moss")]


def test_a_broken_or_undated_reference_is_named(file):
    with pytest.raises(Refusal, match="entry in line 2 is broken"):
        td.read_events(file("@book{a, author={A and B}}\n@book{b, author={A\n@book{c, year=1}\n", "a.bib"))
    with pytest.raises(Refusal, match="in record 2 there is no time"):
        td.read_events(file("@book{a, author={A and B}, year=2020}\n@book{b, author={A}}\n", "a.bib"))


MAILBOX = (
    b'From a@x Mon Jan  1 10:00:00 2024\nFrom: J\xf6rg <A@x.org>\nTo: "Orr, Bo" <b@x.org>,\n c@x.org\n'
    b"Message-ID: <1>\nDate: Mon, 1 Jan 2024 10:00:00 +0100\n\n\xff\nTo: z@x.org\n\nFrom here on\nx\n\n"
    b"From b@x Tue Jan  2 10:00:00 2024\nFrom: b at x.org (Bo)\nTo: undisclosed-recipients:;\n"
    b"Cc: Lun, Cy <c@x.org>; d@x.org\nDate: Tue, 2 Jan 2024 10:00:00 EST\n\nYo\n\n"
    b"From a@x Mon Jan  1 10:00:00 2024\nFrom: a@x.org\nTo: b@x.org, c@x.org\nMessage-ID: <1>\n"
    b"Date: Mon, 1 Jan 2024 09:00:00 -0000\n\n"
)


@pytest.mark.parametrize("name", ["a.mbox", "Inbox", "2024.txt.gz"])
def test_a_mailbox(file, name):
    path = file(gzip.compress(MAILBOX) if name.endswith("gz") else MAILBOX, name)
    events = td.read_events(path)
    assert list(events) == [("a@x.org", "b@x.org", "c@x.org"), ("b@x.org", "c@x.org", "d@x.org")]
    assert events.times.tolist() == [pd.Timestamp("2024-01-01 09:00Z"), pd.Timestamp("2024-01-02 15:00Z")]
    arcs = td.read_graph(path, directed=True).to_frame()
    assert (arcs.source.str[0] + arcs.target.str[0]).tolist() == ["ab", "ac", "bc", "bd"]


GRAPHML = '<graphml><graph edgedefault="undirected">{}</graph></graphml>'
NODES = '<node id="a"/><node id="b"/><node id="c"/>'


def test_graphml_that_is_more_than_one_plain_graph(file):
    def graph(body, **options):
        return td.read_graph(file(GRAPHML.format(NODES + body), "a.graphml"), **options)

    arc, edge = '<edge source="b" target="a" directed="true"/>', '<edge source="b" target="c"/>'
    assert graph(arc).to_frame().to_numpy().tolist() == [["b", "a", 1]]
    with pytest.raises(Refusal, match=r"mixes directed and undirected.*directed=False"):
        graph(arc + edge)
    assert graph(arc + edge, directed=False).n_edges == 2
    with pytest.raises(Refusal, match="nested"):
        graph('<node id="d"><graph edgedefault="undirected"><node id="e"/></graph></node>')


def test_gexf_from_networkx_and_gephi(file, tmp_path):
    nx.write_gexf(nx.DiGraph([("b", "a", {"weight": 2.5, "start": 7})]), tmp_path / "a.gexf")
    assert td.read_graph(tmp_path / "a.gexf").to_frame().to_numpy().tolist() == [["b", "a", 2.5]]
    assert td.read_events(tmp_path / "a.gexf").times.tolist() == [7]
    text = (
        '<gexf xmlns="http://gexf.net/1.3"><graph defaultedgetype="directed"><nodes><node id="0" label="A"/>'
        '<node id="1" label="B"/></nodes><edges><edge source="1" target="0" type="undirected"/>'
        "</edges></graph></gexf>"
    )
    assert td.read_graph(file(text, "a.xml")).to_frame().to_numpy().tolist() == [["A", "B", 1]]


def test_pajek_relations_and_modes(file):
    path = file(
        '*Vertices 3\n*Arcs\n*Arcs :1 "likes"\n1 2\n*Edgeslist :2 "kin"\n1 2 3\n*Partition p\n'
        "*Vertices 3\n1\n1\n2\n"
    )
    with pytest.raises(Refusal, match="relation='likes' or relation='kin'"):
        td.read_graph(path)
    assert [repr(td.read_graph(path, relation=name)) for name in ("likes", "kin")] == [
        "<Graph: 3 nodes, 1 arc>",
        "<Graph: 3 nodes, 2 edges>",
    ]
    two_mode = file("*Vertices 5 3\n*Matrix\n1 0\n1 1\n0 1\n")
    assert (list(td.read_events(two_mode)), len(td.read_graph(two_mode))) == ([(1, 2), (2, 3)], 5)
    assert len(td.read_graph(two_mode, format="incidence")) == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.dl", "dl n=3\nformat = edgelist1\nlabels embedded:\ndata:\na b\nb a\nb c\nc b\n"),
        (
            "a.gml",
            "graph [\n"
            + "".join(f'node [ id {at} label "{own}"\n weight<a.b> 1\n]' for at, own in enumerate("abc"))
            + "edge [ source 0 target 1 ] edge [ source 1 target 2 ] ]",
        ),
        ("a.adjlist", "#-c\n# made today\nb a c\na\nc\n"),
        ("a.edges", "a b {'weight': np.float64(1.0), 'kind': 'x y'}\rb c {}\r"),
        (
            "a.json",
            json.dumps(
                {
                    "nodes": [{"name": own} for own in "abc"],
                    "links": [{"source": 1, "target": at} for at in (0, 2)],
                }
            ),
        ),
        (
            "a.json",
            json.dumps(
                {
                    "nodes": [{"id": own} for own in "abc"],
                    "edges": [{"source": "b", "target": at} for at in "ac"],
                }
            ),
        ),
    ],
)
def test_other_graph_files(file, name, text):
    assert td.read_graph(file(text, name)).to_frame().to_numpy().tolist() == [["a", "b", 1], ["b", "c", 1]]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("digraph G {\n a -> b;\n}\n", "Graphviz DOT"),
        ("nodedef>name VARCHAR\na\n", "GDF"),
        ("% baskets\n@relation shop\n", "ARFF"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:1\n", "Git LFS"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls"),
    ],
)
def test_other_formats_are_refused_by_name(file, content, name):
    with pytest.raises(Refusal, match=f"{name}.*not read; save it as"):
        read(file(content))


def test_a_formula_without_a_value_is_named_if_it_is_needed(tmp_path):
    book = openpyxl.Workbook()
    for row in (["event", "node", "price"], [1, "a", "=1+1"], [1, "b", 2]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert list(td.read_events(path)) == [("a", "b")]
    book.active["B3"] = "=B2"
    book.save(path)
    with pytest.raises(Refusal, match="the cell B3 holds a formula without its value"):
        td.read_events(path)


def test_several_tables_are_read_as_one(file, capsys):
    first = file("order,item,date\n7,1,13/01/2024\n7,2,13/01/2024\n8,1,01/02/2024\n", "a.csv")
    second = file("Orders\nitem;order;date\nx;8;01/02/2024\n1;9;02/02/2024\n", "b.csv")
    events = td.read_events([first, second])
    assert (list(events), events.times[-1].month) == ([("1", "2"), ("1", "x"), ("1",)], 2)
    assert ("skipped 1 title row in b.csv" in events.notes, len(td.as_events([str(first), str(second)]))) == (
        True,
        3,
    )
    assert main(["info", str(first), str(second), "-o", str(second)]) == 1
    assert (main(["info", str(first), str(second)]), "2 files of" in capsys.readouterr().out) == (0, True)
    with pytest.raises(Refusal, match=r"in row 3 of .*c\.csv there is no time"):
        td.read_events([first, file("order,item,date\n9,1,14/01/2024\n10,2,\n", "c.csv")])
    with pytest.raises(Refusal, match="given twice"):
        td.read_events([first, first])


@pytest.mark.parametrize("suffixes", [("csv", "csv"), ("hif", "parquet")])
def test_files_that_number_their_own_events_add_up(tmp_path, suffixes):
    parts = td.Events([[1, 2], [2, 3]], [1, 3]), td.Events([[3, 4], [4, 5, 6]], [1, 2])
    paths = [tmp_path / f"{name}.{suffix}" for name, suffix in zip("ab", suffixes, strict=True)]
    for part, path in zip(parts, paths, strict=True):
        td.write(part, path)
    assert list(td.read_events(paths)) == list(sum(parts))
    assert list(td.read_events(paths, window=2, max_size=4)) == [(1, 2, 3, 4)]


@pytest.mark.parametrize("header", ["", "t i j\n"])
def test_contacts_in_several_files_are_pooled_before_their_cliques(file, header):
    paths = file("100 1 2\n120 2 3\n", "a.txt"), file(f"{header}200 1 2\n220 2 3\n240 1 3\n", "b.txt")
    assert list(td.read_events(paths, window=100)) == [(1, 2), (2, 3), (1, 2, 3)]


def test_matrices_are_not_stacked(file):
    paths = [file("a,b,c\n0,2,0\n2,0,1\n0,1,0\n", name) for name in ("a.csv", "b.csv")]
    assert td.read_graph(paths).to_frame().weight.tolist() == [4, 2]


def test_graphs_add_up(file):
    paths = file("a b 2\n", "a.txt"), file("source,target\nb,a\nb,c\n", "b.csv")
    assert td.read_graph(paths).to_frame().to_numpy().tolist() == [["a", "b", 3], ["b", "c", 1]]


def test_a_folder_of_parquet(tmp_path):
    frame = pd.DataFrame({"paper": [1, 1, 2, 2], "author": list("abbc"), "year": [2021, 2021, 2020, 2020]})
    for rows in (frame[::2], frame[1::2]):
        rows.to_parquet(tmp_path, partition_cols=["year"], index=False)
    (tmp_path / "_SUCCESS").touch()
    events = td.read_events(tmp_path)
    assert (list(events), events.times.tolist()) == ([("b", "c"), ("a", "b")], [2020, 2021])
    part = next(tmp_path.rglob("*.parquet"))
    before = part.read_bytes()
    assert (main(["info", str(tmp_path), "-o", str(part)]), part.read_bytes()) == (1, before)
    (tmp_path / "empty").mkdir()
    with pytest.raises(Refusal, match="no git repository, and holds no Parquet"):
        td.read_events(tmp_path / "empty")


@pytest.mark.skipif(shutil.which("git") is None, reason="needs git")
def test_a_repository_is_a_file_too(tmp_path, file, capsys):
    def git(*arguments):
        names = ("-c", "user.name=A", "-c", "user.email=a@example.org")
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run(
            ["git", *names, *arguments], cwd=tmp_path, env=environment, check=True, capture_output=True
        )

    git("init")
    for names in ("abc", "ab"):
        for name in names:
            file(names, name)
        git("add", ".")
        git("commit", "-m", names)
    assert list(td.read_events(tmp_path, max_size=2)) == [("a", "b")]
    assert (main(["info", str(tmp_path)]), "a git history" in capsys.readouterr().out) == (0, True)

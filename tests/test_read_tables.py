"""Tables as people save them give the same result, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import triadic as td
from triadic.io import read
from triadic.io.build import ids
from triadic.io.table import TEXT

LONG = "event,node,time\ne1,Ann,2021-03-14\ne2,Bo,2021-02-01\ne1,Bo,2021-03-14\n"
LONG += "e1,Çelik,2021-03-14\ne2,Di,2021-02-01\n"
WIDE = "title,members,date\nFirst,Ann|Bo|Çelik,2021-03-14\nSecond,Bo|Di,2021-02-01\n"
EDGES = "source,target,weight\n1,2,1.5\n2,3,2\n1,3,1\n3,4,4\n"
PLAIN = "1,2\n2,3\n1,3\n3,4\n"
GROUPS = [("Bo", "Di"), ("Ann", "Bo", "Çelik")]

SAVED = {
    "semicolons": lambda text: text.replace(",", ";").replace("1.5", "1,5"),
    "tabs": lambda text: text.replace(",", "\t"),
    "padded": lambda text: text.replace(",", " , "),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r").rstrip(),
    "capitals": lambda text: text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2],
    "title": lambda text: "Export of the records\n\n" + text,
    "comments": lambda text: "# made by a script\n" + text + "# end of data\n",
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n  \n"),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "separator hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "day first": lambda text: re.sub(r"2021-(\d\d)-(\d\d)", r"\2.\1.2021", text),
    "month first": lambda text: re.sub(r"2021-(\d\d)-(\d\d)", r"\1/\2/21", text),
    "split accents": lambda text: text.replace("Ç", "C\u0327"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("text", [LONG, WIDE, EDGES, PLAIN], ids=["long", "wide", "edges", "plain"])
def test_other_ways_of_saving(file, text, way, encoding):
    saved = SAVED[way](text)
    saved = saved.lstrip("\ufeff") if encoding == "utf-16" else saved
    clean, found = read(file(text)), read(file(saved, encoding=encoding))
    assert found.to_frame().astype(str).equals(clean.to_frame().astype(str))
    assert list(clean) == GROUPS if text in {LONG, WIDE} else clean.n_edges == 4


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as folder:
        folder.writestr("data.csv", content)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [
        ("gz", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zip", zipped),
        ("zst", lambda raw: pa.compress(raw, "zstd", True)),
    ],
)
def test_compressed(file, suffix, pack):
    assert list(td.read_events(file(pack(LONG.encode()), f"data.csv.{suffix}"))) == GROUPS
    with pytest.raises(ValueError, match="cannot unpack"):
        td.read_events(file(pack(LONG.encode())[:-12], f"cut.csv.{suffix}"))


@pytest.mark.parametrize("text", [LONG, WIDE])
def test_parquet_workbooks_and_json(tmp_path, text):
    frame = pd.read_csv(io.StringIO(text))
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_json(tmp_path / "a.json", orient="records")
    assert [list(td.read_events(path)) for path in tmp_path.iterdir()] == [GROUPS] * 4


@pytest.mark.parametrize(
    ("text", "options", "groups"),
    [
        ("event,node\n1,007\n1,7\n1,NA\n", {}, [("007", "7", "NA")]),
        ("event,node\n1,10\n1,9.0\n1,1e+05\n", {}, [(9, 10, 100_000)]),
        ("event,node\n1,a\nevent,node\n2,b\n", {}, [("a",), ("b",)]),
        (
            "PT\tAU\tTI\tPY\nJ\tAl, R; Bo, K\tOne\t2012\t\nJ\tBo, K\tTwo\t2011\t\n",
            {},
            [("Bo, K",), ("Al, R", "Bo, K")],
        ),
        ("author1,author2,author3\na,b\nb,c,d\n", {}, [("a", "b"), ("b", "c", "d")]),
        ("id,tags\n1,\"['a b', 'c']\"\n2,['c']\n", {}, [("a b", "c"), ("c",)]),
        ("Id,Tags\n1,<a><b>\n2,<b>\n", {}, [("a", "b"), ("b",)]),
        ("#a,#b\n#b,#c,#d\n", {}, [("#a", "#b"), ("#b", "#c", "#d")]),
        (
            "user,date\nboot,grub,time\ndate,boot,user\n",
            {},
            [("date", "user"), ("boot", "grub", "time"), ("boot", "date", "user")],
        ),
        (
            "message id,from,to\n1,a@x.org,b@x.org\n1,A@x.org,c@x.org\n2,a@x.org,c@x.org\n",
            {},
            [("a@x.org", "b@x.org", "c@x.org"), ("a@x.org", "c@x.org")],
        ),
        ("date,time,members\n2021-01-02,10:00,a\n2021-01-02,09:00,b\n", {}, [("b",), ("a",)]),
        ("20\t1\t2\tA\tA\n20\t2\t3\tA\tB\n40\t1\t3\tA\tB\n", {}, [(1, 2), (2, 3), (1, 3)]),
        ("t,i,j\n20,1,2\n20,2,3\n40,1,3\n", {"window": 60}, [(1, 2, 3)]),
        ("1 2 9\n2 3 8\n", {"members": [1, 2], "time": 3}, [(2, 3), (1, 2)]),
        ("1 2 3\n2 3 4\n", {"format": "groups"}, [(1, 2, 3), (2, 3, 4)]),
        ("event,node\n1,Ann\n2,ANN\n3,Ann\n", {"ignore_case": True}, [("Ann",)] * 3),
        ("event,node\n1,Ann\n1,ANN\n", {"ignore_case": False}, [("ANN", "Ann")]),
        ("work,authors\n1,Ann Lee and Bo Ek\n", {"member_sep": " and "}, [("Ann Lee", "Bo Ek")]),
        ("members,date\na,01/02/2021\nb,02/01/2021\n", {"dayfirst": True}, [("b",), ("a",)]),
    ],
)
def test_shapes(file, text, options, groups):
    assert list(td.read_events(file(text), **options)) == groups


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("event,node\n", "no rows"),
        (LONG.encode("cp1252"), "encoding="),
        ("members,date\na,01/02/2021\n", "dayfirst="),
        ("members,date\na,2021-01-01\nb,\n", "in row 3 there is no time"),
        ("members,date\na,2021-01-01\nb,2021-13-45\n", "2021-13-45"),
        ("event,node,time\n1,a,1\n1,b,2\n", "several times"),
        ("event,node\n1,a\n,b\n", "its event is not known"),
        ("event,node\n1,Ann\n2,ANN\n", "ignore_case="),
        ("event,node\n1,a\n1,b\n1,c\n1,d\n1,Doe, Jo\n", "has 3 cells"),
        ('event,node\n1,"a\n2,b\n', "quote is not closed"),
        ("members,start date,end date\na,2020-01-01,2020-01-02\n", "time="),
        ("1 2 3\n2 3 4\n1 3 4\n3 1 2\n", "format="),
        ("x,y\nann,bo\nbo,cy\n", "header="),
        ("opus,writer\n1,ann\n1,bo\n2,bo\n", "event='opus', node='writer'"),
    ],
)
def test_what_cannot_be_read_names_the_file_and_the_cause(file, content, message):
    with pytest.raises(ValueError, match=f"data.csv: .*{message}"):
        td.read_events(file(content))


def test_graph_formats_with_their_traps(file):
    gml = "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] edge [ source 1 target 2 ] ]"
    assert td.read_graph(file(gml, "a.gml")).to_frame().to_numpy().tolist() == [[1, 2, 1]]
    pajek = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n\n*Arcs\n\n1 2\n2 3\n'
    assert td.read_graph(file(pajek, "a.net")).to_frame().to_numpy().tolist() == [
        ["a", "b", 1],
        ["b", "c", 1],
    ]
    named = td.read_graph(file(",b,a,c\nb,0,2,0\na,2,0,1\nc,0,1,0\n"))
    assert named.to_frame().to_numpy().tolist() == [["b", "a", 2], ["a", "c", 1]]
    assert td.read_graph(file("1 2 1600000000\n2 1 1600000001\n")).adjacency[0, 1] == 2
    assert td.read_graph(file("a b c\na d\nb d\n")).n_edges == 5
    assert td.read_graph(file("1 2 {}\n2 3 {'weight': 2}\n")).to_frame().weight.tolist() == [1, 2]
    with pytest.raises(ValueError, match="a group or an edge"):
        td.read_graph(file("1 2 3\n2 3\n"))
    with pytest.raises(ValueError, match="decimals or thousands"):
        td.read_graph(file("source;target;weight\n1;2;1,234\n"))


@pytest.mark.parametrize(
    ("keys", "codes"), [("8 9 10", [0, 1, 2]), ("8 9 9", [0, 1, 1]), ("10 9 10", [0, 1, 0])]
)
def test_keys_that_count_up(keys, codes):
    assert ids.number_with_core(pa.array(keys.split(), TEXT))[0].tolist() == codes


@pytest.mark.parametrize("n_ids", [300, 10**6])
def test_both_ways_of_numbering_ids_agree(n_ids):
    values = np.random.default_rng(0).integers(n_ids, size=350_000).astype(str).astype(object)
    column, (expected, labels) = pa.array(values, TEXT), pd.factorize(values)
    for codes, found in (ids.number_with_core(column), ids.number_with_arrow(column)):
        assert (codes.tolist(), found.to_pylist()) == (expected.tolist(), labels.tolist())

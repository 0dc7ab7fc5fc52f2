"""Other libraries' objects, in and out, and saved results."""

import json
import subprocess
import sys

import igraph
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xgi
from scipy import sparse

import triadic as td
from triadic.io import to_networkx, to_xgi

GROUPS = [(1, 2), (1, 2), (1, 2, 4)]
other_libraries_warn = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def hypernetx():
    if int(pd.__version__.partition(".")[0]) > 2:
        pytest.skip("HyperNetX needs pandas 2")
    return pytest.importorskip("hypernetx")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_tables(make):
    long = {"event": [7, 7, 8, 8, 9, 9, 9], "node": [1, 2, 2, 1, 1, 2, 4]}
    assert list(td.as_events(make(long))) == GROUPS
    assert list(td.as_events(make({"who": [[1, 2, 4], [1, 2], [2, 1]], "time": [3, 1, 2]}))) == GROUPS
    assert list(td.as_events(make({"event": [1, 1], "node": ["7", "8"]}))) == [("7", "8")]
    assert td.as_graph(make({"source": ["a"], "target": ["b"], "weight": [2.0]})).adjacency[0, 1] == 2


@other_libraries_warn
def test_hypergraphx():
    hypergraphx = pytest.importorskip("hypergraphx")
    hypergraph = hypergraphx.TemporalHypergraph(weighted=True)
    for group, time in zip(GROUPS, (5, 5, 9), strict=True):
        hypergraph.add_edge(group, time, weight=1)
    events = td.as_events(hypergraph)
    assert (list(events), events.times.tolist()) == (GROUPS, [5, 5, 9])
    assert list(td.as_events(hypergraphx.Hypergraph([(1, 2), (1, 2, 4)]))) == GROUPS[1:]


@other_libraries_warn
def test_hypernetx_whose_event_ids_collide_with_node_ids(hypernetx):
    assert list(td.as_events(hypernetx.Hypergraph(dict(enumerate(map(list, GROUPS), 1))))) == GROUPS


def test_graph_libraries_keep_their_node_order():
    graph = nx.Graph([("z", "a", {"weight": 3}), ("a", (1, 2))])
    assert td.as_graph(graph).to_frame().to_numpy().tolist() == [["z", "a", 3], ["a", (1, 2), 1]]
    assert nx.utils.edges_equal(to_networkx(graph).edges, graph.edges)
    arcs = td.as_graph(igraph.Graph.TupleList([("z", "a"), ("a", "b")], directed=True))
    assert (arcs.nodes.tolist(), arcs.directed, arcs.n_edges) == (["z", "a", "b"], True, 2)


@pytest.mark.parametrize(
    "source",
    [
        td.Graph([(1, 2), (2, 3)], weights=[2, 1]),
        nx.Graph([(1, 2, {"weight": 2}), (2, 3)]),
        td.Events([(1, 2), (1, 2), (2, 3)]),
        np.array([[0, 2, 0], [2, 0, 1], [0, 1, 0]]),
    ],
)
def test_options_work_on_every_kind_of_graph(source):
    path = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    assert td.as_graph(source).weighted
    assert (td.as_graph(source, weight=False).adjacency == path).all()
    arcs = td.as_graph(source, directed=True)
    assert (arcs.directed, arcs.n_edges, td.as_graph(arcs, directed=False).n_edges) == (True, 4, 2)


def test_a_symmetric_konect_file_has_arcs_both_ways(file):
    assert td.read_graph(file("% sym unweighted\n1 2\n2 3\n", "out.path"), directed=True).n_edges == 4


def test_times_can_be_dropped_from_events():
    events = td.as_events(td.Events(GROUPS, [5, 5, 9]), time=False)
    assert (list(events), events.times) == (GROUPS, None)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
@pytest.mark.parametrize("kind", [sparse.coo_array, sparse.coo_matrix])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_sparse_matrices_with_stored_zeros(layout, kind, index):
    rows, columns = np.array([[0, 1, 0, 0], [1, 2, 2, 3]], index)
    matrix = kind(([1, 1, 1, 0], (rows, columns)), shape=(4, 4)).asformat(layout)
    assert (td.as_graph(matrix).n_edges, td.count_triangles(matrix).total) == (3, 1)
    assert list(td.as_events(matrix)) == [(), (0,), (0, 1), ()]


def test_lists_are_edges_groups_or_a_matrix():
    for rows in ([(0, 1), (1, 2), (0, 2)], [[0, 1, 2]], [[0, 1, 1], [1, 0, 1], [1, 1, 0]]):
        assert td.as_graph(rows).adjacency.toarray().tolist() == (1 - np.eye(3)).tolist()


def edges(graph):
    return graph.to_frame().astype(object).to_numpy().tolist()


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ([("a", "b", 2.0), ("b", "c", 0.5)], {}),
        ([("a", "b", {"weight": 2}), ("b", "c", {"weight": 0.5})], {}),
        ([("a", "b", 1), ("a", "b", 1), ("b", "c", 0.5)], {}),
        (nx.to_dict_of_dicts(nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 0.5})])), {}),
        (nx.MultiGraph([("a", "b"), ("b", "a"), ("b", "c", {"weight": 0.5})]), {}),
        (nx.Graph([("a", "b", {"km": 2}), ("b", "c", {"km": 0.5})]), {"weight": "km"}),
        ([{"from": "a", "to": "b", "weight": 2}, {"from": "b", "to": "c", "weight": 0.5}], {}),
    ],
)
def test_weighted_edges_in_every_spelling(source, options):
    assert edges(td.as_graph(source, **options)) == [["a", "b", 2], ["b", "c", 0.5]]


def test_parallel_edges_are_counted():
    parallel = [(0, 1), (1, 0), (1, 2)]
    assert [edges(td.as_graph(kind(parallel))) for kind in (nx.MultiGraph, igraph.Graph)] == [
        [[0, 1, 2], [1, 2, 1]]
    ] * 2


def test_a_third_whole_number_is_a_weight_only_beside_names_or_if_said():
    assert edges(td.as_graph([("a", "b", 2)])) == [["a", "b", 2]]
    assert edges(td.as_graph([(1, 2, 5)], format="edges")) == [[1, 2, 5]]
    assert edges(td.as_graph(np.array([[1, 2, 0.5], [2, 3, 1]]))) == [[1, 2, 0.5], [2, 3, 1]]
    assert td.as_graph([(1, 2, 5)]).n_edges == 3


def test_a_dict_holds_neighbours_or_groups():
    assert edges(td.as_graph({1: [2, 3], 2: [1], 3: [1]})) == [[1, 2, 1], [1, 3, 1]]
    assert td.as_graph({"e": [1, 2, 3]}).n_edges == 3
    with pytest.raises(ValueError, match="format='adjlist' or format='groups'"):
        td.as_graph({1: [2, 3], 2: [3, 4]})
    assert td.as_graph({1: [2, 3], 2: [3, 4]}, format="adjlist").n_edges == 4
    assert td.as_graph({1: [2, 3], 2: [3, 4]}, format="groups").n_edges == 2


def test_lists_of_records_and_of_events():
    events = td.as_events([{"members": [1, 2, 4], "year": 2021}, {"members": [1, 2], "year": 2020}])
    assert (list(events), events.times.tolist()) == (GROUPS[1:], [2020, 2021])
    assert list(td.as_events([td.Events([group]) for group in GROUPS])) == GROUPS


def test_networkx_times_weights_and_modes():
    graph = nx.MultiGraph([(1, 2, {"when": 5}), (1, 2, {"when": 3}), (2, 3, {"when": 4})])
    events = td.as_events(graph, time="when")
    assert (list(events), events.times.tolist()) == ([(1, 2), (2, 3), (1, 2)], [3, 4, 5])
    for misspelt in ({"weight": "wieght"}, {"time": "wen"}):
        with pytest.raises(ValueError, match="no edge has the attribute"):
            td.as_graph(graph, **misspelt)
    women = td.as_events(davis := nx.davis_southern_women_graph())
    assert (len(women), women.nodes.tolist(), women.sizes.sum()) == (14, davis.graph["top"], 89)
    assert (len(td.as_graph(davis)), len(td.as_events(davis, event=0))) == (32, 18)
    assert list(td.as_events(igraph.Graph.Bipartite([0, 0, 1], [(0, 2), (1, 2)]))) == [(0, 1)]


@other_libraries_warn
def test_directed_multiplex_and_untimed_hypergraphx():
    hypergraphx = pytest.importorskip("hypergraphx")
    assert list(td.as_events(hypergraphx.DirectedHypergraph([((1, 2), (4,))]))) == GROUPS[2:]
    layers = hypergraphx.MultiplexHypergraph(edge_list=GROUPS, edge_layer=["a", "b", "a"])
    assert list(td.as_events(layers)) == GROUPS
    timed = hypergraphx.TemporalHypergraph(edge_list=GROUPS[1:], time_list=[9, 5])
    assert (td.as_events(timed).times.tolist(), td.as_events(timed, time=False).times) == ([5, 9], None)


@other_libraries_warn
def test_hypernetx_keeps_its_order_and_times(hypernetx):
    many = {name: [position] for position, name in enumerate("zyaqmbxc")}
    assert list(td.as_events(hypernetx.Hypergraph(many))) == [(position,) for position in range(8)]
    groups = {"z": [1, 2], "a": [2, 3]}
    events = td.as_events(hypernetx.Hypergraph(groups, edge_properties={"z": {"time": 5}, "a": {"time": 3}}))
    assert (list(events), events.times.tolist()) == ([(2, 3), (1, 2)], [3, 5])


def test_polars_lists_with_an_empty_one():
    assert list(td.as_events(pl.DataFrame({"members": [["a", "b"], [], None, ["b"]]}))) == [
        ("a", "b"),
        ("b",),
    ]


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_polars_text_in_a_long_table(kind):
    frame = pl.DataFrame({"order": ["x", "x", "y", "y"], "item": ["a", "b", None, "b"]}).cast(kind)
    assert list(td.as_events(frame)) == [("a", "b"), ("b",)]


def test_one_hot_frames_and_arrays():
    frame = pd.DataFrame({"tea": [True, False, True], "jam": [True, True, False], "rye": [False, True, True]})
    assert list(td.as_events(frame[:2])) == [("jam", "tea"), ("jam", "rye")]
    assert list(td.as_events(frame.to_numpy()[:2], format="onehot")) == [(0, 1), (1, 2)]
    people = frame[:2].set_axis(pd.Index(["ann", "bo"], name="person"))
    assert list(td.as_events(people)) == [("ann",), ("ann", "bo"), ("bo",)]


def test_a_declared_node_is_kept_and_labelled():
    events = td.Events([[0, 1], [1, 2], [2, 3]], nodes=range(5))
    assert td.SynSD(2).fit_predict(events).tolist()[4] == -1


@pytest.mark.parametrize("times", [None, [3, 3, 7.5], ["2020-01-01", "2020-01-01", "2021-06-01 12:30:00.25"]])
@other_libraries_warn
def test_events_survive_hif_and_xgi(tmp_path, times):
    events = td.Events(GROUPS, times, nodes=[1, 2, 3, 4])
    td.write(events, tmp_path / "events.hif")
    hypergraph = to_xgi(events)
    for back in map(
        td.as_events, (tmp_path / "events.hif", hypergraph, xgi.read_hif(tmp_path / "events.hif"))
    ):
        assert (back.to_frame().astype(str).equals(events.to_frame().astype(str)), len(back.nodes)) == (
            True,
            4,
        )
    hypergraph.add_edge([3, 4])
    assert hypergraph.num_edges == 4


def test_communities_reach_graphml(tmp_path, events):
    model = td.SynSD(3).fit(events)
    td.write(model.graph_, tmp_path / "a.graphml", communities=model.communities_)
    assert [
        group for _, group in nx.read_graphml(tmp_path / "a.graphml").nodes("community")
    ] == model.labels_.tolist()
    assert td.read_graph(tmp_path / "a.graphml").to_frame().equals(model.graph_.to_frame())


def test_labels_stay_text_in_every_format(tmp_path):
    labels = ["=1+1", "@x", "-5", "<script>", "#N/A"]
    for suffix in ("csv", "xlsx", "json", "parquet"):
        td.write(pd.DataFrame({"a": labels, "score": -0.5}), tmp_path / f"top.{suffix}")
    assert (tmp_path / "top.csv").read_text().split()[1:4] == ["'=1+1,-0.5", "'@x,-0.5", "-5,-0.5"]
    cells = openpyxl.load_workbook(tmp_path / "top.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(label, "s") for label in labels]
    assert [row["a"] for row in json.loads((tmp_path / "top.json").read_text())] == labels
    assert pd.read_parquet(tmp_path / "top.parquet").a.tolist() == labels


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_write_leaves_the_old_file(file, monkeypatch, failure):
    def fail(self, path, **_):
        path.write_text("half")
        raise failure

    path = file("old")
    monkeypatch.setattr(pd.DataFrame, "to_csv", fail)
    with pytest.raises(failure):
        td.write(pd.DataFrame({"a": [1]}), path)
    assert [own.read_text() for own in path.parent.iterdir()] == ["old"]


def test_reading_needs_no_network_and_imports_no_other_library(file):
    path = file('{"incidences": [{"edge": 1, "node": 2}]}', "a.hif")
    script = f"""
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.connect") and sys.exit("network"))
import triadic as td, triadic.datasets
assert len(td.read_events({str(path)!r})) == 1
td.count_triangles([[1, 2, 3]])
print(sorted({{"networkx", "igraph", "xgi", "polars", "matplotlib", "pooch", "sklearn"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "networkx", None)
    with pytest.raises(ImportError, match=r"pip install \"\.\[formats\]\""):
        to_networkx([(1, 2)])

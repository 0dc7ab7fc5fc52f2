"""Events that stay on a cluster give the results of one process."""

import os
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, WorkerPlugin

import triadic as td
from triadic.cli import main
from triadic.data.internal import find_meetings, with_ties_shuffled
from triadic.data.sets import SetList
from triadic.io import sharded as reader
from triadic.sharded import colours, dealing

pytestmark = pytest.mark.filterwarnings("ignore")
QUIET = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, processes=False, protocol="tcp://", **QUIET) as client:
        yield client


def save(frame, folder, n_files=3):
    folder.mkdir(exist_ok=True)
    for index, rows in enumerate(np.array_split(np.arange(len(frame)), n_files)):
        frame.iloc[rows].to_parquet(folder / f"{index}.parquet", index=False)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Names and days, so that cuts fall among events of one time. An event's rows lie in any files."""
    rows = (
        td.simulate.group_events(150, 2500, 5, mean_size=2.8, rng=1).to_frame().sample(frac=1, random_state=0)
    )
    days = pd.Timestamp("2024-01-01", tz="Europe/Oslo") + pd.to_timedelta(rows.time // 30, "D")
    return save(rows.assign(node="n" + rows.node.astype(str), time=days), tmp_path_factory.mktemp("events"))


@pytest.fixture(scope="module")
def local(folder):
    return td.read_events(folder)


@pytest.fixture(scope="module")
def sharded(folder, client):
    return td.read_events(folder, client=client)


def assert_same_top(found, expected):
    assert len(expected)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-3)


def assert_same_events(found, expected):
    assert isinstance(found, td.ShardedEvents)
    assert found.summary().equals(expected.summary())
    assert found.notes[1:] == expected.notes[1:]
    pd.testing.assert_frame_equal(found.compute().to_frame(), expected.to_frame())


def test_the_events_are_those_of_one_process(sharded, local):
    assert_same_events(sharded, local)
    assert "2,500 events of 150 nodes" in repr(sharded)
    assert (sharded.times[0], sharded.times[-1]) == (local.times[0], local.times[-1])
    assert sharded.head(30).to_frame().equals(local.to_frame().query("event < 30"))


def test_no_shard_and_no_piece_holds_everything(folder, local, client, monkeypatch):
    monkeypatch.setattr(dealing, "MEMBERS_PER_SHARD", 2000)
    monkeypatch.setattr(colours, "PAIRS_PER_PIECE", 1200)
    events = td.read_events(folder, client=client)
    assert max(len(held.stamps) for held in client.gather(events.shards.held)) < 0.4 * len(events)
    colouring = events.colouring()
    pieces = [
        colours.project_piece(client.gather(blocks), palette, 2**62)[0]
        for palette, blocks in colouring.pieces()
    ]
    assert max(piece.n_edges for piece in pieces) < 0.4 * colouring.n_pairs
    assert colouring.n_pairs == local.to_graph().n_edges
    assert td.count_triangles(events) == td.count_triangles(local)


@pytest.mark.parametrize("seed", range(4))
def test_counts_with_large_groups_and_few_nodes(client, seed):
    rng = np.random.default_rng(seed)
    n_nodes = [2, 5, 40, 120][seed]
    groups = [
        rng.choice(n_nodes, min(size, n_nodes), replace=False).tolist()
        for size in rng.choice([1, 2, 2, 3, 5, 50], 25)
    ]
    frame = dd.from_pandas(td.Events(groups).to_frame(), npartitions=3)
    assert td.count_triangles(frame) == td.count_triangles(groups)


def test_cuts_among_events_of_one_time_are_the_local_ones(sharded, local):
    sets = SetList.of_rows(td.triangles(local, "closed").indices.view(np.uint32)[::20]).arrays
    shuffled = with_ties_shuffled(local)
    for start, end, alone in [(0, 2500, False), (1001, 1777, False), (600, 2499, True)]:
        found, expected = (find_meetings(own, sets, start, end, alone) for own in (sharded, shuffled))
        met = expected[:, 0] > 0
        assert met.any()
        assert np.array_equal(found[:, 0], expected[:, 0])
        assert np.array_equal(*(np.unique(own[met, 1], return_inverse=True)[1] for own in (found, expected)))
        assert sharded.times[found[met, 2]].equals(local.times[expected[met, 2]])


@pytest.mark.parametrize(
    "model",
    [
        td.ClosureRanker(),
        td.ClosureRanker(candidates="wedges", horizon="20d"),
        td.Forecaster(2, horizon="20d"),
        td.Forecaster(3, repeats=True, horizon=1),
        td.Forecaster(None, repeats=True, horizon=2),
    ],
    ids=repr,
)
def test_fits_and_rankings(sharded, local, model):
    found, expected = pickle.loads(pickle.dumps(model)).fit(sharded), model.fit(local)
    top = expected.top(100)
    assert_same_top(found.top(100), top)
    assert (found.evidence_, found.until_, found.describe()) == (
        expected.evidence_,
        expected.until_,
        expected.describe(),
    )
    assert np.allclose(found.decision_function(top), top.score, rtol=1e-3)
    teams = {node: int(node[1:]) % 3 for node in local.nodes}
    for restriction in [
        {"containing": "n7", "across": teams},
        {"containing": ["n7", "n8"], "among": local.nodes[::2]},
    ]:
        pd.testing.assert_frame_equal(found.top(5, **restriction), expected.top(5, **restriction), rtol=1e-3)
    with pytest.raises(ValueError, match="on a Dask cluster"):
        found.explain(top.members[0] if "members" in top else top.iloc[0, : model.size])


def test_data_without_structure_ranks_as_it_does_locally(client):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(200, size=(1500, 2)), columns=["author 1", "author 2"])
    found, expected = (td.ClosureRanker().fit(own).top() for own in (dd.from_pandas(frame, 2), frame))
    assert_same_top(found, expected)
    assert found.score.max() < 0.02


LAYOUTS = {
    "lists": (
        {
            "authors": [["a", "b"], ["c"], [], ["b", "c", "d"], ["e"], ["e"], ["f"], None, []],
            "year": range(9),
        },
        {},
    ),
    "text": (
        {"tags": ["a;b", "c", "b;c;d", "a;d", "d", "e"], "date": ["2020-01-02"] * 3 + ["2019-05-06"] * 3},
        {},
    ),
    "no times": ({"basket": [9, 9, 3, 3, 9, 1, 1, 5], "item": [*"abbcdacb"]}, {}),
    "undated": (
        {"event": [1, 1, 2, 2, 3, 3, 4], "node": [*"abbcacd"], "time": [5.5, None, 4, 4, None, None, None]},
        {"undated": "skip"},
    ),
    "unkeyed": (
        {"event": [1, 1, None, None, None, 2, 2], "node": [*"abbcacd"], "time": [1.5] * 7},
        {"unkeyed": "skip"},
    ),
    "large": ({"event": [1, 1, 1, 2, 2, 3, 3, 3], "node": [*"abcadbce"], "time": [0] * 8}, {"max_size": 2}),
    "blank ids": (
        {"from": [1, 2, 3, 1], "to": [2, 3, None, 4], "cc": [3, None, None, None], "time": range(4)},
        {},
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts_are_read_as_one_process_reads_them(client, tmp_path, name):
    columns, options = LAYOUTS[name]
    folder = save(pd.DataFrame(columns), tmp_path, 4)
    assert_same_events(td.read_events(folder, client=client, **options), td.read_events(folder, **options))


def test_one_file_is_read_in_parts(client, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "ROWS_TO_READ", 40)
    path = tmp_path / "events.parquet"
    td.simulate.group_events(20, 60, rng=0).to_frame().sample(frac=1, random_state=0).to_parquet(
        path, row_group_size=25
    )
    events = td.read_events(path, client=client)
    assert_same_events(events, td.read_events(path))
    assert len(events.shards.times.spans) > 1


def test_a_column_in_the_names_of_folders_and_a_dask_frame(client, tmp_path):
    frame = td.simulate.group_events(20, 60, rng=0).to_frame()
    frame = frame.assign(year=2000 + frame.pop("time") // 20)
    frame.to_parquet(tmp_path, partition_cols=["year"])
    assert_same_events(td.read_events(tmp_path, client=client), td.as_events(frame))
    for read in (td.as_events, td.read_events):
        assert_same_events(
            read(dd.from_pandas(frame.set_index("event"), 3), max_size=3), td.as_events(frame, max_size=3)
        )


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (
            {"event": [1, 2, 2, 1], "node": [*"abcd"], "time": [1, 2, 2, 3]},
            {},
            "several times, such as in row 2 of part 2",
        ),
        ({"paper": range(4), "author": [*"abcd"]}, {}, "no event has two members"),
        ({"t": range(3), "i": [*"abc"], "j": [*"bca"]}, {"format": "contacts"}, "rows must be events"),
        ({"event": [1, 1], "node": [*"ab"], "time": 0}, {"window": 5}, "window does not work"),
        ({"event": [1, 1], "node": [*"ab"], "time": 0}, {"max_size": 1}, "no events"),
        ({"event": 1, "node": range(7001)}, {}, "7,001 members.*max_size=25"),
    ],
)
def test_bad_input(client, tmp_path, columns, options, message):
    with pytest.raises(ValueError, match=message):
        td.read_events(save(pd.DataFrame(columns), tmp_path, 2), client=client, **options)


def test_what_the_workers_cannot_read(client, file, folder):
    with pytest.raises(ValueError, match="only Parquet"):
        td.read_events(file("a,b\n"), client=client)
    with pytest.raises(FileNotFoundError):
        td.read_events(folder / "absent", client=client)
    with pytest.raises(TypeError, match="must be a dask"):
        td.read_events(folder, client="127.0.0.1:8786")


OTHER_CALLS = {
    "triangles": td.triangles,
    "backtest": td.backtest,
    "backtest of all sets": lambda events: td.backtest(events, candidates="all"),
    "backtest_completion": td.backtest_completion,
    "Completer": td.Completer().fit,
    "Heuristic": td.Heuristic("jaccard").fit,
    "VolterraClosure": td.VolterraClosure().fit,
    "SynSD": td.SynSD(2).fit,
    "track": lambda events: td.track(events, "30d"),
    "as_graph": td.as_graph,
    "report": lambda events: td.report.save(events, "report.html"),
}


@pytest.mark.parametrize("name", OTHER_CALLS)
def test_other_calls_refuse_at_once(sharded, name, tmp_path, monkeypatch):
    def must_not_be_read(part):
        raise AssertionError

    monkeypatch.chdir(tmp_path)
    frame = dd.from_pandas(pd.DataFrame({"event": [1], "node": [1]}))
    for events in (sharded, frame.map_partitions(must_not_be_read, meta=frame)):
        with pytest.raises(ValueError, match="on a Dask cluster"):
            OTHER_CALLS[name](events)
    assert not os.listdir()


def test_other_methods_refuse(sharded, local, tmp_path):
    methods = [
        sharded.split,
        sharded.to_frame,
        sharded.to_graph,
        lambda: sharded.filter(max_size=2),
        lambda: sharded.sizes,
    ]
    for method in [
        *methods,
        lambda: list(sharded),
        lambda: local + sharded,
        lambda: pickle.dumps(sharded),
        lambda: td.write(sharded, tmp_path / "a.csv"),
    ]:
        with pytest.raises(ValueError, match="on a Dask cluster"):
            method()
    with pytest.raises(ValueError, match="only triples"):
        td.ClosureRanker(size=4).fit(sharded)


def test_the_command(client, folder, local, tmp_path, capsys):
    cluster = ["--scheduler", client.scheduler.address]
    outputs = []
    for flags in ([], cluster):
        assert main(["info", str(folder), *flags]) == 0
        outputs.append(capsys.readouterr().out.partition("first events")[0])
    assert outputs[0] == outputs[1]
    assert (
        main(
            [
                "predict",
                str(folder),
                *cluster,
                "--size",
                "2",
                "--horizon",
                "60d",
                "-o",
                str(tmp_path / "top.parquet"),
            ]
        )
        == 0
    )
    assert_same_top(
        pd.read_parquet(tmp_path / "top.parquet"), td.Forecaster(2, horizon="60d").fit(local).top()
    )
    assert main(["predict", str(folder), *cluster, "--method", "jaccard"]) != 0
    assert "only the forecaster and the ranker" in capsys.readouterr().err


def test_a_worker_that_dies_in_mid_run_changes_nothing(folder, local, tmp_path):
    class DieOnceAtEach(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            for step in ("_hold", "_meetings"):
                if finish == "memory" and str(key).startswith(step) and not (tmp_path / step).exists():
                    (tmp_path / step).touch()
                    os._exit(1)

    with Client(n_workers=2, set_as_default=False, **QUIET) as client:
        client.register_plugin(DieOnceAtEach())
        events = td.read_events(folder, client=client)
        assert_same_top(
            td.ClosureRanker(horizon=1).fit(events).top(100), td.ClosureRanker(horizon=1).fit(local).top(100)
        )
        assert td.count_triangles(events) == td.count_triangles(local)
    assert sorted(os.listdir(tmp_path)) == ["_hold", "_meetings"]
    with pytest.raises(ValueError, match="is closed"):
        td.count_triangles(events)

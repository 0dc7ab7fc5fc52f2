"""Every public call and command: on a few hundred events, on five shapes of data, and at ten times
the size. Linux only. Arguments select parts (small, commands, threads, growth) and calls.
"""

import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import networkx
import pandas as pd

import triadic as td
from benches.common import fresh, in_child, show, timed, to_igraph
from benches.peers.communities import scikit_learn
from triadic.simulate import group_events

#: Ten times the scale makes ten times the rows, edges and triangles.
SHAPES = {
    "dense cores": lambda scale: group_events(
        300 * scale, 20_000 * scale, scale, mean_size=3, mixing=0, rng=0
    ),
    "hubs": lambda scale: group_events(5000 * scale, 20_000 * scale, scale, inequality=2, mixing=0, rng=0),
    "sparse and wide": lambda scale: group_events(30_000 * scale, 30_000 * scale, 10, mean_size=2.3, rng=0),
    "large groups": lambda scale: group_events(
        1500 * scale, 500 * scale, scale, mean_size=10, mixing=0, rng=0
    ),
    "many repeats": lambda scale: group_events(100 * scale, 100_000 * scale, 5 * scale, mixing=0, rng=0),
}
CALLS = {
    "read_events": "td.read_events(path)",
    "write": "td.write(data, path + '.parquet')",
    "split": "data.split(0.8)",
    "count_triangles": "td.count_triangles(data, n_jobs=jobs)",
    "triangles": "td.triangles(data, n_jobs=jobs)",
    "adamic_adar": "td.Heuristic('adamic_adar', n_jobs=jobs).fit(data).top(100)",
    "ClosureRanker": "td.ClosureRanker(n_jobs=jobs).fit(data).top(100)",
    "VolterraClosure": "td.VolterraClosure(n_jobs=jobs).fit(data).top(100)",
    "backtest": "td.backtest(data, 'geometric_mean', n_jobs=jobs)",
    "slice_sums": "td.slice_sums(data, data.nodes % 10, n_jobs=jobs)",
    "SynSD": "td.SynSD(10, n_jobs=jobs).fit(data)",
    "RegularizedSpectral": "td.RegularizedSpectral(10, n_jobs=jobs).fit(data)",
}
SETUP = """
import pickle, warnings; warnings.simplefilter("ignore")
path, jobs = {path!r}, {jobs}
data = pickle.loads(pathlib.Path(path + ".pickle").read_bytes())
"""


def small() -> None:
    club, events = networkx.karate_club_graph(), group_events(40, 300, rng=0)
    graph = td.as_graph(club, weight=False)
    other = to_igraph(graph.adjacency)
    signals = td.simulate.volterra_signals(rng=0)
    calls = {
        "count_triangles, karate": (
            partial(td.count_triangles, graph),
            {"igraph": other.transitivity_undirected, "networkx": partial(networkx.triangles, club)},
        ),
        "triangles, karate": (
            partial(td.triangles, graph),
            {"igraph": other.list_triangles, "networkx": lambda: list(networkx.all_triangles(club))},
        ),
        "SynSD, karate": (
            partial(td.SynSD(2).fit, graph),
            {"scikit-learn": partial(scikit_learn, graph.adjacency, 2)},
        ),
        "SynSD('auto'), karate": (partial(td.SynSD().fit, graph), {}),
        "ClosureRanker, 300 events": (lambda: td.ClosureRanker().fit(fresh(events)).top(), {}),
        "VolterraClosure, 300 events": (lambda: td.VolterraClosure().fit(fresh(events)).top(), {}),
        "backtest, all methods, 300 events": (lambda: td.backtest(fresh(events)), {}),
        "GraphVolterra, 20 nodes": (partial(td.GraphVolterra().fit, signals.X, signals.exog), {}),
    }
    rows = [
        {"call": name, "ms": 1000 * timed(call, repeats=50)[0]}
        | {
            "peers": ", ".join(
                f"{peer} {1000 * timed(own, repeats=50)[0]:.3g}" for peer, own in peers.items()
            )
        }
        for name, (call, peers) in calls.items()
    ]
    show("Small inputs", rows)


def prepare(events: td.Events, path: Path) -> str:
    td.write(events, path)
    Path(f"{path}.pickle").write_bytes(pickle.dumps(events))
    return str(path)


def commands(folder: Path) -> None:
    sizes = {
        "300 events": group_events(40, 300, rng=0),
        "500,000 events": group_events(3000, 500_000, 20, rng=0),
    }
    table: dict[str, dict[str, str]] = {}
    for size, events in sizes.items():
        path = prepare(events, folder / "events.csv")
        for command in ("info", "predict", "backtest", "cluster", "report"):
            arguments = [
                sys.executable,
                "-m",
                "triadic",
                command,
                path,
                "-o",
                f"{path}.{'html' if command == 'report' else 'json'}",
            ]
            seconds = timed(partial(subprocess.run, arguments, capture_output=True, check=True), repeats=2)[0]
            table.setdefault(size, {})[command] = f"{seconds:.1f}"
    show("Commands, in seconds with start-up", pd.DataFrame(table).rename_axis("command"))


def growth(folder: Path, names: list[str]) -> None:
    cells: dict[str, dict[str, str]] = {}
    for shape, make in SHAPES.items():
        paths = [prepare(make(scale), folder / f"{scale}.csv") for scale in (2, 20)]
        for name in names:
            (before, _, little), (after, _, more) = (
                in_child(SETUP.format(path=path, jobs=None), CALLS[name], 3) for path in paths
            )
            cells.setdefault(shape, {})[name] = (
                f"{after:.2f} s, {1000 * more:.0f} MB ({after / before:.0f}×, "
                f"{more / max(little, 1e-3):.0f}×)"
            )
    show(
        "Time and added memory, and their growth from a tenth of the size",
        pd.DataFrame(cells).rename_axis("call"),
    )


def threads(folder: Path) -> None:
    path, rows = prepare(group_events(4000, 1_000_000, 10, mean_size=3, rng=0), folder / "events.csv"), []
    calls = {
        name: CALLS[name] for name in ("count_triangles", "adamic_adar", "ClosureRanker", "backtest", "SynSD")
    }
    calls["VolterraClosure, 30,000 events"] = CALLS["VolterraClosure"].replace(
        "fit(data)", "fit(data.split(0.03)[0])"
    )
    for name, call in calls.items():
        one, two = (in_child(SETUP.format(path=path, jobs=jobs), call, 3)[0] for jobs in (1, 2))
        rows.append({"call": name, "one thread": one, "two": two, "ratio": one / two})
    show("Threads, on a million events (seconds)", rows)


def main(words: list[str]) -> None:
    names = [name for name in CALLS if name in words] or list(CALLS)
    with tempfile.TemporaryDirectory() as folder:
        parts = {"small": small} | {own.__name__: partial(own, Path(folder)) for own in (commands, threads)}
        for name, part in (parts | {"growth": partial(growth, Path(folder), names)}).items():
            if not words or name in words:
                part()


if __name__ == "__main__":
    main(sys.argv[1:])

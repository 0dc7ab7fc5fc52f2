"""The largest jobs: congress-bills, 300 million open triangles, and a million nodes. Linux only."""

import pickle
import tempfile
from pathlib import Path

import triadic as td
from benches.common import data_path, in_child, show
from triadic.data.internal import project


def measure(title: str, setup: str, calls: list[str]) -> None:
    rows = [
        dict(zip(("call", "seconds", "peak GB"), (f"`{call}`", *in_child(setup, call)), strict=False))
        for call in calls
    ]
    show(title, rows)


def saved(data: td.Events | td.Graph, folder: str) -> str:
    Path(folder, "data").write_bytes(pickle.dumps(data))
    return f"import pickle; data = pickle.loads(pathlib.Path({folder!r}, 'data').read_bytes())"


def main() -> None:
    setup = f"from triadic.cli import main; path = {str(data_path('events', 'congress-bills'))!r}"
    measure("congress-bills", setup, ["main(['predict', path])", "main(['backtest', path])"])
    with tempfile.TemporaryDirectory() as folder:
        events = td.simulate.group_events(50_000, 12_000_000, 100, mean_size=2.6, mixing=0.01, rng=0)
        title = f"{events}, {project(events).n_edges:,} pairs, {td.count_triangles(events)}"
        setup = saved(events, folder)
        del events
        calls = [
            "td.count_triangles(data)",
            "td.backtest(data, 'geometric_mean')",
            "td.ClosureRanker().fit(data).top(100)",
        ]
        measure(title, setup, [*calls, "td.VolterraClosure().fit(data).top(100)"])
        graph = td.simulate.group_events(10**6, 4_600_000, 10, mixing=0.2, inequality=0.5, rng=0).to_graph()
        measure(
            repr(graph),
            saved(graph, folder),
            ["td.SynSD(10).fit(data)", "td.RegularizedSpectral(10).fit(data)"],
        )


if __name__ == "__main__":
    main()

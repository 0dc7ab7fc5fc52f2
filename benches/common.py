"""What the benchmark scripts share. Run them from the top folder: `python -m benches.peers.triangles`."""

import copy
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import triadic as td
from triadic.data.internal import members_of, times_of

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("TRIADIC_DATA", ROOT.parent / "shared" / "data"))
WITH_BASELINES = [
    "email-Enron",
    "contact-primary-school",
    "email-Eu",
    "NDC-classes",
    "tags-ask-ubuntu",
    "threads-ask-ubuntu",
]
#: Every log with times, and its domain.
DOMAINS = {
    "email-Enron": "email",
    "email-Eu": "email",
    "contact-primary-school": "contacts",
    "contact-sfhh": "contacts",
    "NDC-classes": "drugs",
    "tags-ask-ubuntu": "tags",
    "tags-film-genres": "tags",
    "threads-ask-ubuntu": "threads",
    "coauth-networks": "teams",
    "cast-netflix": "teams",
    "basket-bakery": "baskets",
    "basket-online-retail": "baskets",
    "commits-igraph": "commits",
    "commits-flask": "commits",
    "scenes-game-of-thrones": "scenes",
}
#: The protocols leave out events with more members than this.
MAX_SIZE = 25


def data_path(*parts: str) -> Path:
    if not DATA.is_dir():
        print("skipped: the real data is absent; set TRIADIC_DATA to its folder")
        sys.exit()
    return DATA.joinpath(*parts)


@cache
def load(name: str, max_size: int | None = None) -> td.Events:
    if (folder := data_path("events", name)).is_dir():
        return td.read_events(folder, max_size=max_size)
    return td.read_events(data_path("logs", f"{name}.csv.gz"), ignore_case=False, max_size=max_size)


def log_names() -> list[str]:
    """Every log, also those without times."""
    return sorted({*DOMAINS, "congress-bills"})


def enlarged(events: td.Events, copies: int) -> td.Events:
    """Return copies of the events that run side by side, and share only the busiest 1% of the nodes."""
    members, n = members_of(events).astype(np.int64), len(events.nodes)
    is_own = np.ones(n, bool)
    is_own[np.argsort(np.bincount(members, minlength=n))[-(n // 100 + 1) :]] = False
    nodes = np.concatenate([members + n * copy * is_own[members] for copy in range(copies)])
    rows = np.repeat(np.arange(copies * len(events)), np.tile(events.sizes, copies))
    times = times_of(events)[rows % len(events)]
    return td.as_events(pd.DataFrame({"event": rows, "node": nodes, "time": times}))


def fresh(data: Any) -> Any:
    """Events and graphs keep their projection; a copy has none, so that a timing includes it."""
    return copy.copy(data)


def labelled_graph(name: str, whole: bool = False) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return the labelled nodes' graph, their labels, and which lie in its largest component."""
    nodes = pd.read_csv(data_path("graphs", name, "nodes.tsv"), sep="\t").dropna(subset="label")
    edges = pd.read_csv(data_path("graphs", name, "edges.tsv"), sep="\t")
    adjacency = td.Graph(edges[edges.isin(set(nodes.node)).all(axis=1)].to_numpy(), nodes.node).adjacency
    component, labels = connected_components(adjacency)[1], pd.factorize(nodes.label)[0]
    main = component == np.bincount(component).argmax()
    return (adjacency, labels, main) if whole else (adjacency[main][:, main], labels[main], main[main])


def graph_names() -> list[str]:
    return pd.read_csv(data_path("graphs", "expected.tsv"), sep="\t").graph.tolist()


def to_igraph(adjacency: sparse.csr_array) -> Any:
    import igraph

    return igraph.Graph(adjacency.shape[0], np.column_stack(sparse.triu(adjacency).nonzero()))


def timed(
    call: Callable[..., Any], make: Callable[[], Any] | None = None, repeats: int = 5
) -> tuple[float, Any]:
    """Return the best time, and the result. Runs stop after three seconds; `make` is not timed."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 3:
        arguments = [] if make is None else [make()]
        result = None
        start = time.perf_counter()
        result = call(*arguments)
        times.append(time.perf_counter() - start)
    return min(times), result


def in_child(setup: str, call: str, repeats: int = 1) -> tuple[float, float, float]:
    """Run a call in a new process. Return its best time, and its first run's peak and added GB."""
    script = f"""
import json, pathlib, re, time, numpy as np, triadic as td
import triadic.closure, triadic.community, triadic.signals
def gigabytes(key):
    return int(re.search(key + r":\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]) / 1e6
runs = []
for _ in range({repeats}):
    exec({setup!r})
    pathlib.Path("/proc/self/clear_refs").write_text("5")
    before, start = gigabytes("VmRSS"), time.perf_counter()
    exec({call!r})
    runs.append([time.perf_counter() - start, gigabytes("VmHWM"), gigabytes("VmHWM") - before])
print(json.dumps([min(runs)[0], *runs[0][1:]]))
"""
    output = subprocess.run(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True, check=True, cwd=ROOT
    ).stdout
    return tuple(json.loads(output.splitlines()[-1]))


def geometric_mean(values: Any) -> float:
    return float(np.exp(np.log(np.asarray(values, dtype=float)).mean()))


def show(title: str, table: pd.DataFrame | list[dict[str, Any]]) -> None:
    """Print a table as Markdown."""
    table = pd.DataFrame(table) if isinstance(table, list) else table.reset_index()

    def text(value: Any) -> str:
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    rows = [list(table), ["---"] * table.shape[1], *table.astype(object).to_numpy().tolist()]
    print(f"\n{title}\n", *(f"| {' | '.join(map(text, row))} |" for row in rows), sep="\n", flush=True)


def save_figure(figure: Any, name: str) -> None:
    (ROOT / "build").mkdir(exist_ok=True)
    figure.savefig(ROOT / "build" / f"{name}.png", dpi=90)
    print(f"\nWrote build/{name}.png")

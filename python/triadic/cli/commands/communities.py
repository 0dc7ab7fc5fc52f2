"""`cluster` and `track`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

import triadic as td

from ..._extras import require
from ...community.inputs import events_or_graph
from ...community.motifs import UNDIRECTED
from ...io import read
from ...io.writer import replacing
from ..terminal import say
from .output import check_destination, save, show
from .reading import attributes_of, read_input

#: The most rows of changes, and of moves, that are shown.
MAX_ROWS = 30
_PICTURES = (".png", ".svg", ".pdf")


def cluster(arguments: Namespace) -> None:
    model, data = _clusterer(arguments), _read_for_clustering(arguments)
    attributes = attributes_of(arguments, data)
    model.fit(data)
    say(" ".join(model.describe()) + "\n")
    if arguments.clusters == "auto":
        say("The evidence for each number that was tried, in nats:\n")
        say(model.evidence_.reset_index().to_string(index=False, float_format="{:.1f}".format) + "\n")
    _show_summary(model.summary(attributes))
    if attributes is not None:
        scores = ", ".join(f"{name} {score:.2f}" for name, score in model.agreement(attributes).items())
        say(f"\nAdjusted mutual information with the communities (0 is chance, 1 the same): {scores}")
    if model.n_clusters_ > 1:
        _show_rows(
            "Nodes that join communities",
            model.bridges(arguments.bridges)
            .round({"share": 2, "activity": 0, "score": 2})
            .astype({"activity": int}),
        )
    if str(arguments.output).lower().endswith(".graphml"):
        save(model.graph_, arguments, communities=model.communities_)
    else:
        save(model, arguments)


def _clusterer(arguments: Namespace) -> Any:
    options = {
        "undirected": "mutual" if arguments.mutual else "either",
        "random_state": arguments.seed,
        "n_jobs": arguments.jobs,
    }
    if arguments.method in {"default", "paper"}:
        return td.SynSD(
            arguments.clusters,
            motif=arguments.motif,
            period=arguments.period,
            method=arguments.method,
            **options,
        )
    if arguments.clusters == "auto" or arguments.motif != "triangle" or arguments.period is not None:
        raise ValueError(f"--method {arguments.method} needs -k, and takes no --motif or --period")
    make = {"nsc": td.RegularizedSpectral, "hoc": td.HigherOrderSpectral}[arguments.method]
    return make(arguments.clusters, **options)


def _show_summary(table: pd.DataFrame) -> None:
    # pandas warns if it is asked to round dates.
    show(table.round(dict.fromkeys(table.select_dtypes("float"), 2)).reset_index())


def _read_for_clustering(arguments: Namespace) -> Any:
    if arguments.period is not None:
        return read_input(td.read_events, arguments)
    if arguments.mutual or arguments.motif in UNDIRECTED:
        return read_input(td.read_graph, arguments, directed=True)
    if "directed" in arguments or "weight" in arguments:
        return read_input(td.read_graph, arguments)

    def reader(path: Any, **options: Any) -> Any:
        return events_or_graph(lambda: read(path, **options), lambda: td.read_graph(path, **options))

    return read_input(reader, arguments)


def track(arguments: Namespace) -> None:
    figure = None if arguments.plot is None else _figure_for(Path(arguments.plot).expanduser())
    events = read_input(td.read_events, arguments)
    attributes = attributes_of(arguments, events)
    result = td.track(
        events,
        arguments.period,
        n_clusters=arguments.clusters,
        random_state=arguments.seed,
        n_jobs=arguments.jobs,
    )
    say(" ".join(result.describe()) + "\n")
    _show_summary(result.summary(attributes))
    _show_rows("Changes", result.changes, MAX_ROWS)
    _show_rows("Moves", result.moves, MAX_ROWS)
    save(result, arguments)
    if figure is not None:
        td.plot.flows(result, ax=figure.subplots())
        with replacing(arguments.plot) as temporary:
            figure.savefig(temporary, dpi=150)
        say(f"Wrote {arguments.plot}", sys.stderr)


def _figure_for(path: Path) -> Any:
    check_destination(path, _PICTURES, "picture")
    return require("matplotlib.figure", "plot", "a picture").Figure((8, 4.8), layout="constrained")


def _show_rows(title: str, table: pd.DataFrame, most: int | None = None) -> None:
    """Tuples of communities are shown as lists."""
    if table.empty:
        say(f"\n{title}: none beyond chance.")
        return
    shown = table.iloc[:most].copy()
    for name in {"communities", "before", "after"} & {*shown.select_dtypes(exclude="number")}:
        shown[name] = [", ".join(map(str, numbers)) for numbers in shown[name]]
    say(f"\n{title}{f' (the first {len(shown)} of {len(table):,})' * (len(shown) < len(table))}:\n")
    show(shown)

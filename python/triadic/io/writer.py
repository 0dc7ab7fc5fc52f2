"""Saves results. A write that fails or is interrupted leaves the old file whole."""

import os
import secrets
import shutil
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._extras import require
from ..data import Events, Graph
from ..data.internal import adjacency_of, events_from_codes, members_of, nodes_of
from ..data.labels import Labels
from .export import to_networkx
from .formats.hypergraphs import encode_hif
from .formats.saving import TABLE_WRITERS
from .infer.exports import LABEL_TYPE
from .reader import PathLike, naming, read_events, read_graph

_LABEL_TYPES = {"string": "text", "integer": "integer", "empty": "text"}


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary file beside `path`, which takes its place once it is complete."""
    target = Path(path).expanduser().resolve()
    temporary = target.with_name(f".{secrets.token_hex(8)}{target.suffix.lower()}")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        temporary.unlink(missing_ok=True)


def write(data: Any, path: PathLike, *, communities: Iterable[Iterable[Hashable]] | None = None) -> None:
    """Save to the format of the path's extension.

    Tables, and anything with `to_frame`, go to .csv, .tsv, .parquet, .json, .jsonl or .xlsx.
    `Events` go to HIF as .hif or .json. Graphs go to .graphml, with their `communities` if given.

    Events and graphs come back the same from `read_events` and `read_graph`. That is checked before the
    file takes its place, and a format that cannot hold the data is refused.
    """
    suffix = Path(path).suffix.lower()
    formats = [*TABLE_WRITERS, *[".hif"] * isinstance(data, Events), *[".graphml"] * isinstance(data, Graph)]
    if not isinstance(data, Events | Graph | pd.DataFrame) and not hasattr(type(data), "to_frame"):
        raise TypeError(f"cannot write {type(data).__name__} as a table")
    with naming(path):
        if suffix not in formats:
            raise ValueError(
                f"cannot write {type(data).__name__} as {suffix!r}; use one of {', '.join(formats)}"
            )
        with replacing(path) as temporary:
            if isinstance(data, Events | Graph):
                _write_exactly(data, temporary, communities)
            else:
                frame = data if isinstance(data, pd.DataFrame) else data.to_frame()
                TABLE_WRITERS[suffix](frame.reset_index() if any(frame.index.names) else frame, temporary)


def _write_exactly(data: Events | Graph, path: Path, communities: Any) -> None:
    """Write the plain form if that comes back the same, and else the one that marks labels as exact."""
    is_hif = isinstance(data, Events) and path.suffix in {".hif", ".json"}
    label_type = _label_type(data.nodes, path.suffix, is_hif)
    for mark in [None] if is_hif else [None, label_type][_needs_mark(data) :]:
        if isinstance(data, Events) and is_hif:
            path.write_bytes(encode_hif(data))
        elif path.suffix == ".graphml":
            graph = to_networkx(data, communities)
            graph.graph |= {LABEL_TYPE: mark} if mark else {}
            require("networkx", "formats", "writing GraphML").write_graphml(graph, path)
        else:
            frame = _event_table(data) if isinstance(data, Events) else _edge_table(data)
            TABLE_WRITERS[path.suffix](frame.assign(**{LABEL_TYPE: mark}) if mark else frame, path)
        if (lost := _lost_in(path, data)) is None:
            return
    raise ValueError(
        f"{path.suffix} cannot hold {lost}; try {'.hif' if isinstance(data, Events) else '.parquet'}"
    )


def _label_type(labels: Labels, suffix: str, is_hif: bool) -> str | None:
    if (kind := _LABEL_TYPES.get(pd.api.types.infer_dtype(labels))) and (
        kind == "text" or labels.dtype.kind == "i"
    ):
        return kind
    odd = [label for label in labels.tolist() if type(label) not in {str, int}]
    if odd or not is_hif:
        what = (
            f"a label such as {odd[0]!r}" if odd else "labels that mix text and integers, or exceed 64 bits"
        )
        raise ValueError(f"{suffix} cannot hold {what}; give the nodes text or integer labels")
    return None


def _needs_mark(data: Events | Graph) -> bool:
    """A plain table has no place for an empty event, or for a node that is in no event."""
    return isinstance(data, Events) and bool(not data.sizes.all() or len(_absent(data, members_of(data))))


def _absent(data: Events | Graph, codes: Any) -> Labels:
    return data.nodes[np.bincount(codes, minlength=len(data.nodes)) == 0]


def _with_rows(frame: pd.DataFrame, **rows: Any) -> pd.DataFrame:
    """Append rows that fill only some columns. Integers stay integers beside the blanks."""
    more = pd.DataFrame(rows)
    if more.empty:
        return frame
    parts = [
        own.astype({name: "Int64" for name in own if own[name].dtype.kind == "i"}) for own in (frame, more)
    ]
    return pd.DataFrame({name: _extended(parts[0][name], parts[1].get(name), len(more)) for name in frame})


def _extended(column: "pd.Series[Any]", more: "pd.Series[Any] | None", count: int) -> "pd.Series[Any]":
    if more is None:
        return column.reindex(range(len(column) + count))
    return pd.concat([column, more], ignore_index=True) if len(column) else more


def _event_table(events: Events) -> pd.DataFrame:
    empty = np.flatnonzero(events.sizes == 0)
    times = {} if events.times is None else {"time": events.times[empty]}
    frame = _with_rows(events.to_frame(), event=empty, **times).sort_values(
        "event", kind="stable", ignore_index=True
    )
    return _with_rows(frame, node=_absent(events, members_of(events)))


def _edge_table(graph: Graph) -> pd.DataFrame:
    """Gephi's `type` says that edges are directed. A node without an edge has a row without a target."""
    frame = _with_rows(
        graph.to_frame(), source=_absent(graph, np.concatenate(adjacency_of(graph).tocoo().coords))
    )
    return frame.assign(type="Directed") if graph.directed else frame


def _lost_in(path: Path, data: Events | Graph) -> str | None:
    """Read a file back, and say what differs from the data, if anything. The nodes' order may."""
    try:
        back: Any = read_events(path) if isinstance(data, Events) else read_graph(path)
    except ValueError as error:
        return f"this data ({getattr(error, 'text', error)})"
    found = nodes_of(back).index.get_indexer(nodes_of(data).index)
    if (found < 0).any():
        return f"the label {data.nodes[found < 0].tolist()[0]!r}"
    if len(back.nodes) != len(data.nodes):
        return "these labels"
    if isinstance(data, Graph):
        differs = (adjacency_of(back)[found][:, found] != adjacency_of(data)).nnz
        return "these edges" if differs or back.directed != data.directed else None
    same = events_from_codes(
        found.astype(np.uint32)[members_of(data)], nodes_of(back), data.sizes, data.times
    )
    if not (np.array_equal(same.sizes, back.sizes) and np.array_equal(members_of(same), members_of(back))):
        return "these events"
    return None if not len(data) or _same_times(data.times, back.times) else "these times"


def _same_times(first: Any, second: Any) -> bool:
    if first is None or second is None:
        return first is second
    return (first.dtype.kind == "M") == (second.dtype.kind == "M") and bool((first == second).all())

"""Other libraries' objects, recognised without importing those libraries."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ..data import Events, Graph
from ..data.labels import flatten
from .assemble import from_table
from .columns import Table
from .finish import finish, to_events, to_graph
from .hypergraphs import from_members
from .matrices import from_matrix
from .networks import from_igraph, from_networkx
from .options import Options, Reading
from .reader import read_file


def as_events(data: Any, **options: Any) -> Events:
    """Convert to `Events`, with the options of `read_events`.

    Takes a path; a list or dict of groups; a table of pandas, polars or pyarrow; a hypergraph of
    XGI, HyperNetX or HypergraphX; a nodes × events incidence matrix; or a graph.

    >>> as_events(pd.DataFrame({"paper": [1, 1, 2], "author": ["ann", "bo", "bo"]}))
    <Events: 2 events of 2 nodes>
    """
    return to_events(_convert(data, options, "events"))


def as_graph(data: Any, **options: Any) -> Graph:
    """Convert to a `Graph`, with the options of `read_graph`.

    Takes a path; a graph of networkx or igraph; an adjacency matrix; a list or table of edges;
    or any events, which give the graph of the pairs that met.

    >>> as_graph(np.ones((3, 3)))
    <Graph: 3 nodes, 3 edges>
    """
    return to_graph(_convert(data, options, "graph"))


def as_data(data: Any, **options: Any) -> Events | Graph:
    """Convert to whichever the object holds, events or a graph."""
    return _convert(data, options, None)


def _is(data: Any, module: str, *classes: str) -> bool:
    """Test for another library's class without importing it: if it is not imported, the answer is no."""
    return any(isinstance(data, getattr(sys.modules.get(module), name, ())) for name in classes)


def _convert(data: Any, options: dict[str, Any], wanted: Literal["events", "graph"] | None) -> Events | Graph:
    if isinstance(data, Events | Graph) and not options:
        return data
    if isinstance(data, str | os.PathLike):
        return read_file(data, Options(**options), wanted)
    reading = Reading(Options(**options), wanted)
    return finish(_recognise(data, reading), reading)


def _recognise(data: Any, reading: Reading) -> Events | Graph:
    options = reading.options
    if isinstance(data, Events | Graph):
        return data
    if _is(data, "networkx", "Graph"):
        return from_networkx(data, options)
    if _is(data, "igraph", "Graph"):
        return from_igraph(data, options)
    if _is(data, "xgi", "Hypergraph", "DiHypergraph"):
        return from_members(data.edges.members(dtype=dict), data.edges.attrs.asdict(), data.nodes, reading)
    if _is(data, "hypernetx", "Hypergraph"):
        return from_members(data.incidence_dict, {}, data.nodes, reading)
    if _is(data, "hypergraphx", "Hypergraph", "TemporalHypergraph"):
        return _from_hypergraphx(data, reading)
    if _is(data, "polars", "LazyFrame"):
        data = data.collect()
    if isinstance(data, pd.DataFrame) or (hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")):
        if isinstance(data, pd.DataFrame) and len(data) > 1 and data.index.equals(data.columns):
            reading.wanted = "graph"
            return from_matrix(data.to_numpy(), reading, data.index)
        return from_table(Table.from_frame(data), reading)
    if sparse.issparse(data) or (isinstance(data, np.ndarray) and _is_matrix(data, reading)):
        return from_matrix(data, reading)
    if isinstance(data, Mapping):
        return from_members(data, {}, (), reading)
    if not hasattr(data, "__iter__"):
        raise TypeError(f"cannot take events or a graph from {type(data).__name__}")
    groups = data if isinstance(data, np.ndarray) else list(data)
    if reading.wanted != "graph":
        return Events(groups)
    members, sizes = flatten(groups, "edges")
    if (
        len(sizes) > 2
        and (sizes == len(sizes)).all()
        and members.dtype.kind in "iuf"
        and not members[:: len(sizes) + 1].any()
    ):
        return from_matrix(members.reshape(len(sizes), -1), reading)
    if (sizes == 2).all():
        return Graph(members.reshape(-1, 2), directed=bool(options.directed))
    return Events.from_arrays(members, sizes)


def _is_matrix(array: np.ndarray[Any, Any], reading: Reading) -> bool:
    """Whether an array is an adjacency or incidence matrix, rather than one group or edge a row."""
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        return False
    if array.shape[0] == array.shape[1] and reading.wanted != "events":
        return True
    return array.dtype.kind == "b" or bool(np.isin(array, (0, 1)).all() and array.shape[1] != 2)


def _from_hypergraphx(data: Any, reading: Reading) -> Events:
    """HypergraphX stores a repeated group once, with its count as the weight; expand those again."""
    edges = data.get_edges()
    repeats = np.array(data.get_weights(), dtype=np.float64)
    if ((repeats < 1) | (repeats % 1 != 0)).any() or repeats.sum() > 1e9:
        raise ValueError("the hypergraph's weights must be numbers of repeats")
    edges = [edges[index] for index in np.repeat(np.arange(len(edges)), repeats.astype(np.int64))]
    if not _is(data, "hypergraphx", "TemporalHypergraph"):
        return from_members(dict(enumerate(edges)), {}, data.get_nodes(), reading)
    reading.options = replace(reading.options, time=None)
    times = {index: {"time": edge[0]} for index, edge in enumerate(edges)}
    return from_members(
        {index: edge[1] for index, edge in enumerate(edges)}, times, data.get_nodes(), reading
    )

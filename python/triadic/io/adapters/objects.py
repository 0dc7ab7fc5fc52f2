"""Recognises other libraries' objects, without importing those libraries."""

import sys
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._advice import Refusal
from ...data import Events, Graph
from ...data.arrays import as_array
from ...data.labels import as_labels, encode, flatten
from ..build.edges import from_network, graph_from_edges
from ..build.hypergraphs import from_members
from ..build.matrices import from_adjacency, from_matrix
from ..options import Reading
from ..table import Table
from .graphs import igraph_network, networkx_network
from .hypergraphs import from_hypergraphx, from_hypernetx, from_xgi

_HYPERGRAPHX = ("Hypergraph", "TemporalHypergraph", "DirectedHypergraph", "MultiplexHypergraph")


def _is(data: Any, module: str, *classes: str) -> bool:
    """Test for another library's class without importing it: if it is not imported, the answer is no."""
    return any(isinstance(data, getattr(sys.modules.get(module), name, ())) for name in classes)


def from_object(data: Any, reading: Reading) -> Table | Events | Graph:
    if isinstance(data, Events | Graph):
        return data
    if _is(data, "networkx", "Graph"):
        return from_network(networkx_network(data), reading)
    if _is(data, "igraph", "Graph"):
        return from_network(igraph_network(data), reading)
    if _is(data, "xgi", "Hypergraph", "DiHypergraph"):
        return from_xgi(data, reading)
    if _is(data, "hypernetx", "Hypergraph"):
        return from_hypernetx(data, reading)
    if _is(data, "hypergraphx", *_HYPERGRAPHX):
        return from_hypergraphx(data, reading)
    if _is(data, "polars", "LazyFrame"):
        data = data.collect()
    if (
        isinstance(data, pd.DataFrame)
        and len(data) > 1
        and data.index.equals(data.columns)
        and not reading.options.format
    ):
        return from_adjacency(data.to_numpy(), reading, data.index)
    if isinstance(data, pd.DataFrame) or (hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")):
        return Table.from_frame(data)
    if sparse.issparse(data) or (isinstance(data, np.ndarray) and _is_matrix(data, reading)):
        return from_matrix(data, reading)
    if isinstance(data, Mapping):
        return _from_mapping(data, reading)
    if not hasattr(data, "__iter__"):
        raise TypeError(f"cannot take events or a graph from {type(data).__name__}")
    return _from_items(data if isinstance(data, np.ndarray) else list(data), reading)


def _is_matrix(array: np.ndarray[Any, Any], reading: Reading) -> bool:
    """Whether an array is an adjacency or incidence matrix, rather than one group or edge a row."""
    if array.ndim != 2 or array.dtype.kind not in "biuf" or reading.options.format in {"groups", "edges"}:
        return False
    if reading.options.format or (array.shape[0] == array.shape[1] and reading.wanted != "events"):
        return True
    return array.dtype.kind == "b" or bool(np.isin(array, (0, 1)).all() and array.shape[1] != 2)


def _from_mapping(data: Mapping[Any, Any], reading: Reading) -> Events | Graph:
    """The values are groups, or each key's neighbours if a graph is wanted and the keys are nodes too."""
    format = reading.options.format
    members, sizes = flatten(data.values(), "groups")
    if format != "adjlist" and (
        format or reading.wanted == "events" or data.keys().isdisjoint(pd.unique(members))
    ):
        return from_members(data.values(), lambda _: [], (), reading)
    keys = as_labels(data)
    codes, nodes = encode(as_labels(chain(keys.tolist(), members.tolist())))
    ends = np.column_stack([np.repeat(codes[: len(keys)], sizes), codes[len(keys) :]])
    arcs = sparse.csr_array((np.ones(len(ends), bool), ends.T), (len(nodes), len(nodes)))
    is_mutual = not (arcs != arcs.T).nnz and not arcs.diagonal().any()
    if format is None and not is_mutual and reading.wanted is None:
        return from_members(data.values(), lambda _: [], (), reading)
    if format is None and not is_mutual:
        raise Refusal(
            "its keys are among the members, so the values could be their neighbours or groups; "
            "say which with",
            {"format": "adjlist"},
            {"format": "groups"},
        )
    # networkx's dictionaries of dictionaries hold the weights.
    weights = None
    if all(isinstance(own, Mapping) for own in data.values()):
        values = chain.from_iterable(own.values() for own in data.values())
        weights = _numbers([own.get("weight", 1) if isinstance(own, Mapping) else own for own in values])
    return graph_from_edges(ends, nodes, weights, bool(reading.options.directed), reading)


def _numbers(values: Any) -> np.ndarray[Any, Any]:
    return as_array("weights", values, np.float64)


def _from_items(items: Any, reading: Reading) -> Table | Events | Graph:
    """A list holds events to add up, a table's rows, a matrix's rows, edges or groups."""
    format, kinds = reading.options.format, set() if isinstance(items, np.ndarray) else set(map(type, items))
    if kinds and all(issubclass(kind, Events) for kind in kinds):
        return sum(items[1:], items[0])
    if kinds and all(issubclass(kind, Mapping) for kind in kinds):
        return Table.from_records(list(map(dict, items)))
    if format == "groups" or (reading.wanted == "events" and format != "edges"):
        return Events(items)
    directed = bool(reading.options.directed)
    if len(items) and all(
        isinstance(own, tuple | list | np.ndarray) and len(own) == 3 for own in _sample(items)
    ):
        rows = pd.DataFrame(items if isinstance(items, np.ndarray) else list(map(tuple, items)), dtype=object)
        if rows.shape[1] == 3 and (format == "edges" or _ends_in_weights(rows)):
            weights = _numbers(
                [own.get("weight", 1) for own in rows[2]] if isinstance(rows[2][0], Mapping) else rows[2]
            )
            ends = as_labels(rows[[0, 1]].to_numpy().ravel())
            is_whole = pd.api.types.infer_dtype(ends) == "floating" and not (ends % 1).any()
            codes, nodes = encode(ends.astype(np.int64) if is_whole else ends)
            return graph_from_edges(codes.reshape(-1, 2), nodes, weights, directed, reading)
    if reading.wanted is None and format is None:
        return Events(items)
    members, sizes = flatten(items, "edges")
    n = len(sizes)
    if n > 2 and (sizes == n).all() and members.dtype.kind in "iuf" and not members[:: n + 1].any():
        return from_matrix(members.reshape(n, n), reading)
    return (
        Graph(members.reshape(-1, 2), directed=directed)
        if (sizes == 2).all()
        else Events.from_arrays(members, sizes)
    )


def _sample(items: Any) -> Any:
    return items[:: len(items) // 100 + 1]


def _ends_in_weights(rows: pd.DataFrame) -> bool:
    """Whether the third of each three is no node: a dictionary, a fraction, or a number beside names."""
    first, third = (pd.api.types.infer_dtype(rows[at], skipna=False) for at in (0, 2))
    if third in {"floating", "mixed-integer-float"} and rows[2].notna().all():
        return first not in {"floating", "mixed-integer-float"} or (
            not (rows[0] % 1).any() and (rows[2] % 1).any() and len(rows) != 3
        )
    return (isinstance(rows[2][0], Mapping) and rows[2].map(type).nunique() == 1) or (
        third == "integer" and first == "string"
    )

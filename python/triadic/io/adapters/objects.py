"""Recognises other libraries' objects, without importing those libraries."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype
from scipy import sparse

from ..._advice import Refusal
from ..._extras import is_instance
from ...data import Events, Graph
from ...data.arrays import as_array
from ...data.labels import as_labels, encode, flatten
from ..build.edges import from_network, graph_from_edges
from ..build.hypergraphs import from_members
from ..build.ids import are_whole
from ..build.matrices import from_adjacency, from_matrix
from ..options import Reading
from ..table import Table
from .graphs import igraph_network, networkx_network
from .hypergraphs import from_hypergraphx, from_hypernetx, from_xgi

_HYPERGRAPHX = ("Hypergraph", "TemporalHypergraph", "DirectedHypergraph", "MultiplexHypergraph")


def from_object(data: Any, reading: Reading) -> Table | Events | Graph:
    if isinstance(data, Events | Graph):
        return data
    if is_instance(data, "networkx", "Graph"):
        return from_network(networkx_network(data), reading)
    if is_instance(data, "igraph", "Graph"):
        return from_network(igraph_network(data), reading)
    if is_instance(data, "xgi", "Hypergraph", "DiHypergraph"):
        return from_xgi(data, reading)
    if is_instance(data, "hypernetx", "Hypergraph"):
        return from_hypernetx(data, reading)
    if is_instance(data, "hypergraphx", *_HYPERGRAPHX):
        return from_hypergraphx(data, reading)
    if is_instance(data, "polars", "LazyFrame"):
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
    format, directed = reading.options.format, bool(reading.options.directed)
    kinds = set() if isinstance(items, np.ndarray) else set(map(type, items))
    if kinds and all(issubclass(kind, Events) for kind in kinds):
        return sum(items[1:], items[0])
    if kinds and all(issubclass(kind, Mapping) for kind in kinds):
        return Table.from_records(list(map(dict, items)))
    if format == "groups" or (reading.wanted == "events" and format != "edges"):
        return Events(items)
    if (triples := _as_triples(items, kinds)) is not None and (
        format == "edges" or _ends_in_weights(triples)
    ):
        ends, third = as_labels(triples[:, :2].ravel()), triples[:, 2]
        weights = _numbers(
            [own.get("weight", 1) for own in third] if isinstance(third[0], Mapping) else third
        )
        codes, nodes = encode(ends.astype(np.int64) if ends.dtype.kind == "f" and are_whole(ends) else ends)
        return graph_from_edges(codes.reshape(-1, 2), nodes, weights, directed, reading)
    if reading.wanted is None and format is None:
        return Events(items)
    members, sizes = flatten(items, "edges")
    n = len(sizes)
    if n > 2 and (sizes == n).all() and members.dtype.kind in "iuf" and not members[:: n + 1].any():
        return from_matrix(members.reshape(n, n), reading)
    are_pairs = (sizes == 2).all()
    return (
        Graph(members.reshape(-1, 2), directed=directed) if are_pairs else Events.from_arrays(members, sizes)
    )


def _as_triples(items: Any, kinds: set[type]) -> NDArray[Any] | None:
    """Return the items as an array of three columns, if each has three parts in an order."""
    if isinstance(items, np.ndarray):
        return items if items.shape[1:] == (3,) and len(items) else None
    if not kinds or not all(issubclass(kind, tuple | list) for kind in kinds) or {*map(len, items)} != {3}:
        return None
    return np.fromiter(chain.from_iterable(items), object).reshape(-1, 3)


def _ends_in_weights(triples: NDArray[Any]) -> bool:
    """Whether the third of each is no node: a dictionary, a float, or a number beside names."""
    if triples.dtype != object:
        return triples.dtype.kind == "f" and are_whole(triples[:, :2]) and not are_whole(triples[:, 2])
    ends, third = (infer_dtype(own.ravel(), skipna=False) for own in (triples[:, :2], triples[:, 2]))
    if third in {"floating", "mixed-integer-float"}:
        return ends in {"string", "integer"} and not (len(triples) == 3 and not triples.diagonal().any())
    return (third, ends) == ("integer", "string") or all(isinstance(own, Mapping) for own in triples[:, 2])

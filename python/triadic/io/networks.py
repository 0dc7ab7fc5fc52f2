"""Graphs of networkx and igraph, and the file formats that igraph parses."""

import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._extras import require
from ..data import Graph
from ..data.graph import check_node_count
from ..data.internal import graph_from_codes, with_nodes
from ..data.labels import as_labels, encode
from .options import Options, Reading, listed

FORMATS = {"graphml": "GraphML", "gml": "GML", "pajek": "Pajek"}


def _weight_key(options: Options) -> str | None:
    return None if options.weight is False else (listed(options.weight) or ["weight"])[0]


def _build(ends: Any, labels: Any, weights: Any, directed: bool) -> Graph:
    return graph_from_codes(ends.reshape(-1, 2), encode(np.empty(0), labels)[1], weights, directed)


def from_networkx(graph: Any, options: Options) -> Graph:
    key = _weight_key(options)
    position = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data=key or "weight"))
    ends = np.array([(position[u], position[v]) for u, v, _ in edges], dtype=np.int64)
    weighted = key is not None and any(edge[2] is not None for edge in edges)
    weights = [1 if edge[2] is None else edge[2] for edge in edges] if weighted else None
    return _build(ends, list(graph), weights, graph.is_directed())


def from_igraph(graph: Any, options: Options, label_keys: tuple[str, ...] = ("name",)) -> Graph:
    labels = np.arange(graph.vcount())
    for key in label_keys:
        names = graph.vs[key] if key in graph.vs.attributes() else [None]
        if len(set(names)) == len(names) and not {None, ""} & set(names):
            labels = as_labels(
                int(name) if isinstance(name, float) and name.is_integer() else name for name in names
            )
            break
    weights = None
    if _weight_key(options) in graph.es.attributes():
        weights = np.array(graph.es[_weight_key(options)], dtype=np.float64)
        weights[np.isnan(weights)] = 1
    return _build(np.array(graph.get_edgelist(), dtype=np.int64), labels, weights, graph.is_directed())


def parse_network(text: str, format: str, reading: Reading) -> Graph:
    igraph = require("igraph", "formats", f"reading {FORMATS[format]}")
    options, declared = reading.options, 0
    if format == "pajek":
        # A blank line ends igraph's reading of a section, without an error.
        text = "\n".join(filter(str.strip, text.splitlines())) + "\n"
        declared = int(match[1]) if (match := re.search(r"(?im)^\s*\*vertices\s+(\d+)", text)) else 0
        check_node_count(declared)
    elif format == "graphml":
        text = re.sub(r"^\s*<\?xml[^>]*>", "", text)  # The text is saved again, as UTF-8.
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore", category=RuntimeWarning),
    ):
        path = Path(folder, "graph")
        path.write_text(text, encoding="utf-8")
        try:
            graph = igraph.Graph.Read(str(path), format=format)
        except igraph.InternalError as error:
            cause = re.sub(r"^Error at \S+ ", "", str(error))
            raise ValueError(f"it is not valid {FORMATS[format]}: {cause}") from error
    reading.notes.append(FORMATS[format])
    if format == "gml" and options.weight is None and "weight" not in graph.es.attributes():
        options = replace(options, weight="value")
    if format == "pajek":
        graph.vs["number"] = range(1, graph.vcount() + 1)
    result = from_igraph(graph, options, ("label", "name", "id", "number"))
    if all(isinstance(label, str) and re.fullmatch(r"0|-?[1-9]\d{0,17}", label) for label in result.nodes):
        result = with_nodes(result, encode(np.empty(0), result.nodes.astype(np.int64))[1])
    return result

"""Events and graphs as other libraries' objects."""

from collections.abc import Hashable, Iterable
from typing import Any

from .._extras import require
from .convert import as_events, as_graph
from .formats.hypergraphs import timestamps


def to_xgi(events: Any) -> Any:
    """Return an `xgi.Hypergraph` with one edge for each event, and its time as `timestamp`."""
    events = as_events(events)
    hypergraph = require("xgi", None, "to_xgi").Hypergraph()
    hypergraph.add_nodes_from((node, {}) for node in events.nodes.tolist())
    times = timestamps(events)
    edges = [
        (list(group), index, {} if times is None else {"timestamp": times[index]})
        for index, group in enumerate(events)
    ]
    hypergraph.add_edges_from(edges)
    return hypergraph


def to_networkx(graph: Any, communities: Iterable[Iterable[Hashable]] | None = None) -> Any:
    """Return a networkx graph; each node's `community` is its index in `communities`, if given."""
    graph = as_graph(graph)
    networkx = require("networkx", "formats", "to_networkx")
    result = networkx.DiGraph() if graph.directed else networkx.Graph()
    result.add_nodes_from(graph.nodes.tolist())
    result.add_weighted_edges_from(
        zip(*(column.tolist() for _, column in graph.to_frame().items()), strict=True)
    )
    for index, members in enumerate(communities or ()):
        networkx.set_node_attributes(result, dict.fromkeys(members, index), "community")
    return result

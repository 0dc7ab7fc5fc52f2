"""Edges from any source as a graph, as events of two, or as the two modes of a network."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._advice import Refusal
from ...data import Events, Graph
from ...data.internal import events_from_codes, graph_from_codes
from ...data.labels import Nodes, as_labels
from ..description import Summary
from ..options import Reading, listed
from .hypergraphs import attribute_times

Ends = NDArray[np.integer]


@dataclass(frozen=True)
class Network:
    """A graph as another library holds it."""

    nodes: Nodes
    ends: Ends
    #: For all edges, or for each.
    directed: bool | NDArray[np.bool_]
    #: Returns each edge's value of an attribute, or None for an edge without it.
    attribute: Callable[[str], list[Any]]
    #: The same for the nodes.
    node_attribute: Callable[[str], list[Any]]
    #: In a two-mode network, each node's mode.
    modes: NDArray[Any] | None = None
    #: The attributes that may hold the weights.
    weight_keys: tuple[str, ...] = ("weight",)
    #: Whether parallel edges add up.
    is_multigraph: bool = True


def graph_from_edges(
    ends: Ends, nodes: Nodes, weights: Any, directed: bool | NDArray[np.bool_], reading: Reading
) -> Graph:
    """Among arcs, an undirected edge becomes an arc each way."""
    if weights is not None and (weights < 0).any():
        raise Refusal(f"a weight is negative, {weights.min():g}; ignore weights with", {"weight": False})
    reading.skipped(np.count_nonzero(ends[:, 0] == ends[:, 1]), "self-loop")
    reading.skipped(0 if weights is None else np.count_nonzero(weights == 0), "edge", "of weight 0")
    if isinstance(directed, np.ndarray) and directed.any() and not directed.all():
        ends = np.concatenate([ends, ends[~directed, ::-1]])
        weights = None if weights is None else np.concatenate([weights, weights[~directed]])
    return graph_from_codes(ends, nodes, weights, bool(np.any(directed)))


def from_network(network: Network, reading: Reading) -> Events | Graph:
    options, wants_events = reading.options, reading.wanted == "events"
    if options.format == "incidence" or (
        network.modes is not None and options.format is None and reading.wanted != "graph"
    ):
        return _two_mode(network, reading)
    if wants_events or options.time or options.window is not None:
        times, dated = attribute_times(network.attribute, len(network.ends), reading)
        if times is not None:
            codes = network.ends[dated].astype(np.uint32).ravel()
            reading.notes.append(Summary("each edge is one event"))
            return events_from_codes(codes, network.nodes, np.full(len(times), 2), times)
    ends, weights = network.ends, _weights(network, reading)
    if network.is_multigraph and options.weight is not False:
        ends = ends if np.any(network.directed) else np.sort(ends, axis=1)
        weights = np.ones(len(ends)) if weights is None else weights
    return graph_from_edges(ends, network.nodes, weights, network.directed, reading)


def _weights(network: Network, reading: Reading) -> NDArray[np.float64] | None:
    given = listed(reading.options.weight)
    for key in [] if reading.options.weight is False else given or network.weight_keys:
        try:
            weights = np.array(network.attribute(key), dtype=np.float64)
        except (ValueError, TypeError) as error:
            raise Refusal(
                f"{key!r} is not a number on every edge; ignore it with", {"weight": False}
            ) from error
        if not np.isnan(weights).all():
            return np.where(np.isnan(weights), 1, weights)
    if given and len(network.ends):
        raise ValueError(f"no edge has the attribute {given[0]!r}")
    return None


def _two_mode(network: Network, reading: Reading) -> Events:
    """The nodes of the second mode are the events, and their neighbours the members."""
    kinds = [] if network.modes is None else sorted({*network.modes.tolist()}, key=str)
    if network.modes is None or len(kinds) > 2:
        raise ValueError("a two-mode network must give each node one of two modes")
    chosen = listed(reading.options.event) or ["1", "True", "1.0"]
    is_event = np.isin(network.modes.astype(str), chosen)
    if not is_event.any() or is_event.all():
        raise Refusal(
            "say which mode holds the events, or keep the edges, with",
            *({"event": kind} for kind in kinds),
            {"format": "edges"},
        )
    sides = is_event[network.ends]
    if (within := sides[:, 0] == sides[:, 1]).any():
        pair = network.nodes.labels[network.ends[within.argmax()]].tolist()
        raise Refusal(
            f"{pair[0]!r} and {pair[1]!r} are joined within one mode; keep the edges with",
            {"format": "edges"},
        )
    event = (np.cumsum(is_event) - 1)[network.ends[sides]]
    members = (np.cumsum(~is_event) - 1)[network.ends[~sides]].astype(np.uint32)
    reading.notes.append(
        Summary(
            f"a two-mode network; {network.nodes.labels[is_event][:1].tolist()[0]!r} and its like "
            "are the events"
        )
    )
    sizes, nodes = (
        np.bincount(event, minlength=is_event.sum()),
        Nodes(as_labels(network.nodes.labels[~is_event])),
    )
    times, dated = attribute_times(
        lambda key: [*compress(network.node_attribute(key), is_event)], len(sizes), reading
    )
    members = members[np.argsort(event, kind="stable")]
    return events_from_codes(members[np.repeat(dated, sizes)], nodes, sizes[dated], times)

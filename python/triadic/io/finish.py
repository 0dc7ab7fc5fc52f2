"""The last steps that every source shares."""

import numpy as np

from ..data import Events, Graph
from ..data.internal import (
    adjacency_of,
    events_from_codes,
    graph_from_matrix,
    members_of,
    nodes_of,
    project,
    with_notes,
)
from .options import Options, Reading


def finish(data: Events | Graph, reading: Reading) -> Events | Graph:
    """Attach the notes, and apply the options that work on any events or any graph."""
    options = reading.options
    if reading.notes:
        data = with_notes(data, *reading.notes)
    if isinstance(data, Events):
        if options.time is False and data.times is not None:
            data = events_from_codes(members_of(data), nodes_of(data), data.sizes, None, data.notes)
        if options.window is not None and not reading.windowed:
            data = data.merge(options.window)
        if options.max_size is not None:
            data = data.filter(max_size=options.max_size)
    elif options.window is not None:
        raise ValueError("window needs events with times, but this is a graph")
    if isinstance(data, Graph) or reading.wanted == "graph":
        return _adjust(to_graph(data), options)
    return data


def _adjust(graph: Graph, options: Options) -> Graph:
    """Apply `directed` and `weight=False`. Made directed, an edge becomes an arc each way."""
    directed = graph.directed if options.directed is None else options.directed
    drop_weights = options.weight is False and graph.weighted
    if directed == graph.directed and not drop_weights:
        return graph
    adjusted = graph_from_matrix(
        adjacency_of(graph).sign() if drop_weights else graph.adjacency, nodes_of(graph), directed
    )
    return with_notes(adjusted, *graph.notes, *["weights are ignored"] * drop_weights)


def to_events(data: Events | Graph) -> Events:
    """A graph's edges are events of two nodes, all at one time."""
    if isinstance(data, Events):
        return data
    ends = project(data).ends()
    notes = (*data.notes, "each edge is one event")
    return events_from_codes(
        ends.ravel(), nodes_of(data), np.full(len(ends), 2), np.zeros(len(ends), np.int64), notes
    )


def to_graph(data: Events | Graph) -> Graph:
    if isinstance(data, Graph):
        return data
    return with_notes(data.to_graph(), *data.notes, "an edge weighs the number of its events")

"""The last steps that every source shares."""

import copy

import numpy as np

from ..data import Events, Graph
from .options import Options, Reading


def finish(data: Events | Graph, reading: Reading) -> Events | Graph:
    """Attach the notes, and apply the options that work on any events or any graph."""
    options = reading.options
    if reading.notes:
        data = copy.copy(data) if data.notes else data
        data._notes = (*data.notes, *reading.notes)
    if isinstance(data, Events):
        if options.time is False and data.times is not None:
            data = Events._from_codes(data._core.members(), data._nodes, data.sizes, None, data.notes)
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
    """An undirected edge becomes an arc each way."""
    directed = graph.directed if options.directed is None else options.directed
    drop_weights = options.weight is False and graph.weighted
    if directed == graph.directed and not drop_weights:
        return graph
    adjusted = Graph._from_matrix(
        graph._adjacency.sign() if drop_weights else graph.adjacency, graph._nodes, directed
    )
    adjusted._notes = (*graph.notes, *["weights are ignored"] * drop_weights)
    return adjusted


def to_events(data: Events | Graph) -> Events:
    """A graph's edges are events of two nodes, all at one time."""
    if isinstance(data, Events):
        return data
    ends = data._project().ends()
    notes = (*data.notes, "each edge is one event")
    return Events._from_codes(
        ends.ravel(), data._nodes, np.full(len(ends), 2), np.zeros(len(ends), np.int64), notes
    )


def to_graph(data: Events | Graph) -> Graph:
    if isinstance(data, Graph):
        return data
    graph = data.to_graph()
    graph._notes = (*data.notes, "an edge weighs the number of its events")
    return graph

"""The last steps that every source shares."""

from dataclasses import replace

import numpy as np

from ...data import Events, Graph
from ...data.internal import (
    adjacency_of,
    events_from_codes,
    graph_from_matrix,
    members_of,
    nodes_of,
    project,
    with_notes,
)
from ...data.times import as_dates
from ..description import Summary
from ..infer.rules import infer
from ..options import Options, Reading
from ..table import Table
from .rows import from_table

UNTIMED = Summary("there are no times, so the order of the events stands in for them")


def finish(parsed: Table | Events | Graph, reading: Reading) -> Events | Graph:
    """Read a table by its description, attach the notes, and apply the options that work on any data."""
    options = reading.options
    if isinstance(parsed, Table):
        description = infer(parsed, options, reading.wanted)
        reading.notes[:0] = description.notes()
        data = from_table(parsed, description, replace(reading, options=description.options))
    else:
        data = parsed
        if isinstance(data, Events) and options.time is False and data.times is not None:
            data = events_from_codes(members_of(data), nodes_of(data), data.sizes, None, data.notes)
        if isinstance(data, Events) and data.times is not None and options.time_unit:
            times = as_dates(data.times, options.time_unit)
            data = events_from_codes(members_of(data), nodes_of(data), data.sizes, times, data.notes)
        if isinstance(data, Events) and options.window is not None:
            data = data.merge(options.window)
    if isinstance(data, Graph) and options.window is not None:
        raise ValueError("window needs events with times, but this is a graph")
    if isinstance(data, Events) and data.times is None and reading.notes and reading.wanted != "graph":
        reading.notes.append(UNTIMED)
    data = with_notes(data, *reading.notes, first=True)
    if isinstance(data, Events) and options.max_size is not None:
        data = data.filter(max_size=options.max_size)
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
    notes = (*data.notes, Summary("each edge is one event, and all are at one time"))
    return events_from_codes(
        ends.ravel(), nodes_of(data), np.full(len(ends), 2), np.zeros(len(ends), np.int64), notes
    )


def to_graph(data: Events | Graph) -> Graph:
    if isinstance(data, Graph):
        return data
    return with_notes(data.to_graph(), *data.notes, "an edge weighs the number of its events")

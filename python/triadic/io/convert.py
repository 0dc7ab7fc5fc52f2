"""Converts whatever a user passes to events or a graph."""

import os
from typing import Any

from ..data import Events, Graph
from ..sharded.events import ShardedEvents, refuse
from .adapters.objects import from_object
from .build.finish import finish, to_events, to_graph
from .options import Options, Reading, Wanted
from .reader import read_files
from .sharded import cluster_of, is_dask_frame, read_sharded


def as_events(data: Any, **options: Any) -> Events:
    """Convert to `Events`, with the options of `read_events`.

    Takes a path or a list of them; a list or dict of groups; a list of records, or of `Events`; a table
    of pandas, polars or pyarrow; a hypergraph of XGI, HyperNetX or HypergraphX; a nodes × events
    incidence matrix; or a graph. A Dask DataFrame gives `ShardedEvents`, on the current client.

    >>> as_events([{"paper": 1, "author": "ann"}, {"paper": 1, "author": "bo"}])
    <Events: 1 event of 2 nodes>
    """
    return to_events(_convert(data, options, "events"))


def as_local_events(data: Any) -> Events:
    """As `as_events`, for work that needs all events in this process."""
    return refuse() if isinstance(data, ShardedEvents) or is_dask_frame(data) else as_events(data)


def as_graph(data: Any, **options: Any) -> Graph:
    """Convert to a `Graph`, with the options of `read_graph`.

    Takes a path or a list of them; a graph of networkx or igraph; an adjacency matrix; a list or table
    of edges; a dict of neighbours; or any events, which give the graph of the pairs that met.

    >>> as_graph([("ann", "bo", 2.5), ("bo", "cy", 1)])
    <Graph: 3 nodes, 2 edges, weighted>
    """
    return to_graph(_convert(data, options, "graph"))


def as_data(data: Any, **options: Any) -> Events | Graph:
    """Convert to whichever the object holds, events or a graph."""
    return _convert(data, options, None)


def _is_path(item: Any) -> bool:
    return isinstance(item, os.PathLike) or (
        isinstance(item, str) and os.path.exists(os.path.expanduser(item))
    )


def _convert(data: Any, options: dict[str, Any], wanted: Wanted) -> Events | Graph:
    if isinstance(data, Events | Graph) and not options:
        return data
    if is_dask_frame(data):
        return read_sharded(data, Options(**options), cluster_of(None)) if wanted == "events" else refuse()
    if isinstance(data, str | os.PathLike) or (isinstance(data, list | tuple) and data and _is_path(data[0])):
        return read_files(data, Options(**options), wanted)
    reading = Reading(Options(**options), wanted)
    return finish(from_object(data, reading), reading)

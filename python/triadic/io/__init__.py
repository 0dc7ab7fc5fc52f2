"""Files and other libraries' objects, in and out."""

from .attributes import read_attributes
from .convert import as_data, as_events, as_graph, as_local_events
from .description import Description
from .export import to_networkx, to_xgi
from .git import read_git, tracked_files
from .reader import describe, read, read_events, read_graph
from .writer import write

__all__ = [
    "Description",
    "as_data",
    "as_events",
    "as_graph",
    "as_local_events",
    "describe",
    "read",
    "read_attributes",
    "read_events",
    "read_git",
    "read_graph",
    "to_networkx",
    "to_xgi",
    "tracked_files",
    "write",
]

"""Files and other libraries' objects, in and out."""

from .attributes import read_attributes
from .export import to_networkx, to_xgi
from .git import read_git
from .objects import as_data, as_events, as_graph
from .reader import read, read_events, read_graph
from .writer import write

__all__ = [
    "as_data",
    "as_events",
    "as_graph",
    "read",
    "read_attributes",
    "read_events",
    "read_git",
    "read_graph",
    "to_networkx",
    "to_xgi",
    "write",
]

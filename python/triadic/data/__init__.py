"""Labelled events and graphs."""

from .events import Events
from .graph import Graph

__all__ = ["Events", "Graph"]

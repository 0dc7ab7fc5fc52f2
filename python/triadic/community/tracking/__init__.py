"""Communities over time."""

from .method import track
from .result import Tracking

__all__ = ["Tracking", "track"]

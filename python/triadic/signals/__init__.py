"""The graph Volterra model for real-valued signals on nodes."""

from .model import GraphVolterra

__all__ = ["GraphVolterra"]

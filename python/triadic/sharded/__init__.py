"""Events that stay on the workers of a Dask cluster. docs/cluster.md has the design and its cost."""

from .events import ShardedEvents, client_for

__all__ = ["ShardedEvents", "client_for"]

"""Shares work out: as shards on a Dask cluster, and as threads of the BLAS library."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar
from uuid import uuid4

from threadpoolctl import ThreadpoolController

from . import _core
from ._checks import whole_number

T = TypeVar("T")
Shard = tuple[int, int]

WHOLE: Shard = (0, 1)
#: Several shards for each thread even the load out, and bound what a lost worker costs.
SHARDS_PER_THREAD = 4


def check_jobs(n_jobs: object) -> int | None:
    """None is all usable cores; negative numbers count back from there, as in scikit-learn."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -(2**31)) == 0:
        raise ValueError("n_jobs must not be 0; use None for all cores")
    return None if n_jobs is None else whole_number("n_jobs", n_jobs, -(2**31))


def map_shards(
    task: Callable[..., T],
    shared: Any,
    *args: Any,
    client: Any,
    n_jobs: int | None,
    n_shards: int | None = None,
) -> list[T]:
    """Return `task(shared, shard, n_jobs, *args)` for shards that cover all the work, in order.

    On a cluster, `shared` goes to each worker once, and a task takes one of the worker's threads.
    """
    n_jobs = check_jobs(n_jobs)
    if client is None:
        return [task(shared, (index, n_shards or 1), n_jobs, *args) for index in range(n_shards or 1)]
    if not hasattr(client, "scatter"):
        raise TypeError(f"client must be a dask.distributed.Client, not {type(client).__name__}")
    count = n_shards or SHARDS_PER_THREAD * max(1, sum(client.nthreads().values()))
    # As the result of a task, it can be made again if the workers that hold it are lost.
    held = client.submit(Parcel.open, Parcel(shared), key=f"triadic-data-{uuid4().hex}")
    futures = [client.submit(task, held, (index, count), 1, *args, pure=False) for index in range(count)]
    try:
        return list(client.gather(futures))
    finally:
        client.cancel([held, *futures])


class Parcel:
    """Keeps Dask from looking inside what it carries."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def blas_threads(n_jobs: int | None) -> AbstractContextManager[Any]:
    """Limit the threads of BLAS and OpenMP. With one, their sums have a fixed order."""
    limit: AbstractContextManager[Any] = _controller().limit(limits=_core.count_threads(n_jobs))
    return limit

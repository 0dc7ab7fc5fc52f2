"""Shares work out: as shards on a Dask cluster, and as threads of the BLAS library."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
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
    count = None if n_jobs is None else whole_number("n_jobs", n_jobs, -(2**31))
    if count == 0:
        raise ValueError("n_jobs must not be 0; use None for all cores")
    return count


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
    n_threads = threads_of(client)
    count, held = n_shards or SHARDS_PER_THREAD * n_threads, share(client, shared)
    futures = [client.submit(task, held, (index, count), 1, *args, pure=False) for index in range(count)]
    try:
        return list(client.gather(futures))
    finally:
        client.cancel([held, *futures])


def threads_of(client: Any) -> int:
    """Return the number of threads of a client's cluster, which may have no worker yet."""
    if not hasattr(client, "scatter"):
        raise TypeError(f"client must be a dask.distributed.Client, not {type(client).__name__}")
    return max(1, int(sum(client.nthreads().values())))


def share(client: Any, value: Any) -> Any:
    """Return a future of the value. Unlike scattered data, it outlives the workers that hold it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(Parcel.open, Parcel(value), key=f"triadic-data-{uuid4().hex}")


class Parcel:
    """Keeps Dask from looking inside what it carries."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


class _SharedLimit:
    """BLAS has one setting for the process. The first thread to need a limit sets it, and the last
    restores it; were each to restore what it found, a limit could outlive them all.
    """

    lock = Lock()
    users = 0
    limiter: Any = None


@contextmanager
def blas_threads(n_jobs: int | None) -> Iterator[None]:
    """Limit the threads of BLAS and OpenMP. With one, their sums have a fixed order."""
    threads = _core.count_threads(n_jobs)
    with _SharedLimit.lock:
        if not _SharedLimit.users:
            _SharedLimit.limiter = _controller().select(user_api="blas").limit(limits=threads)
        _SharedLimit.users += 1
    try:
        with _controller().select(user_api="openmp").limit(limits=threads):
            yield
    finally:
        with _SharedLimit.lock:
            _SharedLimit.users -= 1
            if not _SharedLimit.users:
                _SharedLimit.limiter.restore_original_limits()

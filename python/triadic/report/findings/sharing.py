"""Answers two questions at a time, since parts of each keep only one core busy."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event

from ... import _core
from ..._parallel import blas_threads

Task = Callable[[], object]


def run_all(tasks: Sequence[Task], n_jobs: int | None) -> None:
    """This thread starts at the first task and, unless `n_jobs` limits threads, another at the last."""
    if n_jobs is not None:
        for task in tasks:
            task()
        return
    stop = Event()
    # BLAS has one limit for the process, so a task that lifted it would slow the other.
    with blas_threads(1), ThreadPoolExecutor(1) as helper:
        try:
            futures = [helper.submit(_run_until, stop, task) for task in reversed(tasks)]
            for task, future in zip(tasks, reversed(futures), strict=True):
                if future.cancel():
                    task()
                else:
                    future.result()
        finally:
            stop.set()


def _run_until(stop: Event, task: Task) -> None:
    """Ctrl-C reaches only the main thread. This one checks `stop` at each call, and while the core works."""

    def check(*_: object) -> None:
        if stop.is_set():
            raise CancelledError

    _core.set_progress(check)
    sys.setprofile(check)
    try:
        task()
    finally:
        sys.setprofile(None)
        _core.set_progress(None)

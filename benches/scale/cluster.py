"""Sharded events on four one-thread workers, against one process: results, memory, and a cost model.

It takes about 40 minutes on two cores, and 12 GB. The cost model is fitted to the small simulations, and
checked on the large one.
"""

import os
import re
import signal
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import Timer
from typing import Any

import numpy as np
import pandas as pd
import psutil
from dask.sizeof import sizeof
from distributed import Client
from scipy.optimize import nnls

import triadic as td
from benches.common import show

#: Nodes, events, communities and the mean size of an event.
Shape = tuple[int, int, int, float]
SMALL: list[Shape] = [
    (1_000, 50_000, 10, 2.5),
    (5_000, 3_000_000, 200, 2.5),
    (300_000, 1_500_000, 300, 2.5),
    (2_000, 500_000, 3, 2.5),
    (10_000, 500_000, 200, 5),
]
LARGE: Shape = (200_000, 30_000_000, 2_000, 2.5)
TERMS = ["constant", "squared sizes", "colours × pairs", "triangles"]
ROWS_PER_FILE = 2_000_000
STEPS = ["read_events", "count_triangles", "ClosureRanker", "Forecaster"]


def simulate(shape: Shape, folder: Path) -> int:
    """Write a long table, in which ten events share each time, and events run on from file to file.

    Returns the sum of the events' squared sizes.
    """
    rows = td.simulate.group_events(*shape[:3], mean_size=shape[3], mixing=0.01, rng=0).to_frame()
    rows["time"] //= 10
    for start in range(0, len(rows), ROWS_PER_FILE):
        rows[start : start + ROWS_PER_FILE].to_parquet(folder / f"{start:012}.parquet", index=False)
    return int(np.square(np.bincount(rows.event)).sum())


def peak_gigabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1e6


class Run:
    """Measures steps over this process, which on a cluster is both client and scheduler, and any workers."""

    def __init__(self, client: Client | None) -> None:
        self.pids = [os.getpid(), *(client.run(os.getpid).values() if client else [])]
        self.steps: dict[str, dict[str, float]] = {}

    def cpu_seconds(self) -> float:
        return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in self.pids)

    def step(self, name: str, call: Callable[[], Any]) -> Any:
        before, result = self.cpu_seconds(), call()
        peaks = list(map(peak_gigabytes, self.pids))
        self.steps[name] = {"cpu": self.cpu_seconds() - before, "peak": max(peaks), "own peak": peaks[0]}
        print(name, self.steps[name], flush=True)
        return result


def analyse(folder: Path, client: Client | None) -> tuple[Any, Run, dict[str, Any], dict[str, Any]]:
    run, models = Run(client), {}
    events = run.step("read_events", lambda: td.read_events(folder, client=client))
    results = {"count_triangles": run.step("count_triangles", lambda: td.count_triangles(events))}
    for model in (td.ClosureRanker(), td.Forecaster()):
        name = type(model).__name__
        results[name] = run.step(name, lambda model=model: model.fit(events).top(100))
        models[name] = model if client else None  # One process would not keep two histories.
    return events, run, results, models


def in_one_process(folder: Path) -> tuple[Any, Any]:
    _, run, results, _ = analyse(folder, None)
    return run.steps, results


def on_cluster(folder: Path, kill: bool) -> tuple[Any, Any, Any, Any]:
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with Client(n_workers=4, threads_per_worker=1, **options) as client:
        client.run(exec, "import dask.dataframe, triadic.io")
        events, run, results, models = analyse(folder, client)
        colouring = events.colouring()
        facts = {
            "events": len(events),
            "nodes": len(events.nodes),
            "pairs": colouring.n_pairs,
            "triangles": results["count_triangles"].total,
            "shards": len(events.shards.held),
            "colours": colouring.n_colours,
            "GB held": sum(client.gather(client.map(sizeof, events.shards.held))) / 1e9,
        }
        print(facts, flush=True)
        again = {}
        if kill:
            # The worker takes a quarter of the shards, blocks and features with it.
            Timer(5, os.kill, [run.pids[1], signal.SIGKILL]).start()
            again = {name: model.top(100) for name, model in models.items()}
            again["count_triangles"] = td.count_triangles(events)
            pids = [os.getpid(), *client.run(os.getpid).values()]
            assert run.pids[1] not in pids
            again["peak"] = max(map(peak_gigabytes, pids))
    return run.steps, results, facts, again


def apart(call: Callable[..., Any], *arguments: Any) -> Any:
    """Run in a new process, which has its own peak."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(call, *arguments).result()


def agreement(found: Any, expected: Any) -> str:
    if not isinstance(expected, pd.DataFrame):
        return "equal" if found == expected else "DIFFERENT"
    both = found.merge(expected, on=["a", "b", "c"])
    return (
        f"{len(both)} of {len(expected)}, scores within {np.abs(both.score_x / both.score_y - 1).max():.0e}"
    )


def measure(shape: Shape) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        squared_sizes = apart(simulate, shape, Path(name))
        start = time.perf_counter()
        steps, results, facts, again = apart(on_cluster, Path(name), shape == LARGE)
        print(f"{time.perf_counter() - start:.0f} s on the cluster", flush=True)
        alone, expected = apart(in_one_process, Path(name))
    rows = [
        {
            "step": step,
            "CPU seconds, one process": alone[step]["cpu"],
            "CPU seconds, cluster": steps[step]["cpu"],
            "peak GB, one process": alone[step]["peak"],
            "peak GB, any of the cluster": steps[step]["peak"],
            "share": steps[step]["peak"] / alone[step]["peak"],
            "result": agreement(results[step], expected[step]) if step in results else "",
            "with a worker killed": agreement(again[step], expected[step]) if step in again else "",
        }
        for step in STEPS
    ]
    show(
        f"{facts['events']:,} events; peak after the kill: {again.get('peak', np.nan):.2f} GB",
        rows,
    )
    return facts | {"squared sizes": squared_sizes} | {step: steps[step]["cpu"] for step in STEPS}


def extrapolate(terms: np.ndarray, costs: pd.DataFrame) -> None:
    """Take the large simulation's terms. Its nodes, pairs and triangles grow as its events do, and the
    colours at most as their root.
    """
    growth = pd.Series({f"{count:,}": count / LARGE[1] for count in (10**8, 10**9, 10**10)})
    grown = terms * np.power.outer(growth.to_numpy(), [0, 1, 1.5, 1])
    hours = pd.DataFrame(grown @ costs.to_numpy() / 3600, growth.index.rename("events"), costs.columns)
    show("CPU hours by the model", hours)


def main() -> None:
    runs = pd.DataFrame([measure(shape) for shape in [LARGE, *SMALL]])
    show("Sizes, and CPU seconds on the cluster", runs.to_dict("records"))
    terms = runs.assign(**{"constant": 1, "colours × pairs": runs.colours * runs.pairs})[TERMS].to_numpy(
        float
    )
    # The errors that are made small are relative ones.
    fits = {step: nnls(terms[1:] / runs[[step]][1:].to_numpy(), np.ones(len(SMALL)))[0] for step in STEPS}
    costs = pd.DataFrame(fits, TERMS)
    table = (costs.T * [1, 1e6, 1e6, 1e6]).assign(model=terms[0] @ costs, measured=runs[STEPS].iloc[0])
    show("The cost model in seconds and µs, and its check on the large simulation", table.rename_axis("step"))
    extrapolate(terms[0], costs)


if __name__ == "__main__":
    main()

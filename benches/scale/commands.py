"""Every command on every log, with no `max_size`, on a terminal: its time against `triadic info`, its
longest silence, and the wait for Ctrl-C in the slowest. Linux only.

Arguments select logs and commands; "10" takes each log at ten times its size.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import triadic as td
from benches.common import data_path, enlarged, load, log_names, show
from triadic.data.internal import members_of, times_of

#: These run only if they are named. The first two take time in the number of open triangles.
ON_REQUEST = {"ranker", "open", "pairs", "groups", "hidden"}


class Run(NamedTuple):
    seconds: float
    #: The longest time without anything new on the terminal.
    silence: float
    gigabytes: float
    is_refused: bool


def commands(events: td.Events, folder: Path) -> dict[str, list[str]]:
    """`track` takes a dozen periods, and `suggest` the busiest node."""
    times, node = times_of(events), str(events.nodes[np.bincount(members_of(events)).argmax()])
    length = (times[-1] - times[0]) / 12
    period = f"{length.days}d" if isinstance(length, pd.Timedelta) else str(int(length))
    return {
        "info": ["info"],
        "predict": ["predict"],
        "pairs": ["predict", "--size", "2"],
        "groups": ["predict", "--size", "any", "--repeats"],
        "ranker": ["predict", "--method", "ranker"],
        "backtest": ["backtest"],
        "open": ["backtest", "--candidates", "open"],
        "suggest": ["suggest", node],
        "hidden": ["suggest", "--backtest"],
        "cluster": ["cluster"],
        "track": ["track", "--period", period],
        "report": ["report", "-o", str(folder / "report.html")],
    }


def on_terminal(words: list[str]) -> Run:
    screen, terminal = os.openpty()
    moments, shown = [time.monotonic()], b""
    process = subprocess.Popen([sys.executable, "-m", "triadic", *words], stdout=terminal, stderr=terminal)
    os.close(terminal)
    # Reading fails once the command has closed the terminal.
    with suppress(OSError), open(screen, "rb", buffering=0) as stream:
        while text := stream.read(65536):
            moments.append(time.monotonic())
            shown += text
    _, status, usage = os.wait4(process.pid, 0)
    moments.append(time.monotonic())
    process.returncode = status
    if status and b"past the limit" not in shown:
        raise RuntimeError(f"{' '.join(words)} failed: {shown[-500:].decode(errors='replace')}")
    return Run(moments[-1] - moments[0], np.diff(moments).max(), usage.ru_maxrss / 1e6, bool(status))


def stop_after(words: list[str], seconds: float) -> float:
    """Return the time from a real Ctrl-C to the end of the process."""
    command = [sys.executable, "-m", "triadic", *words]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        time.sleep(seconds)
        sent = time.monotonic()
        process.send_signal(signal.SIGINT)
    return time.monotonic() - sent


def measure(name: str, copies: int, chosen: set[str], folder: Path) -> dict[str, object]:
    events, path = load(name), data_path("events", name)
    if copies > 1:
        td.write(events := enlarged(events, copies), path := folder / "events.csv")
    elif not path.is_dir():
        path = data_path("logs", f"{name}.csv.gz")
    source = [str(path)] + ["--no-ignore-case"] * path.is_file()
    calls = {label: [own[0], *source, *own[1:]] for label, own in commands(events, folder).items()}
    wanted = {"info", *(chosen & {*calls} or {*calls} - ON_REQUEST)}
    runs = {label: on_terminal(words) for label, words in calls.items() if label in wanted}
    slowest = max(runs, key=lambda label: runs[label].seconds)
    stop = stop_after(calls[slowest], min(runs[slowest].seconds * 0.6, 20))
    return {
        "log": name,
        **{label: f"{run.seconds:.1f}{', refused' * run.is_refused}" for label, run in runs.items()},
        "× info": round(runs[slowest].seconds / runs["info"].seconds),
        "silence": round(max(run.silence for run in runs.values()), 1),
        "Ctrl-C": round(stop, 2),
        "GB": round(max(run.gigabytes for run in runs.values()), 1),
    }


def main(words: set[str]) -> None:
    # A background job ignores Ctrl-C, and the commands would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    names = [name for name in log_names() if name in words] or log_names()
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(name, 10 if "10" in words else 1, words, Path(folder)) for name in names]
    show("Seconds with start-up; then the worst ratio, silence, wait for Ctrl-C and memory", rows)


if __name__ == "__main__":
    main({*sys.argv[1:]})

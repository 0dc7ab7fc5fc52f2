"""What one large event costs as it doubles, and what the large commits of a real history cost."""

import subprocess
import sys
from functools import partial

import triadic as td
from benches.common import MAX_SIZE, data_path, fresh, load, show, timed

CALLS = {
    "count_triangles": td.count_triangles,
    "Forecaster": lambda events: td.Forecaster().fit(events).top(10),
    "ClosureRanker": lambda events: td.ClosureRanker().fit(events).top(10),
    "Completer": lambda events: td.Completer().fit(events).suggest(events.nodes[:2]),
}


def seconds(events: td.Events) -> dict[str, float]:
    return {name: timed(call, partial(fresh, events), 3)[0] for name, call in CALLS.items()}


def main() -> None:
    groups, rows = list(td.simulate.group_events(200, 5000, 5, rng=0)), []
    for size in (1600, 3200, 6400):
        events = td.Events([*groups[:1000], range(190, 190 + size), *groups[1000:]])
        rows.append({"members": size, **seconds(events)})
    show("Seconds, with one large event among 5,000 small ones", rows)

    rows, path = [], str(data_path("logs", "commits-igraph.csv.gz"))
    for limit in (MAX_SIZE, None):
        command = [sys.executable, "-m", "triadic", "predict", path, "--no-ignore-case"]
        run = partial(
            subprocess.run,
            command + ["--max-size", str(limit)] * bool(limit),
            capture_output=True,
            check=True,
        )
        rows.append(
            {
                "max_size": limit or "none",
                **seconds(load("commits-igraph", limit)),
                "triadic predict": timed(run)[0],
            }
        )
    show("Seconds on commits-igraph", rows)


if __name__ == "__main__":
    main()

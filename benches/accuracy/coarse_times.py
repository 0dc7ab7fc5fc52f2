"""What the ranker expects when a log's times are replaced by one or two, against exact times."""

import numpy as np

import triadic as td
from benches.common import DOMAINS, MAX_SIZE, load, show


def expected(events: td.Events) -> float:
    return float(td.ClosureRanker().fit(events).decision_function(td.triangles(events, "open")).sum())


def main() -> None:
    rows = []
    for name in DOMAINS:
        events = load(name, MAX_SIZE)
        groups, exact = list(events), expected(events)
        coarse = (td.Events(groups, np.arange(len(groups)) * count // len(groups)) for count in (1, 2))
        ratios = dict(zip(("one time", "two times"), (expected(own) / exact for own in coarse), strict=True))
        rows.append({"data": name, "expected closures": exact, **ratios})
    show("Expected closures with exact times, and the ratio to that with coarse ones", rows)


if __name__ == "__main__":
    main()

"""Scoring all open triangles of tags-ask-ubuntu, in units of igraph's time for listing triangles."""

import triadic as td
from benches.common import fresh, in_child, load, show, timed, to_igraph
from triadic.closure import HEURISTICS, local_scores

NAME = "tags-ask-ubuntu"


def each(events: td.Events, names: tuple[str, ...]) -> None:
    sets = td.triangles(events, "open")
    for name in names:
        td.Heuristic(name).fit(events).decision_function(sets)


def main() -> None:
    calls = {
        "eight local heuristics, by local_scores": lambda events: local_scores(
            events, td.triangles(events, "open")
        ),
        "eight local heuristics, one by one": lambda events: each(events, HEURISTICS[:8]),
        "four walk scores": lambda events: each(events, HEURISTICS[8:12]),
        "the ranker's fit and top(100)": lambda events: td.ClosureRanker().fit(events).top(100),
    }
    unit = timed(to_igraph(load(NAME).to_graph().adjacency).list_triangles)[0]
    times = {name: timed(call, lambda: fresh(load(NAME)))[0] for name, call in calls.items()}
    show(
        f"igraph takes {unit:.2f} s",
        [{"call": name, "seconds": own, "× igraph": own / unit} for name, own in times.items()],
    )
    peak = in_child("from benches.common import load", f"td.ClosureRanker().fit(load({NAME!r})).top(100)")[1]
    print(f"\nThe ranker peaks at {peak:.2f} GB.")


if __name__ == "__main__":
    main()

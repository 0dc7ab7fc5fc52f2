"""The forecaster against its baselines, and against HyperSearch. Arguments select parts.

Events of more than 25 members are left out, the cut is at 80% of the times, and the measure is the
precision of the top K, for K the number of true sets or 1,000 if that is less.
"""

import sys

import pandas as pd

import triadic as td
from benches.common import DOMAINS, MAX_SIZE, geometric_mean, load, show
from benches.priors import without_domain

NAMES = [name for name in DOMAINS if name != "basket-online-retail"]
TASKS = {"pairs": {"size": 2}, "triples": {"size": 3}, "groups": {"size": None, "repeats": True}}
#: The largest event that is kept, and the recall that Choo et al. (ICDM 2025) show in their figures.
HYPERSEARCH = {
    "email-Enron": (8, 0.161),
    "email-Eu": (5, 0.124),
    "contact-primary-school": (8, 0.073),
    "tags-ask-ubuntu": (8, 0.120),
}


def precisions(events: td.Events, methods: list[str] | None, **task: object) -> pd.Series:
    (cut,) = td.backtest(events, methods, candidates="all", k=1000, **task).cuts
    return pd.Series(
        {name: own.precision_at(min(1000, cut.n_closures)) for name, own in cut.rankings.items()}
    )


def against_baselines(task: str) -> None:
    rows = {}
    for name in NAMES:
        found = precisions(load(name, MAX_SIZE), None, **TASKS[task])
        with without_domain(DOMAINS[name]):
            unseen = precisions(load(name, MAX_SIZE), ["forecaster"], **TASKS[task]).iloc[0]
        best = found.drop("forecaster").max()
        ratios = [(own + 0.005) / (best + 0.005) for own in (found["forecaster"], unseen)]
        rows[name] = [best, found["forecaster"], *ratios]
    table = pd.DataFrame(rows, ["best baseline", "forecaster", "ratio", "ratio, domain unseen"]).T
    table.loc["geometric mean"] = table.iloc[:, 2:].apply(geometric_mean)
    show(f"Precision on {task}", table.rename_axis("data"))


def new_groups() -> None:
    rows = []
    for name, (largest, published) in HYPERSEARCH.items():
        groups = [frozenset(group) for group in load(name) if 2 <= len(group) <= largest]
        events, cut = td.Events(groups), int(0.8 * len(groups))
        past = events.split(at=cut - 1)[0]
        known = set(past.nodes.tolist())
        truth = {group for group in groups[cut:] if known.issuperset(group)} - set(groups[:cut])
        top = td.Forecaster(size=None).fit(past).top(len(truth))
        recall = len(truth.intersection(map(frozenset, top.members))) / len(truth)
        rows.append(
            {"data": name, "HyperSearch": published, "forecaster": recall, "ratio": recall / published}
        )
    rows.append({"data": "geometric mean", "ratio": geometric_mean([row["ratio"] for row in rows])})
    show("Recall of new whole groups, among as many predictions", rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*TASKS, "new_groups"]:
        new_groups() if part == "new_groups" else against_baselines(part)

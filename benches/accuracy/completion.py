"""The completer against six baselines on every log, and its calibration.

One known member is hidden in each of 1,000 events of the last 20%. The measure is the mean
reciprocal rank, cut at 10, and a ratio adds 0.005 to both figures.
"""

import numpy as np
import pandas as pd

import triadic as td
from benches import priors
from benches.accuracy.forecasts import NAMES
from benches.common import DOMAINS, MAX_SIZE, geometric_mean, load, show
from triadic.data.internal import count_past_with_future, nodes_of
from triadic.data.sets import SetList
from triadic.predict.completion.backtesting import Trial
from triadic.predict.completion.baselines import BASELINES

SEEDS = range(3)


def ratio(ours: float, theirs: float) -> float:
    return (ours + 0.005) / (theirs + 0.005)


def from_one_member(events: td.Events) -> float:
    """With one member given and all others missing: the precision of the top five, over that of the share."""
    trial = Trial.of(events, count_past_with_future(events, 0.8), 1000, 0)
    given, missing = trial.hidden[:, None], trial.matrix(trial.queries)
    found = td.Completer().fit(trial.past).suggest_many(trial.past.nodes[given], 5)
    ours = missing[found.group.to_numpy(), nodes_of(trial.past).index.get_indexer(found.node)].mean()
    queries, past = trial.matrix(SetList.of_rows(given)), trial.matrix()
    scores = BASELINES["conditional_share"](past)(queries) + 1e-9 * past.sum(axis=0)
    scores[queries.nonzero()] = -1
    return ratio(
        ours, missing[np.arange(len(given)).repeat(5), np.argpartition(-scores, 5)[:, :5].ravel()].mean()
    )


def main() -> None:
    rows, bands = [], []
    for name in DOMAINS:
        events = load(name, MAX_SIZE)
        results = [td.backtest_completion(events, random_state=seed) for seed in SEEDS]
        mrr = sum(result.table.mrr for result in results) / len(SEEDS)
        with priors.without_domain(DOMAINS[name]):
            unseen = [td.backtest_completion(events, "completer", random_state=seed).table for seed in SEEDS]
        best, calibration = mrr.drop("completer").idxmax(), results[0].calibration
        rows.append(
            {
                "log": name,
                "completer": mrr.completer,
                "best baseline": best,
                "its mrr": mrr[best],
                "ratio": ratio(mrr.completer, mrr[best]),
                "domain unseen": ratio(pd.concat(unseen).mrr.mean(), mrr[best]),
                "from one member": from_one_member(events),
                "expected / found": (calibration.suggestions @ calibration.score)
                / (calibration.suggestions @ calibration.right),
            }
        )
        bands.append(calibration)
    table = pd.DataFrame(rows).set_index("log")
    show("Completion, as the mean of three draws", table)
    for column in ("ratio", "domain unseen", "from one member"):
        print(
            f"{column}, over the protocol's {len(NAMES)} logs: {geometric_mean(table.loc[NAMES, column]):.3f}"
        )

    def pooled(band: pd.DataFrame) -> pd.Series:
        means = np.average(band[["score", "right"]], axis=0, weights=band.suggestions)
        return pd.Series([int(band.suggestions.sum()), *means], ["suggestions", "score", "right"], object)

    show(
        "Calibration of the top ten, over all logs",
        pd.concat(bands).groupby("band", observed=True).apply(pooled),
    )


if __name__ == "__main__":
    main()

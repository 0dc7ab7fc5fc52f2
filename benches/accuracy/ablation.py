"""What each mechanism of the learned predictors is worth: the accuracy without it, over that with it.

Only the first 80% of each log is used, and the pooled weights have seen no log of its domain.
"""

import warnings
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache, partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import triadic as td
from benches import priors
from benches.accuracy.forecasts import NAMES, precisions
from benches.common import DOMAINS, MAX_SIZE, geometric_mean, load, show
from triadic import _core
from triadic.predict.learning import model
from triadic.predict.learning.past import feature_table
from triadic.predict.learning.settings import SETTINGS

FEATURES = feature_table(_core.feature_names(True), SETTINGS)
LEARN, POOL = model.learn, priors.pool


def without(columns: pd.Series) -> AbstractContextManager[Any]:
    def learn(examples: Any, prior: np.ndarray, settings: Any, unused: Any = None) -> np.ndarray:
        return LEARN(examples, prior, settings, columns.to_numpy()[: len(prior)])

    return patch.object(model, "learn", learn)


VARIANTS = {
    "nothing": nullcontext(),
    "the pooled prior": patch.object(priors, "pool", lambda *args, **options: 0 * POOL(*args, **options)),
    "learning from the data itself": patch.dict(vars(SETTINGS), shrinkage=1e12),
    "shrinkage": patch.dict(vars(SETTINGS), shrinkage=1.0),
    "all windows but the last": patch.dict(vars(SETTINGS), max_windows=1),
    "Volterra kernels": without(FEATURES.feature == "Volterra kernels"),
    "the pairs' features": without(FEATURES.subject == "pairs"),
    "the members' features": without(FEATURES.subject == "members"),
    "the least and the greatest": without(FEATURES.statistic != "mean"),
    "decay": without(FEATURES.half_life < np.inf),
}


def lift(events: td.Events) -> float:
    """A handful of closures would only add noise."""
    with warnings.catch_warnings(action="ignore"):
        result = td.backtest(events, "ranker")
    return result.table.lift.iloc[0] if result.n_closures >= 10 else np.nan


def measure() -> pd.DataFrame:
    rows, pooled = {}, cache(partial(priors.pool, settings=BASE))
    for name in NAMES:
        events = load(name, MAX_SIZE).split(0.8)[0]
        with patch.object(model, "pooled_weights", partial(pooled, without=DOMAINS[name])):
            rows[name] = {
                "ranker": lift(events),
                "ranker, 1,500 events": lift(events.split(min(1, 1500 / len(events)))[0]),
                "new pairs": precisions(events, ["forecaster"], size=2).iloc[0] + 0.005,
                "new triples": precisions(events, ["forecaster"], size=3).iloc[0] + 0.005,
            }
    return pd.DataFrame(rows).T


#: A copy, so that the examples for pooling are drawn once, whatever a variant sets.
BASE = replace(SETTINGS)


def main() -> None:
    results = {}
    for name, variant in VARIANTS.items():
        with variant:
            results[name] = measure()
    full = results.pop("nothing")
    ratios = {
        name: (own / full).apply(lambda column: geometric_mean(column.dropna()))
        for name, own in results.items()
    }
    show(
        "Accuracy without each mechanism, as a share of that with all",
        pd.DataFrame(ratios).T.rename_axis("without"),
    )


if __name__ == "__main__":
    main()

"""What each mechanism of the completer is worth, and what fitted Volterra kernels or EASE would add.

Only the first 80%, 70% and 60% of each log are used, each cut at its own 80%. Figures are ratios to
the completer as it is.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd

import triadic as td
from benches import priors
from benches.accuracy.completion import ratio
from benches.common import DOMAINS, MAX_SIZE, geometric_mean, load, show
from triadic import _core
from triadic.data.internal import count_past_with_future, nodes_of
from triadic.predict.completion import completer, training
from triadic.predict.completion.backtesting import Trial, measure
from triadic.predict.completion.baselines import MAX_EASE_NODES, ease
from triadic.predict.learning import model
from triadic.predict.learning.logistic import fit_softmax
from triadic.predict.learning.past import feature_table
from triadic.predict.learning.settings import SETTINGS

CASES = [(name, part) for name in DOMAINS for part in (0.8, 0.7, 0.6)]
FEATURES = feature_table(_core.Completion.feature_names(), SETTINGS)
WITHOUT = {
    "votes by pairs and by the whole query": FEATURES.feature.isin(
        ["exactly this group", "with all members", "with pairs of members"]
    ),
    "ties": FEATURES.subject == "ties",
    "the node's own history and fit": FEATURES.subject.isin(["node", "fit", "query size"]),
    "the two shortest half-lives": FEATURES.half_life < 0.1,
}
#: The completer's best so many are ranked again, with one more feature.
RERANKED = 20


@cache
def trial_of(name: str, part: float) -> Trial:
    events = load(name, MAX_SIZE).split(part)[0]
    return Trial.of(events, count_past_with_future(events, 0.8), 2000, 0)


def mrr(trial: Trial) -> float:
    return measure(trial.ranks_in(trial.suggestions(td.Completer().fit(trial.past), 10)), 10)["mrr"]


def mrr_without(unused: np.ndarray) -> list[float]:
    original = training.learn_weights

    def learn(windows: list[training.Questions], prior: np.ndarray, *settings: float) -> np.ndarray:
        blanked = [replace(own, features=own.features * ~unused) for own in windows]
        return original(blanked, prior, *settings) * ~unused

    with patch.object(training, "learn_weights", learn):
        pooled = {name: priors.pool(name) for name in priors.COMPLETION}
        with patch.object(model, "pooled_weights", pooled.get):
            return [mrr(trial_of(*case)) for case in CASES]


def volterra_logits(trial: Trial, found: pd.DataFrame) -> np.ndarray:
    """h0 + Σ h1 + Σ h2 of the converged model, for each suggestion."""
    fitted = td.VolterraClosure(half_lives=[0.25], solver="newton").fit(trial.past)
    members = pd.Series(trial.queries.to_tuples(nodes_of(trial.past))).explode().infer_objects()
    terms, logits = found[["group", "node"]].reset_index(), np.zeros(len(found))
    for order in range(3):
        if order:
            terms = terms.join(members.rename("ab"[order - 1]), on="group")
        kernels = terms.merge(fitted.kernels(order))
        logits += np.bincount(kernels["index"], kernels.value, len(found))
    return logits


def ease_scores(trial: Trial, found: pd.DataFrame) -> np.ndarray:
    if len(trial.past.nodes) > MAX_EASE_NODES:
        return np.zeros(len(found))
    scores = ease(trial.matrix(), 10)(trial.matrix(trial.queries))
    return np.arcsinh(scores[found.group, nodes_of(trial.past).index.get_indexer(found.node)] / 0.03)


def reranked(trial: Trial, feature: Callable[[Trial, pd.DataFrame], np.ndarray]) -> tuple[float, float]:
    """Return the measure with the feature added, and alone. Its weight is learned on the other half
    of these very questions, which favours it.
    """
    found = trial.suggestions(td.Completer().fit(trial.past), RERANKED)
    design = np.column_stack([np.log(found.score), feature(trial, found)]).reshape(-1, RERANKED, 2)
    right, scores = found.right.to_numpy().reshape(-1, RERANKED), np.empty(design.shape[:2])
    for half in (0, 1):
        taught = right.any(axis=1) & (np.arange(len(right)) % 2 != half)
        choices = design[taught] - design[taught][right[taught]][:, None]
        offered = np.ones(choices.shape[:2], bool)
        weights = fit_softmax(choices, offered, np.ones(len(choices)), np.array([1.0, 0]), np.ones(2))
        scores[half::2] = design[half::2] @ weights

    def measured(scores: np.ndarray) -> float:
        ranks = pd.DataFrame(-scores).rank(axis=1, method="first").to_numpy()
        return measure(np.where(right, ranks, np.inf).min(axis=1), 10)["mrr"]

    return measured(scores), measured(design[:, :, 1])


def main() -> None:
    trials, figures = [trial_of(*case) for case in CASES], {}
    for label, unused in WITHOUT.items():
        figures[f"without {label}"] = mrr_without(unused.to_numpy())
    for label, change in {
        "without the hedge": {"hedge": 0},
        "without learning from the log itself": {"completion_cuts": (1.0,)},
        "with one training cut, not six": {"completion_cuts": (0.8,)},
    }.items():
        with patch.object(completer, "SETTINGS", replace(SETTINGS, **change)):
            figures[label] = list(map(mrr, trials))
    plain = pd.Series(list(map(mrr, trials)), pd.MultiIndex.from_tuples(CASES))
    ratios = {label: ratio(np.array(values), plain) for label, values in figures.items()}
    # The kernels take far longer to fit than all else, so these run at one cut.
    first = plain[:, 0.8]
    added, alone = np.transpose([reranked(trial_of(name, 0.8), volterra_logits) for name in first.index])
    with_ease = np.array([reranked(trial_of(name, 0.8), ease_scores)[0] for name in first.index])
    ratios["with fitted Volterra kernels added"] = ratio(added, first)
    ratios["its best 20, ranked by those kernels"] = ratio(alone, first)
    ratios["with EASE added"] = ratio(with_ease, first)
    by_log = pd.DataFrame({label: own.groupby(level=0).agg(geometric_mean) for label, own in ratios.items()})
    summary = {"mean": by_log.apply(geometric_mean), "worst log": by_log.min(), "best log": by_log.max()}
    show("The completer, changed", pd.DataFrame(summary).map("{:.3f}".format).rename_axis("change"))


if __name__ == "__main__":
    main()

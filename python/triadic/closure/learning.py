"""The ranker's statistics: a logistic regression that is shrunk towards label-free weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from .. import _core
from .windows import Examples

Vector = NDArray[np.float64]

FEATURES = pd.DataFrame(_core.feature_names(), columns=["subject", "feature", "half_life", "statistic"])
IS_VOLTERRA = (FEATURES.feature == "Volterra kernels").to_numpy()

#: The precision of the normal prior on each standardised weight.
SHRINKAGE = np.where(FEATURES.statistic == "mean", 150.0, 400.0)
#: The other candidates weigh at most this many times the closures. Rarer closures than that would
#: leave the fit to the few top candidates that happen to be in the sample.
MAX_ODDS = 30.0
#: About this many of a window's other candidates are kept.
N_OTHERS = 2500


@dataclass(frozen=True)
class Window:
    """The examples from one cut."""

    #: Standardised within the window, so that a growing network does not shift them.
    features: NDArray[np.float32]
    closed: NDArray[np.bool_]
    #: Each example's share of the closures, or of the other candidates.
    shares: Vector
    n_candidates: int
    n_closures: int
    n_closing_events: int

    @classmethod
    def of(cls, examples: Examples, features: NDArray[np.float64], prior: Vector) -> Self:
        """Keep the closures, and thin the others: mostly those that nobody would pick."""
        means, deviations = standardise(features, examples.weights)
        scaled = (features - means) / deviations
        others = np.flatnonzero(~examples.closed)
        appeal = np.exp(np.clip(0.7 * scaled[others] @ prior, -1, 5))
        chances = (
            np.minimum(N_OTHERS * appeal / appeal.sum(), 1)
            if len(others) > N_OTHERS
            else np.ones(len(others))
        )
        kept = np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0
        rows = np.concatenate([np.flatnonzero(examples.closed), others[kept]])
        # Closures of one event are not independent, so those of a large one count less.
        shares = np.concatenate([part / part.sum() for part in (examples.siblings**-0.5, 1 / chances[kept])])
        counts = examples.n_candidates, examples.n_closures, examples.n_closing_events
        return cls(scaled[rows].astype(np.float32), examples.closed[rows], shares, *counts)

    @property
    def is_useful(self) -> bool:
        return bool(self.closed.any() and not self.closed.all())

    @property
    def odds_against(self) -> float:
        return self.n_candidates / self.n_closures - 1

    def weights(self, max_odds: float) -> Vector:
        """All closures together weigh as much as the number of their events."""
        return (
            self.shares * self.n_closing_events * np.where(self.closed, 1, min(max_odds, self.odds_against))
        )


def standardise(features: NDArray[np.float64], weights: Vector) -> tuple[Vector, Vector]:
    """Return each column's mean and deviation; a constant column's deviation is infinite."""
    shares = weights / max(weights.sum(), 1)
    means = shares @ features
    deviations = np.sqrt(shares @ np.square(features - means))
    return means, np.where(deviations > 1e-4, deviations, np.inf)


def _on_means(*entries: tuple[str, str, float, float, float]) -> Vector:
    """Give weights to features by subject, name and range of half-lives."""
    weights = np.zeros(len(FEATURES))
    half_life = FEATURES.half_life.fillna(np.inf)
    for subject, feature, shortest, longest, weight in entries:
        named = (FEATURES.subject == subject) & (FEATURES.feature == feature) & (FEATURES.statistic == "mean")
        weights[named & half_life.between(shortest, longest)] += weight
    return weights


_ANY = (0, np.inf)
_RECENT = (0, 0.1)
_LATEST = (0, 0.01)
_EVER = (np.inf, np.inf)
_SUPPORT = _on_means(
    ("pairs", "meetings", *_EVER, 0.1),
    ("pairs", "new groups", *_EVER, 0.3),
    ("pairs", "new groups", *_RECENT, 0.07),
    ("pairs", "common neighbours", *_ANY, 0.1),
    ("pairs", "closed triangles", *_ANY, 0.3),
    ("pairs", "closed share", *_ANY, 0.1),
    ("pairs", "age of last meeting", *_ANY, -0.07),
    ("members", "new groups", *_RECENT, 0.07),
    ("members", "age of last event", *_ANY, -0.07),
)
#: Added after learning. The future often differs from the recent past, as an afternoon's lessons
#: do from lunch, and long-run ties and structure are what holds then.
HEDGE = _on_means(
    ("pairs", "meetings", *_EVER, 0.2),
    ("pairs", "closed triangles", *_ANY, 0.15),
    ("pairs", "recent similarity", *_ANY, 0.15),
)


def prior_weights(volterra: bool) -> Vector:
    """The Volterra score leads; pairs that are well embedded, or lately in new groups, add to it."""
    lead = ("set", "Volterra kernels") if volterra else ("pairs", "meetings")
    return _SUPPORT + _on_means((*lead, *_ANY, 0.25), (*lead, *_LATEST, 0.15))


def learn(windows: list[Window], overlap: int, prior: Vector, used: NDArray[np.bool_]) -> Vector:
    """Return the most probable weights, hedged. Each window has its own intercept."""
    useful = [w for w in windows if w.is_useful]
    if not useful:
        return prior + HEDGE
    closed = np.concatenate([window.closed for window in useful])
    weights = np.concatenate([window.weights(MAX_ODDS) / overlap for window in useful])
    intercepts = np.eye(len(useful), dtype=np.float32).repeat(
        [len(window.features) for window in useful], axis=0
    )
    design = np.hstack(
        [np.concatenate([window.features[:, used] for window in useful]), intercepts], dtype=np.float64
    )
    centre = np.concatenate([prior[used], np.full(len(useful), -4.0)])
    precision = np.concatenate([SHRINKAGE[used], np.full(len(useful), 1e-3)])

    def objective(theta: Vector) -> tuple[float, Vector]:
        logits, pull = design @ theta, precision * (theta - centre)
        loss = weights @ (np.logaddexp(0, logits) - closed * logits) + pull @ (theta - centre) / 2
        return loss, (weights * (expit(logits) - closed)) @ design + pull

    def hessian(theta: Vector) -> NDArray[np.float64]:
        chances = expit(design @ theta)
        scaled = np.multiply(design, np.sqrt(weights * chances * (1 - chances))[:, None], dtype=np.float32)
        return np.asarray(scaled.T @ scaled + np.diag(precision))

    result = minimize(objective, centre, jac=True, hess=hessian, method="trust-exact", options={"gtol": 1e-3})
    learned = np.zeros(len(prior))
    learned[used] = result.x[: used.sum()]
    return learned + HEDGE

"""Turns the ranker's scores into probabilities: ceiling * sigmoid(slope * score + intercept).

A plain logistic curve would promise near certainty to the most extreme of millions of candidates,
but even the likeliest sets often fail to meet.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from .learning import Vector, Window

#: Before any evidence, one closure among this many candidates is assumed.
PRIOR_CANDIDATES = 20
#: Normal priors on the log of the slope and on the log-odds of the ceiling.
PRIOR_MEANS = np.array([-0.4, 0.0])
PRIOR_DEVIATIONS = np.array([0.15, 0.7])


class Calibration(NamedTuple):
    slope: float
    intercept: float
    ceiling: float


def calibrate(windows: list[Window], overlap: int, weights: Vector, scores: Vector) -> Calibration:
    """The curve's shape comes from the windows. Its intercept gives `scores`, a sample of today's
    candidates, the rate of closure of the recent windows.
    """
    slope, ceiling = _shape([window for window in windows if window.is_useful], overlap, weights)
    recency = 0.5 ** (np.arange(len(windows)) / overlap) / overlap
    closures = recency @ [window.n_closures for window in windows]
    rate = float(closures + 1) / float(
        recency @ [window.n_candidates for window in windows] + PRIOR_CANDIDATES
    )
    ceiling = max(ceiling, min(2 * rate, (1 + rate) / 2))
    logits = slope * scores if len(scores) else np.zeros(1)
    intercept = brentq(
        lambda shift: ceiling * expit(logits + shift).mean() - rate, -50 - logits.max(), 50 - logits.min()
    )
    return Calibration(slope, float(intercept), float(ceiling))


def _shape(windows: list[Window], overlap: int, weights: Vector) -> tuple[float, float]:
    theta = PRIOR_MEANS
    if windows:
        scores = np.concatenate([window.features @ weights for window in windows])
        closed = np.concatenate([window.closed for window in windows])
        counts = np.concatenate([window.weights(np.inf) for window in windows]) / overlap
        offsets = np.concatenate(
            [np.full(len(window.closed), -np.log(window.odds_against)) for window in windows]
        )

        def objective(theta: Vector) -> tuple[float, Vector]:
            slope, ceiling = np.exp(theta[0]), expit(theta[1])
            rising = np.maximum(expit(slope * scores + offsets + theta[2]), 1e-300)
            chances = ceiling * rising
            errors = counts * (chances - closed) / (1 - chances)
            pull = (theta[:2] - PRIOR_MEANS) / PRIOR_DEVIATIONS
            gradient = [
                slope * (errors * scores) @ (1 - rising),
                errors.sum() * (1 - ceiling),
                errors @ (1 - rising),
            ]
            loss = pull @ pull / 2 - counts @ np.log(np.where(closed, chances, 1 - chances))
            return loss, gradient + np.append(pull / PRIOR_DEVIATIONS, 0)

        bounds = [(-3, 3), (-10, 10), (-30, 30)]
        theta = minimize(
            objective, [*PRIOR_MEANS, 0], jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-13
        ).x
    return float(np.exp(theta[0])), float(expit(theta[1]))

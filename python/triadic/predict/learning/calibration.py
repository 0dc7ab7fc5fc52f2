"""Turns scores into probabilities: ceiling * sigmoid(slope * score + intercept).

This is Platt scaling (Platt, 1999) with an upper asymptote. A plain logistic curve would promise
near certainty to the most extreme of millions of candidates, but even those often fail to meet.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from .examples import Examples
from .logistic import Matrix, Vector
from .settings import Settings


class Calibration(NamedTuple):
    slope: float
    intercept: float
    ceiling: float


#: A window's examples, and their scores.
Scored = tuple[Examples, Matrix]


def calibrate(
    held_out: list[Scored], rate: float, scores: Vector, stand_for: Vector, settings: Settings
) -> Calibration:
    """The curve's shape comes from the held-out windows. Its intercept gives today's candidates, of
    which `scores` is a weighted sample, a mean probability of `rate`.
    """
    slope, ceiling = _shape(held_out, settings)
    ceiling = max(ceiling, min(2 * rate, (1 + rate) / 2))
    logits, shares = (
        (slope * scores, stand_for / stand_for.sum()) if len(scores) else (np.zeros(1), np.ones(1))
    )
    intercept = brentq(
        lambda shift: ceiling * shares @ expit(logits + shift) - rate, -60 - logits.max(), 60 - logits.min()
    )
    return Calibration(slope, float(intercept), float(ceiling))


def recent_rate(examples: list[Examples], n_today: float, grows: bool, settings: Settings) -> float:
    """Return the share of candidates that met within a horizon, the latest windows counting most."""
    recency = settings.recency ** np.arange(len(examples))
    met = recency @ [own.n_met for own in examples]
    # A cut among events of one time hides how ties fade, and so overstates what more candidates
    # would add. To that extent the number that met is carried forward, and not their share.
    sizes = [own.n_candidates ** (1 - own.window.tied) * n_today**own.window.tied for own in examples]
    windows = [own.window for own in examples]
    lengths = [own.exposure * (1 if grows else own.scale ** (1 - own.tied)) for own in windows]
    exposed = recency @ np.multiply(sizes, lengths)
    # Jeffreys' half a meeting keeps the rate above zero. It is spread over today's candidates if
    # they are more, so that with no evidence they are not expected to meet even once between them.
    rate = met / (exposed + 1) + 0.5 / (max(exposed, n_today) + settings.fewest_candidates)
    return float(min(rate, 1 - 0.5 / (exposed + 1)))


def _shape(held_out: list[Scored], settings: Settings) -> tuple[float, float]:
    """Return the most probable slope and ceiling."""
    centre, spread = np.transpose([settings.log_slope, settings.ceiling_odds])
    theta = centre
    if held_out:
        examples, scores = (
            [own[0] for own in held_out],
            np.concatenate([own[1] for own in held_out], dtype=float),
        )
        met = np.concatenate([own.met for own in examples])
        counts = np.concatenate([own.evidence for own in examples])
        offsets = np.repeat([own.log_odds for own in examples], [len(own.met) for own in examples])

        def objective(theta: Vector) -> tuple[float, Vector]:
            slope, ceiling = np.exp(theta[0]), expit(theta[1])
            rising = np.maximum(expit(slope * scores + offsets + theta[2]), 1e-300)
            chances = ceiling * rising
            errors = counts * (chances - met) / (1 - chances)
            pull = (theta[:2] - centre) / spread
            gradient = [
                slope * (errors * scores) @ (1 - rising),
                errors.sum() * (1 - ceiling),
                errors @ (1 - rising),
            ]
            loss = pull @ pull / 2 - counts @ np.log(np.where(met, chances, 1 - chances))
            return loss, gradient + np.append(pull / spread, 0)

        bounds = [(-3, 3), (-10, 10), (-30, 30)]
        theta = minimize(objective, [*centre, 0], jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x
    return float(np.exp(theta[0])), float(expit(theta[1]))

"""Standardisation and logistic regression, for everything here that learns."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit, logsumexp, softmax

Vector = NDArray[np.float64]
Matrix = NDArray[np.floating]

MAX_STEPS = 50


class Standardizer(NamedTuple):
    """Shifts and scales each column of features."""

    means: Vector
    deviations: Vector

    @classmethod
    def of(cls, features: Matrix, weights: Vector, min_deviation: float = 0) -> Self:
        """Measure weighted rows. `min_deviation` is added to each deviation, in quadrature."""
        shares = weights / max(weights.sum(), 1)
        means = np.asarray(shares @ features, np.float64)
        return cls.of_moments(means, np.sqrt(shares @ np.square(features - means) + min_deviation**2))

    @classmethod
    def of_moments(cls, means: Vector, deviations: Vector) -> Self:
        """A constant column is only shifted."""
        return cls(means, np.where(deviations > 1e-6, deviations, 1))

    def apply(self, features: Matrix) -> Matrix:
        return (features - self.means.astype(features.dtype)) / self.deviations.astype(features.dtype)

    def unscale(self, weights: Vector, intercept: float = 0) -> tuple[list[float], float]:
        """Return the weights and intercept that give the same scores on the raw features."""
        slopes = weights / self.deviations
        return slopes.tolist(), float(intercept - slopes @ self.means)


def fit_logistic(
    design: Matrix,
    labels: NDArray[np.bool_],
    weights: Vector,
    centre: Vector,
    precision: Vector,
    tol: float = 1e-4,
) -> Vector:
    """Return the most probable coefficients of a weighted logistic regression.

    Each coefficient has a normal prior with this `centre` and `precision`.
    """

    def misfit(logits: Vector) -> float:
        return float(weights @ np.logaddexp(0, np.where(labels, -logits, logits)))

    def derivatives(logits: Vector) -> tuple[Matrix, Matrix]:
        chances = expit(logits)
        scaled = design * np.sqrt(weights * chances * (1 - chances)).astype(design.dtype)[:, None]
        return (weights * (chances - labels)).astype(design.dtype) @ design, scaled.T @ scaled

    return _newton(design, misfit, derivatives, centre, precision, tol)


def fit_softmax(
    design: Matrix,
    offered: NDArray[np.bool_],
    weights: Vector,
    centre: Vector,
    precision: Vector,
    tol: float = 1e-4,
) -> Vector:
    """As `fit_logistic`, for choices of one among several (McFadden, 1974).

    `design` is choices × options × features, less the features of the option that was chosen.
    `offered` marks the options that exist.
    """
    rows, absent = design.reshape(-1, design.shape[2]), np.where(offered, 0, -np.inf)

    def misfit(logits: Vector) -> float:
        return float(weights @ logsumexp(logits.reshape(absent.shape) + absent, axis=1))

    def derivatives(logits: Vector) -> tuple[Matrix, Matrix]:
        chances = softmax(logits.reshape(absent.shape) + absent, axis=1).astype(design.dtype)
        means, shares = (chances[:, None] @ design)[:, 0], weights.astype(design.dtype)
        scaled = (design - means[:, None]).reshape(rows.shape)
        scaled *= np.sqrt(shares[:, None] * chances).reshape(-1, 1)
        return shares @ means, scaled.T @ scaled

    return _newton(rows, misfit, derivatives, centre, precision, tol)


def _newton(
    design: Matrix,
    misfit: Callable[[Vector], float],
    derivatives: Callable[[Vector], tuple[Matrix, Matrix]],
    centre: Vector,
    precision: Vector,
    tol: float,
) -> Vector:
    """Minimise the misfit of `design @ theta` and the prior's penalty, by Newton's method.

    The steps end when one would gain less than `tol` (Boyd and Vandenberghe 2004, section 9.5).
    """

    def loss(theta: Vector, logits: Vector) -> float:
        return misfit(logits) + float(precision @ np.square(theta - centre) / 2)

    theta, logits = centre, (design @ centre.astype(design.dtype)).astype(np.float64)
    least = loss(theta, logits)
    for _ in range(MAX_STEPS):
        slope, curvature = derivatives(logits)
        gradient, hessian = slope + precision * (theta - centre), curvature.astype(np.float64)
        # Rounding must not make the Hessian of collinear features indefinite.
        hessian += np.diag(precision + 100 * np.finfo(design.dtype).eps * hessian.diagonal())
        step = cho_solve(cho_factor(hessian, check_finite=False), -gradient, check_finite=False)
        change, length = (design @ step.astype(design.dtype)).astype(np.float64), 1.0
        while (trial := loss(theta + length * step, logits + length * change)) > least and length > 1e-9:
            length /= 2
        theta, logits, least = theta + length * step, logits + length * change, trial
        if -gradient @ step / 2 < tol:
            break
    return theta

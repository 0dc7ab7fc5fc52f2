"""Standardisation and logistic regression, for everything here that learns."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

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
    """Return the most probable coefficients of a weighted logistic regression, by Newton's method.

    Each coefficient has a normal prior with this `centre` and `precision`. The steps end when one
    would gain less than `tol` in log-probability (Boyd and Vandenberghe 2004, section 9.5).
    """

    def loss(theta: Vector, logits: Vector) -> float:
        misfit = np.logaddexp(0, np.where(labels, -logits, logits))
        return float(weights @ misfit + precision @ np.square(theta - centre) / 2)

    theta, logits = centre, (design @ centre.astype(design.dtype)).astype(np.float64)
    least = loss(theta, logits)
    for _ in range(MAX_STEPS):
        chances = expit(logits)
        gradient = (weights * (chances - labels)).astype(design.dtype) @ design + precision * (theta - centre)
        scaled = design * np.sqrt(weights * chances * (1 - chances)).astype(design.dtype)[:, None]
        hessian = (scaled.T @ scaled).astype(np.float64)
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

"""Chooses each node's terms: a lasso path proposes supports, and least squares judges them.

The lasso (Tibshirani, 1996) minimises the squared error plus a penalty times the sum of the absolute
weights. Its path is the sequence of solutions as the penalty falls, and a support is the set of terms
with non-zero weights. The judge is the extended BIC (Chen and Chen, 2008), which charges each term
log(rows) + 2 log(candidates).

All nodes follow their paths in step, so that one matrix product checks every node's optimality
conditions against every term. Each node solves only on its working set: the terms that have
violated those conditions, or nearly.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import orth

from .. import _core
from .scaling import Indices, Matrix, Vector

#: Each penalty is this share of the one before.
RATIO = 0.7
MAX_STEPS = 40
#: A working set grows by at least this many terms, the most correlated, when any is missing.
GROWTH = 10
#: A path ends once this many terms have entered past the best support.
PATIENCE = 15
#: Residuals below this share of a signal's variance are the rounding of single precision.
EXACT = 1e-12


@dataclass(frozen=True)
class Regression:
    """One node's problem. With a `whitener`, the target and the fixed columns are already whitened."""

    #: Terms × rows, with unit variance. All nodes share it.
    design: NDArray[np.float32]
    target: Vector
    #: Rows × the constant and the inputs, which are not penalised.
    fixed: Matrix
    allowed: NDArray[np.bool_]
    #: The number of candidates that the criterion charges for.
    n_searched: int
    whitener: sparse.csr_array | None = None
    #: Each term's standard deviation after whitening.
    spreads: NDArray[np.float32] | None = None

    def columns(self, terms: Indices) -> NDArray[np.floating]:
        if self.whitener is None or self.spreads is None:
            return self.design[terms]
        return (self.whitener @ self.design[terms].T / self.spreads[terms]).T

    def first(self, count: int) -> "Regression":
        return replace(
            self,
            design=self.design[:, :count],
            target=self.target[:count],
            fixed=self.fixed[:count],
            whitener=None if self.whitener is None else self.whitener[:count, :count],
        )


class Path:
    """One node's lasso, with its intercept and inputs projected out."""

    def __init__(self, problem: Regression) -> None:
        self.problem = problem
        self.basis, self.n = orth(problem.fixed), problem.design.shape[1]
        self.target = self.residual = self._project(problem.target)
        self.working, self.columns = np.empty(0, np.intp), np.empty((0, self.n))
        self.gram, self.theta = np.empty((0, 0)), np.empty(0)
        self.price = math.log(self.n) + 2 * math.log(max(problem.n_searched, 1))
        self.max_terms = (self.n - self.basis.shape[1]) // 2
        #: At each penalty, the support's positions in the working set.
        self.supports: list[Indices] = []
        self.costs: list[float] = []
        self.penalty = self.last_penalty = math.inf

    def _project(self, values: NDArray[np.floating]) -> Vector:
        return np.asarray(values - (values @ self.basis) @ self.basis.T)

    def probe(self) -> Vector:
        """Return the vector whose product with a term is that of the residual with the whitened term."""
        return self.residual if self.problem.whitener is None else self.residual @ self.problem.whitener

    def advance(self, correlations: Vector, alpha: float | None) -> bool:
        """Take the residual's correlations with all terms; return whether the path goes on."""
        scores = np.abs(correlations) * self.problem.allowed
        if self.problem.spreads is not None:
            scores /= self.problem.spreads
        if self.penalty == math.inf:
            self.penalty = float(scores.max(initial=0))
            self.last_penalty = max(self.penalty * RATIO**MAX_STEPS, 1e-7) if alpha is None else alpha
        scores[self.working] = 0
        if not (scores > self.penalty * 1.001).any():
            self.supports.append(np.flatnonzero(self.theta))
            self.costs.append(self.cost(self.supports[-1]))
            excess = len(self.supports[-1]) - len(self.supports[int(np.argmin(self.costs))])
            exhausted = alpha is None and (excess > PATIENCE or len(self.supports[-1]) >= self.max_terms)
            if self.penalty <= self.last_penalty or exhausted:
                return False
            self.penalty = max(self.penalty * RATIO, self.last_penalty)
        count = min(int(np.count_nonzero(scores > self.penalty * RATIO)), max(GROWTH, len(self.working)))
        if count and (scores > self.penalty).any():
            self._add(np.argpartition(-scores, count - 1)[:count])
        if len(self.working):
            self.theta = _core.lasso(self.gram, self.columns @ self.target / self.n, self.penalty, self.theta)
            self.residual = self.target - self.theta @ self.columns
        return True

    def _add(self, terms: Indices) -> None:
        self.columns = np.vstack([self.columns, self._project(self.problem.columns(terms))])
        self.working = np.concatenate([self.working, terms])
        self.theta = np.concatenate([self.theta, np.zeros(len(terms))])
        self.gram = self.columns @ self.columns.T / self.n

    def _least_squares(self, support: Indices) -> tuple[Vector, Vector, float]:
        """Return the coefficients, the inverse Gram matrix's diagonal and the mean squared error."""
        inverse = np.linalg.inv(self.gram[np.ix_(support, support)] + EXACT * np.eye(len(support)))
        columns = self.columns[support]
        theta = inverse @ (columns @ self.target / self.n)
        return (
            theta,
            inverse.diagonal().astype(np.float64),
            float(np.mean(np.square(self.target - theta @ columns))),
        )

    def _criterion(self, error: float, count: int) -> float:
        """The extended BIC, with the small-sample correction of AICc."""
        # With many terms for the samples, the error falls by chance faster than log(n) pays for.
        correction = 2 * count * (count + 1) / max(self.n - self.basis.shape[1] - count - 1, 1e-3)
        return self.n * math.log(max(error, EXACT)) + count * self.price + correction

    def cost(self, support: Indices) -> float:
        return self._criterion(self._least_squares(support)[2], len(support))

    def best(self) -> Indices:
        """Drop terms one at a time from the longest support, and return the best one on the way.

        This backward elimination removes the terms that the lasso let in only to make up for its
        shrinkage of the true ones.
        """
        support = max(self.supports, key=len)
        seen = list(zip(self.costs, self.supports, strict=True))
        theta, variances, _ = self._least_squares(support)
        while len(support):
            support = np.delete(support, np.argmin(theta**2 / variances))
            theta, variances, error = self._least_squares(support)
            seen.append((self._criterion(error, len(support)), support))
        return self.working[min(seen, key=lambda entry: (entry[0], len(entry[1])))[1]]


def _follow_paths(problems: list[Regression], alpha: float | None = None) -> list[Path]:
    """Follow every node's path down to `alpha`, or until its criterion has stopped improving."""
    design = problems[0].design
    running = paths = list(map(Path, problems))
    while running:
        products = np.array([path.probe() for path in running], np.float32) @ design.T
        correlations = products / design.shape[1]
        running = [path for path, own in zip(running, correlations, strict=True) if path.advance(own, alpha)]
    return paths


def _validated(problems: list[Regression], share: float = 0.75) -> list[Indices]:
    """Choose, on the last rows, the smallest support within one standard error of the best."""
    count, chosen = int(share * len(problems[0].target)), []
    for problem, path in zip(problems, _follow_paths([own.first(count) for own in problems]), strict=True):
        supports = sorted([path.best(), *(path.working[support] for support in path.supports)], key=len)
        errors = []
        for support in supports:
            columns = np.hstack([problem.fixed, problem.columns(support).T])
            weights = np.linalg.lstsq(columns[:count], problem.target[:count])[0]
            errors.append(np.square(problem.target[count:] - columns[count:] @ weights))
        excess = np.array(errors) - errors[np.mean(errors, axis=1).argmin()]
        close = excess.mean(axis=1) <= excess.std(axis=1) / math.sqrt(excess.shape[1]) + EXACT
        chosen.append(supports[close.argmax()])
    return chosen


def select(problems: list[Regression], alpha: str | float) -> list[Indices]:
    """Return each problem's terms, by "bic", by "validation" or at a fixed penalty."""
    if alpha == "validation":
        return _validated(problems)
    if isinstance(alpha, str):
        return [path.best() for path in _follow_paths(problems)]
    return [path.working[path.supports[-1]] for path in _follow_paths(problems, alpha)]

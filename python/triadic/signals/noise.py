"""Models what a node's terms leave unexplained as an autoregression on its own past.

Least squares takes rows to be independent. Where they are not, unrelated signals seem related
(Granger and Newbold, 1974). Filtering both sides of an equation by the autoregression of its noise
makes the rows independent again, and leaves the kernels as they are.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, sparse, special

from .scaling import Indices, Matrix, Vector

#: The chance that any node of a table of independent rows is taken to be autocorrelated.
FALSE_ALARMS = 0.01
#: The longest memory, in rows: enough for a year of days.
MAX_ORDER = 400
#: The most coefficients in the whitening matrices of all nodes (1.2 GB).
MAX_COEFFICIENTS = 100_000_000
#: A variance below this share of the signal's is rounding error.
NEGLIGIBLE = 1e-10
#: No stretch of rows is taken to have less than this share of the mean variance.
QUIETEST = 0.01


@dataclass(frozen=True)
class Autoregression:
    """u(t) = a_1 u(t - 1) + ... + a_p u(t - p) + innovation, given by its partial autocorrelations."""

    partials: tuple[float, ...] = ()

    @property
    def order(self) -> int:
        return len(self.partials)

    def _by_order(self) -> Matrix:
        """Row q holds the best predictor from only q earlier values (the Levinson recursion)."""
        table = np.zeros((self.order + 1, self.order))
        for q, partial in enumerate(self.partials):
            table[q + 1, :q] = table[q, :q] - partial * table[q, :q][::-1]
            table[q + 1, q] = partial
        return table

    @cached_property
    def coefficients(self) -> Vector:
        return self._by_order()[-1].copy()

    def _shares(self) -> Vector:
        """The share of the variance that is left after predicting from 0, 1, ... earlier values."""
        return np.cumprod([1, *(1 - np.square(self.partials))])

    def whitener(self, rows: Indices) -> sparse.csr_array:
        """Return the matrix that makes the noise at `rows` independent, and keeps its variance.

        Rows at the start or after a gap are predicted from the few before them, and weigh less.
        """
        position = np.arange(len(rows))
        run_starts = np.maximum.accumulate(np.where(np.diff(rows, prepend=-2) > 1, position, 0))
        known = np.minimum(position - run_starts, self.order)
        offsets = np.concatenate([[0], np.cumsum(known + 1)])
        row = np.repeat(position, known + 1)
        lag = np.arange(len(row)) - offsets[row]
        weights = (
            np.column_stack([np.ones(self.order + 1), -self._by_order()]) / np.sqrt(self._shares())[:, None]
        )
        return sparse.csr_array((weights[known[row], lag], row - lag, offsets), (len(rows),) * 2)

    def power_gain(self, n_rows: int) -> Vector:
        """Return how the whitener scales the power at each frequency of a cosine transform."""
        response = fft.rfft([1, *-self.coefficients], 2 * n_rows)[:n_rows]
        return np.abs(response) ** 2 / self._shares()[-1]

    def expected(self, noise: Vector) -> Vector:
        """Predict each value from those before it, back to the last missing one."""
        if not self.order:
            return np.zeros(len(noise))
        known, table = ~np.isnan(noise), self._by_order()
        position = np.arange(len(noise))
        run = position - np.maximum.accumulate(np.where(known, -1, position))
        usable = np.minimum(np.concatenate([[0], run])[:-1], self.order)
        filled, result = np.nan_to_num(noise), np.zeros(len(noise))
        for lag in range(1, min(self.order + 1, len(noise))):
            result[lag:] += table[usable[lag:], lag - 1] * filled[:-lag]
        return result


def fit_noise(residuals: Vector, rows: Indices, n_nodes: int) -> Autoregression:
    """Return the autoregression of one node's residuals at `rows`; of order 0 if they seem independent."""
    if not is_autocorrelated(residuals, rows, n_nodes):
        return Autoregression()
    known = _with_gaps(np.ones(len(rows)), rows) > 0
    return _burg(_with_gaps(residuals - residuals.mean(), rows), known, _longest_order(len(rows), n_nodes))


def is_autocorrelated(values: Vector, rows: Indices, n_nodes: int) -> bool:
    """The portmanteau test of Ljung and Box (1978), at every number of lags up to the longest order."""
    if values.var() < NEGLIGIBLE:
        return False
    n, series, longest = (
        len(rows),
        _with_gaps(values - values.mean(), rows),
        _longest_order(len(rows), n_nodes),
    )
    length = fft.next_fast_len(len(series) + longest, real=True)
    covariances = fft.irfft(np.abs(fft.rfft(series, length)) ** 2, length)[: longest + 1]
    squares = np.square(covariances[1:] / covariances[0]) / (n - np.arange(1, longest + 1))
    return bool((n * (n + 2) * np.cumsum(squares) > _critical_values(longest, n_nodes)).any())


def precision_weights(innovations: Vector) -> Vector:
    """Return weights, about 1, that even out a slowly changing variance such as that of a growing signal.

    The variance is a moving average over the square root of the number of rows on either side.
    """
    squares = np.square(innovations - innovations.mean())
    local = ndimage.uniform_filter1d(squares, 2 * math.isqrt(len(squares)) + 1)
    # The floor keeps a stretch in which the signal stands still from outweighing all the rest.
    precisions = 1 / np.maximum(local, max(QUIETEST * squares.mean(), NEGLIGIBLE))
    return np.sqrt(precisions / precisions.mean())


def _longest_order(n_rows: int, n_nodes: int) -> int:
    return min(n_rows // 4, MAX_ORDER, max(MAX_COEFFICIENTS // (n_nodes * n_rows), 2))


def _with_gaps(values: Vector, rows: Indices) -> Vector:
    """Put the values at their times, with zeros between."""
    series = np.zeros(rows[-1] - rows[0] + 1)
    series[rows - rows[0]] = values
    return series


@lru_cache(maxsize=16)
def _critical_values(longest: int, n_nodes: int) -> Vector:
    """The false alarms are shared among the nodes, and among the lags with most for the short ones."""
    lags = np.arange(1, longest + 1)
    return special.chdtri(lags, FALSE_ALARMS / (n_nodes * lags * (lags + 1)))


def _burg(series: Vector, known: NDArray[np.bool_], longest: int) -> Autoregression:
    """Burg's method, which minimises the forward and backward errors, with the order by AIC.

    Its models are always stable. AIC suits the task because too long a filter costs a little power,
    while one that is too short gives false kernels.
    """
    forward, backward, n = series, series, int(known.sum())
    partials, costs, share = [], [0.0], 1.0
    for order in range(1, longest + 1):
        known = known[1:] & known[:-1]
        forward, backward = forward[1:] * known, backward[:-1] * known
        power, count = forward @ forward + backward @ backward, np.count_nonzero(known)
        if share < NEGLIGIBLE or count < n / 4 or not power:
            break
        partial = float(np.clip(2 * (forward @ backward) / power, NEGLIGIBLE - 1, 1 - NEGLIGIBLE))
        forward, backward = forward - partial * backward, backward - partial * forward
        partials.append(partial)
        share *= 1 - partial**2
        costs.append(costs[-1] + count * np.log1p(-(partial**2)) + 2 * n / (n - order - 1))
    return Autoregression(tuple(partials[: np.argmin(costs)]))

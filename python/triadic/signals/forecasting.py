"""Forecasts by running the equations forward, with intervals."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .equations import System
from .sample import Sample
from .scaling import Indices, Matrix, Vector

#: The simulated futures behind an interval. Their spread is then known to about 2%.
N_PATHS = 1000
#: Keeps an explosive model finite, in standard deviations.
LARGEST = 1e50


def run_forward(
    system: System,
    signals: Matrix,
    noise: Matrix,
    inputs: Matrix,
    origins: Indices,
    shocks: Iterator[Matrix] | None = None,
) -> Iterator[Matrix]:
    """Yield nodes × origins for each step ahead. An origin is the first time that is not known."""
    memory, order, n = system.lags[-1], system.noise_order, len(signals)
    # Both are nodes × origins × time. The last time of `window` is the one being forecast.
    window = np.pad(signals, ((0, 0), (0, 1)))[:, origins[:, None] + np.arange(-memory, 1)]
    past_noise = np.pad(noise, ((0, 0), (order, 0)))[:, origins[:, None] + np.arange(order)]
    coefficients = np.array(
        [np.pad(own.noise.coefficients, (0, order - own.noise.order))[::-1] for own in system.equations]
    )
    now = np.arange(len(origins)) * (memory + 1) + memory
    for step in count():
        new_noise = np.einsum("iot,it->io", past_noise, coefficients) + (next(shocks) if shocks else 0)
        given = inputs.take(origins + step, axis=1, mode="clip")
        values = np.clip(system.explained(window.reshape(n, -1), given, now) + new_noise, -LARGEST, LARGEST)
        yield values
        window[:, :, -1] = values
        window = np.roll(window, -1, axis=2)
        past_noise = np.dstack([past_noise, new_noise])[:, :, 1:]


class Start(NamedTuple):
    """The last rows of the signals and of their noise, and the inputs from then to the last step."""

    signals: Matrix
    noise: Matrix
    inputs: Matrix


class TrackRecord(NamedTuple):
    """What a back-test found."""

    #: For each node, whether its naive forecast is its last value rather than its mean.
    wanders: NDArray[np.bool_]
    #: Nodes × steps ahead: the share of a forecast's distance from the naive one that is kept.
    trust: Matrix
    #: Nodes × steps ahead: the root mean square of the errors; 0 where there are none.
    errors: Matrix
    #: The number of rows that were forecast.
    n_rows: int


@dataclass(frozen=True)
class Extrapolator:
    system: System
    record: TrackRecord
    #: Nodes × rows: the one-step errors of the fit.
    innovations: Matrix
    #: The last fitted rows.
    last_signals: Matrix
    last_inputs: Matrix
    #: The noise's share of the variance that the terms leave to it and to the inputs.
    noise_shares: Vector

    @classmethod
    def of(cls, system: System, sample: Sample, record: TrackRecord) -> Self:
        signals, inputs, rows = sample.signals, sample.inputs, sample.rows
        innovations = (signals - system.predict(signals, inputs))[:, rows]
        noise, with_inputs = (system.noise(signals, own)[:, rows].var(axis=1) for own in (inputs, 0 * inputs))
        shares = np.minimum(noise / np.maximum(with_inputs, 1e-12), 1)
        last = (values[:, -system.memory :].copy() for values in (signals, inputs))
        return cls(system, record, innovations, next(last), next(last), shares)

    def start(self, signals: Matrix, past_inputs: Matrix | None, future_inputs: Matrix) -> Start:
        signals = signals[:, -self.system.memory :]
        if past_inputs is None and np.array_equal(signals, self.last_signals, equal_nan=True):
            past_inputs = self.last_inputs
        if past_inputs is None:
            # Unknown inputs look like noise, so only the noise's usual share is carried forward.
            inputs = np.zeros((len(future_inputs), signals.shape[1]))
            noise = self.system.noise(signals, inputs) * self.noise_shares[:, None]
        else:
            inputs = past_inputs[:, -self.system.memory :]
            noise = self.system.noise(signals, inputs)
        return Start(signals, noise, np.hstack([inputs, future_inputs]))

    def _paths(self, start: Start, n_paths: int, shocks: Iterator[Matrix] | None = None) -> Iterator[Matrix]:
        origin = start.signals.shape[1]
        steps = run_forward(self.system, *start, np.full(n_paths, origin), shocks)
        return islice(steps, start.inputs.shape[1] - origin)

    def _nearest_tested(self, steps: int) -> Indices:
        return np.minimum(np.arange(1, steps + 1), self.record.trust.shape[1])

    def forecast(self, start: Start) -> Matrix:
        """Return nodes × steps. Past the tested steps, the trust goes on falling at the same rate."""
        values = np.hstack(list(self._paths(start, 1)))
        tested = self._nearest_tested(values.shape[1])
        naive = np.nan_to_num(start.signals[:, -1:]) * self.record.wanders[:, None]
        return naive + (values - naive) * self.record.trust[:, tested - 1] ** (
            np.arange(1, len(tested) + 1) / tested
        )

    def margins(self, start: Start, level: float) -> Matrix:
        """Return the intervals' half-widths.

        A residual bootstrap gives the spread if the model is right. The back-test's errors include
        a wrong model too, but are few. The larger of the two is used, with Student's quantile.
        """
        rng = np.random.default_rng(0)
        shocks = (self.innovations[:, rng.integers(self.innovations.shape[1], size=N_PATHS)] for _ in count())
        simulated = np.array([values.std(axis=1) for values in self._paths(start, N_PATHS, shocks)]).T
        tested = self._nearest_tested(simulated.shape[1])
        # Past the tested steps, the back-test's errors grow as the simulated spread does.
        growth = np.maximum(simulated / np.maximum(simulated[:, tested - 1], 1e-12), 1)
        spreads = np.maximum(simulated, self.record.errors[:, tested - 1] * growth)
        # The errors of forecasts h steps ahead overlap, so only one in h is independent.
        freedom = np.maximum(self.record.n_rows / tested, 2)
        return spreads * special.stdtrit(freedom, (1 + level) / 2)

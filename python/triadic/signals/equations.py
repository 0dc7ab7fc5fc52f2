"""A fitted model: one equation for each node, on standardised signals."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import compress, product

import numpy as np

from .noise import Autoregression
from .scaling import Indices, Matrix, Scaled, Vector
from .terms import Combine, Term, evaluate


@dataclass(frozen=True)
class Equation:
    """signal = constant + inputs + terms + noise."""

    inputs: list[int]
    terms: list[Term]
    #: Of the constant, the inputs and the terms, in that order.
    weights: Vector
    #: Each term's standard deviation in the equation, as a share of that of the signal.
    effects: Vector
    noise: Autoregression

    @property
    def input_weights(self) -> Vector:
        return self.weights[1 : 1 + len(self.inputs)]

    @property
    def term_weights(self) -> Vector:
        return self.weights[1 + len(self.inputs) :]


@dataclass(frozen=True)
class System:
    equations: list[Equation]
    g: Combine
    lags: list[int]
    #: Each signal's lowest and highest value, as columns, within which the higher-order terms hold it.
    bounds: tuple[Matrix, Matrix] | None = None

    @property
    def noise_order(self) -> int:
        return max(equation.noise.order for equation in self.equations)

    @property
    def memory(self) -> int:
        """The number of earlier rows that a prediction can depend on."""
        return self.lags[-1] + self.noise_order

    def explained(self, signals: Matrix, inputs: Matrix, rows: Indices) -> Matrix:
        """Return nodes × rows: the equations without their noise. `inputs` holds only those rows."""
        terms = list({term: None for equation in self.equations for term in equation.terms})
        position = {term: index for index, term in enumerate(terms)}
        values = evaluate(terms, signals, rows, self.g, np.float64, self.bounds)
        return np.array(
            [
                own.weights[0]
                + own.input_weights @ inputs[own.inputs]
                + own.term_weights @ values[[position[term] for term in own.terms]]
                for own in self.equations
            ]
        )

    def _decompose(self, signals: Matrix, inputs: Matrix) -> tuple[Matrix, Matrix]:
        """Return what the terms explain at each time, and the noise that its own past predicts."""
        rows = np.arange(self.lags[-1], signals.shape[1])
        explained = np.full(signals.shape, np.nan)
        explained[:, rows] = self.explained(signals, inputs[:, rows], rows)
        pairs = zip(self.equations, signals - explained, strict=True)
        return explained, np.array([equation.noise.expected(noise) for equation, noise in pairs])

    def predict(self, signals: Matrix, inputs: Matrix) -> Matrix:
        return np.add(*self._decompose(signals, inputs))

    def noise(self, signals: Matrix, inputs: Matrix) -> Matrix:
        """Return what the terms leave unexplained; where that is not known, its expected value."""
        explained, expected = self._decompose(signals, inputs)
        return np.where(np.isnan(signals - explained), expected, signals - explained)

    def raw_kernels(self, node: int, signals: Scaled, inputs: Scaled) -> dict[Term, float]:
        """Multiply a node's equation out, into kernels of the signals in their own units."""
        equation, means, scales = self.equations[node], signals.means, signals.scales
        shift = equation.input_weights @ (inputs.means / inputs.scales)[equation.inputs]
        kernels = defaultdict(
            float, {Term((), 0): means[node] + scales[node] * (equation.weights[0] - shift)}
        )
        for term, weight in zip(equation.terms, equation.term_weights * scales[node], strict=True):
            if self.g is not np.prod and len(term.nodes) > 1:
                kernels[term] += weight
                continue
            # Each factor (x - mean) / scale contributes either its x or its mean.
            for keeps in product((False, True), repeat=len(term.nodes)):
                kept = tuple(compress(term.nodes, keeps))
                factors = (
                    (1 if keep else -means[j]) / scales[j] for j, keep in zip(term.nodes, keeps, strict=True)
                )
                kernels[Term(kept, term.lag if kept else 0)] += weight * math.prod(factors)
        return kernels

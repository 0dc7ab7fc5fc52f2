"""The estimator: checks its arguments, and reports results in the signals' own units and labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._checks import number, one_of, plural, whole_number
from .._estimator import Estimator, check_fitted
from .._parallel import blas_threads, check_jobs
from ..data import Graph
from ..data.internal import graph_from_codes
from ..data.labels import Nodes, encode
from .backtesting import fit_extrapolator
from .equations import System
from .fitting import fit_equations
from .forecasting import Extrapolator, Start
from .sample import Sample
from .scaling import Matrix, Scaled
from .terms import COMBINERS, Combine, Term, find_candidates
from .timeline import continue_index

LETTERS = list("abcdefghijklmnopqrstuvwxyz")


class GraphVolterra(Estimator):
    """Explains each node's signal by the other nodes' signals, alone and in groups.

    x_i = h0 + Σ h1(j) x_j + Σ h2(j, k) g(x_j, x_k) + ... + inputs + noise, with few non-zero kernels.
    The noise may depend on its own past, so that a signal's persistence, trend or season is not
    mistaken for a link. A product may repeat a signal, as in x_j².
    Without inputs or lags, a kernel shows dependence, not direction.

    Parameters
    ----------
    order
        The most signals in one term. Order 1 is the linear structural equation model.
    g
        "product", "min", "max", or a symmetric function called as `g(values, axis=0)`. Other than
        the product, it is applied to the standardised signals.
    candidates
        The sets of nodes that may interact: a graph, for its cliques; a list of sets; or None for
        all combinations.
    lags
        0 relates simultaneous signals. A number L uses the L rows before instead, a node's own
        among them, and allows `forecast`. A list names the lags, and may include 0.
    exog_mode
        "own" gives each node one input, "shared" gives all inputs to all nodes. "auto" is "own"
        if the inputs have the columns of the signals.
    hierarchy
        Whether a set's kernel brings in the first-order kernels of all its pairs, both ways.
    alpha
        How terms are selected: "bic", "validation" on the last quarter of the rows, or a lasso
        penalty on the standardised signals. The selected terms are refitted by least squares.

    Examples
    --------
    >>> from triadic import simulate
    >>> X, exog, true = simulate.volterra_signals(rng=1)
    >>> len(GraphVolterra().fit(X, exog).kernels(2)), len(true[2])
    (24, 24)
    """

    nodes_: NDArray[Any]
    n_samples_: int
    _nodes: Nodes
    _system: System
    _extrapolator: Extrapolator | None
    _order: int
    _signals: Scaled
    _inputs: Scaled

    def __init__(
        self,
        order: int = 2,
        *,
        g: str | Combine = "product",
        candidates: Any = None,
        lags: int | Sequence[int] = 0,
        exog_mode: str = "auto",
        hierarchy: bool = True,
        alpha: str | float = "bic",
        n_jobs: int | None = None,
    ) -> None:
        self.order = order
        self.g = g
        self.candidates = candidates
        self.lags = lags
        self.exog_mode = exog_mode
        self.hierarchy = hierarchy
        self.alpha = alpha
        self.n_jobs = n_jobs

    def fit(self, X: Any, exog: Any = None) -> Self:
        """Fit to `X`, time × nodes. Rows with a missing value are left out, with a warning."""
        order = whole_number("order", self.order, 1, len(LETTERS))
        lags = self._check_lags()
        g = self.g if callable(self.g) else COMBINERS[one_of("g", self.g, COMBINERS)]
        alpha = (
            one_of("alpha", self.alpha, ("bic", "validation"))
            if isinstance(self.alpha, str)
            else number("alpha", self.alpha, positive=True)
        )
        signals = Scaled.of(X, "X")
        inputs = Scaled.of(np.empty((signals.n_rows, 0)) if exog is None else exog, "exog")
        nodes = encode(np.empty(0), signals.names)[1]
        sample = Sample.of(signals, inputs, lags, self.exog_mode)
        candidates = find_candidates(
            self.candidates, nodes, order, lags, len(sample.rows), powers=g is np.prod
        )
        if not isinstance(self.hierarchy, bool | np.bool_ | int):
            raise TypeError(f"hierarchy must be True or False, not {self.hierarchy!r}")
        fit = partial(fit_equations, candidates=candidates, g=g, alpha=alpha, hierarchy=self.hierarchy)
        with blas_threads(check_jobs(self.n_jobs)):
            extrapolator = fit_extrapolator(sample, g, fit, alpha == "bic") if lags[0] else None
            self._system = extrapolator.system if extrapolator else System(fit(sample), g, lags)
        self.nodes_, self.n_samples_ = nodes.labels, len(sample.rows)
        self._nodes, self._order, self._extrapolator = nodes, order, extrapolator
        self._signals, self._inputs = signals.without_values(), inputs.without_values()
        return self

    def _check_lags(self) -> list[int]:
        if isinstance(self.lags, Iterable):
            lags = sorted({whole_number("lags", lag, high=10_000) for lag in self.lags})
            if not lags:
                raise ValueError("lags must not be empty")
            return lags
        return list(range(1, whole_number("lags", self.lags, high=10_000) + 1)) or [0]

    def kernels(self, order: int) -> pd.DataFrame:
        """Return the non-zero kernels of one order: `node`, the term's `a`, `b`, ..., and `value`.

        They apply to the signals as given. With lags there is a `lag` column too.
        """
        check_fitted(self)
        order = whole_number("order", order, 0, self._order)
        found = sorted(
            (node, term.nodes, term.lag, value)
            for node in range(len(self._nodes))
            for term, value in self._system.raw_kernels(node, self._signals, self._inputs).items()
            if len(term.nodes) == order and (value or not order)
        )
        rows = np.array([(node, *members) for node, members, _, _ in found], np.intp).reshape(-1, order + 1)
        frame = self._nodes.frame(rows, ["node", *LETTERS])
        frame = frame.assign(lag=[row[2] for row in found]) if order and self._system.lags != [0] else frame
        return frame.assign(value=np.array([row[3] for row in found], np.float64))

    def input_weights(self) -> pd.DataFrame:
        """Return the weight of each exogenous input on each node: `node`, `input` and `value`."""
        check_fitted(self)
        rows = [
            (
                self.nodes_[node],
                self._inputs.names[own],
                value * self._signals.scales[node] / self._inputs.scales[own],
            )
            for node, equation in enumerate(self._system.equations)
            for own, value in zip(equation.inputs, equation.input_weights, strict=True)
        ]
        return pd.DataFrame(rows, columns=["node", "input", "value"])

    def noise_weights(self) -> pd.DataFrame:
        """Return the autoregression of each node's noise: `node`, `lag` and `value`.

        A node whose noise shows no autocorrelation has no rows.
        """
        check_fitted(self)
        rows = [
            (self.nodes_[node], lag, value)
            for node, equation in enumerate(self._system.equations)
            for lag, value in enumerate(equation.noise.coefficients, 1)
        ]
        return pd.DataFrame(rows, columns=["node", "lag", "value"])

    def _effects(self) -> Iterable[tuple[int, Term, float]]:
        check_fitted(self)
        for node, equation in enumerate(self._system.equations):
            yield from ((node, *pair) for pair in zip(equation.terms, equation.effects, strict=True))

    def interactions(self, size: int = 3) -> pd.DataFrame:
        """Rank the sets of `size` nodes by `strength`: their kernels' unit-free effects, as a norm."""
        squares: dict[tuple[int, ...], float] = defaultdict(float)
        for node, term, effect in self._effects():
            squares[tuple(sorted({node, *term.nodes}))] += effect**2
        size = whole_number("size", size, 2, self._order + 1)
        ranked = sorted((own for own in squares if len(own) == size), key=lambda own: -squares[own])
        frame = self._nodes.frame(np.array(ranked, np.intp).reshape(-1, size), LETTERS)
        return frame.assign(strength=np.sqrt([squares[own] for own in ranked]))

    @property
    def graph_(self) -> Graph:
        """An arc from j to i for each first-order kernel h1_i(j), weighted by its unit-free effect."""
        arcs = [
            (term.nodes[0], node, effect) for node, term, effect in self._effects() if len(term.nodes) == 1
        ]
        table = np.array(arcs).reshape(-1, 3)
        return graph_from_codes(table[:, :2].astype(np.intp), self._nodes, table[:, 2], directed=True)

    def _scaled_inputs(self, exog: Any, n_rows: int) -> Matrix:
        if exog is None and self._inputs.names:
            raise ValueError("the model was fitted with exog, so it needs exog here too")
        inputs = self._inputs.apply(np.empty((n_rows, 0)) if exog is None else exog, "exog")
        if inputs.shape[1] != n_rows:
            raise ValueError(f"exog must have {n_rows:,} rows, not {inputs.shape[1]:,}")
        return inputs

    def predict(self, X: Any, exog: Any = None) -> Any:
        """Return each signal as the others and its own past explain it.

        The result is NaN where a term needs a value that is missing.
        """
        check_fitted(self)
        signals = self._signals.apply(X, "X")
        predicted = self._system.predict(signals, self._scaled_inputs(exog, signals.shape[1]))
        return self._signals.restore(predicted, X, X.index if isinstance(X, pd.DataFrame) else None)

    def score(self, X: Any, exog: Any = None) -> float:
        """Return the R² of `predict` on `X`, averaged over the nodes.

        It is 1 for a perfect prediction, and below 0 for one that is worse than the mean of `X`.
        Give rows that the model was not fitted to.
        """
        check_fitted(self)
        signals = self._signals.apply(X, "X")
        predicted = self._system.predict(signals, self._scaled_inputs(exog, signals.shape[1]))
        known = ~np.isnan(signals - predicted)
        scores = [
            1 - np.square(signal - prediction)[rows].mean() / signal[rows].var()
            for signal, prediction, rows in zip(signals, predicted, known, strict=True)
            if rows.any() and np.ptp(signal[rows]) > 0
        ]
        if not scores:
            raise ValueError("a score needs a signal that varies over the rows that can be predicted")
        return float(np.mean(scores))

    def forecast(self, X: Any, steps: int = 1, exog: Any = None, *, past_exog: Any = None) -> Any:
        """Continue `X` by `steps` rows, and a data frame's index with it. Needs lags above 0.

        `exog` holds the inputs of the new rows. `past_exog` holds those of `X`. It sharpens the
        first steps where the noise is autocorrelated, and is not needed if `X` ends as the fitted rows do.
        """
        extrapolator, start = self._start_forecast(X, steps, exog, past_exog)
        return self._future(extrapolator.forecast(start), X)

    def forecast_interval(
        self, X: Any, steps: int = 1, exog: Any = None, *, level: float = 0.95, past_exog: Any = None
    ) -> tuple[Any, Any]:
        """Return `(low, high)` around `forecast`, meant to hold each value with the chance `level`."""
        if not 0 < (level := number("level", level)) < 1:
            raise ValueError(f"level must lie between 0 and 1, not {level:g}")
        extrapolator, start = self._start_forecast(X, steps, exog, past_exog)
        centre = extrapolator.forecast(start)
        margins = extrapolator.margins(start, level)
        return self._future(centre - margins, X), self._future(centre + margins, X)

    def _start_forecast(self, X: Any, steps: int, exog: Any, past_exog: Any) -> tuple[Extrapolator, Start]:
        check_fitted(self)
        whole_number("steps", steps, 1, 10**6)
        if self._extrapolator is None:
            raise ValueError("a forecast needs a model of earlier rows only, such as lags=1")
        signals, memory = self._signals.apply(X, "X"), self._system.lags[-1]
        n_rows = signals.shape[1]
        if n_rows < memory:
            raise ValueError(f"a forecast needs at least {plural(memory, 'row')}")
        future = self._scaled_inputs(exog, steps)
        past = None if past_exog is None else self._scaled_inputs(past_exog, n_rows)
        return self._extrapolator, self._extrapolator.start(signals, past, future)

    def _future(self, values: Matrix, X: Any) -> Any:
        index = continue_index(X.index, values.shape[1]) if isinstance(X, pd.DataFrame) else None
        return self._signals.restore(values, X, index)

"""The estimator: checks its input, selects terms, and reports kernels in the signals' own units."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, permutations
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._checks import number, one_of, plural, whole_number
from .._parallel import blas_threads, check_jobs
from ..data import Graph
from ..data.internal import graph_from_codes
from ..data.labels import Nodes, encode
from .scaling import Scaled, as_matrix
from .selection import Regression, validated, walk_paths
from .terms import COMBINERS, Candidates, Combine, Term, evaluate, find_candidates

MIN_ROWS = 10
LETTERS = list("abcdefghijklmnopqrstuvwxyz")


class GraphVolterra(BaseEstimator):  # type: ignore[misc]
    """Explains each node's signal by the other nodes' signals, alone and in groups.

    x_i = h0 + Σ h1(j) x_j + Σ h2(j, k) g(x_j, x_k) + ... + inputs, with few non-zero kernels.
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
    #: For each node: its terms; the weights of 1, its inputs and those terms; and their spreads.
    _fits: list[tuple[list[Term], NDArray[np.float64], NDArray[np.float64]]]
    _g: Combine
    _lags: list[int]
    _order: int
    _signals: Scaled
    _inputs: Scaled
    _used: list[list[int]]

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
        used = self._inputs_of_nodes(signals, inputs)
        rows = _complete_rows(signals, inputs, lags, max(map(len, used)))
        candidates = find_candidates(self.candidates, nodes, order, lags, len(rows))

        with blas_threads(check_jobs(self.n_jobs)):
            problem = _regression(candidates, signals, inputs, used, rows, g)
            if alpha == "validation":
                supports = validated(problem)
            elif isinstance(alpha, str):
                supports = [path.best() for path in walk_paths(problem)]
            else:
                supports = [path.working[path.supports[-1]] for path in walk_paths(problem, alpha)]
        terms = [{candidates.terms[index] for index in support} for support in supports]
        if self.hierarchy:
            _impose_hierarchy(terms)

        fits = []
        with blas_threads(1):
            for node, own in enumerate(terms):
                ordered = sorted(own, key=lambda term: (len(term.nodes), term.lag, term.nodes))
                columns = np.hstack(
                    [problem.inputs[node], evaluate(ordered, signals.values, rows, g, np.float64).T]
                )
                fits.append(
                    (ordered, np.linalg.lstsq(columns, problem.targets[node])[0], columns.std(axis=0))
                )
        self.nodes_ = nodes.labels
        self.n_samples_ = len(rows)
        self._nodes = nodes
        self._fits = fits
        self._g, self._lags, self._order, self._used = g, lags, order, used
        self._signals = signals.without_values()
        self._inputs = inputs.without_values()
        return self

    def _check_lags(self) -> list[int]:
        if isinstance(self.lags, Iterable):
            lags = sorted({whole_number("lags", lag, high=10_000) for lag in self.lags})
            if not lags:
                raise ValueError("lags must not be empty")
            return lags
        return list(range(1, whole_number("lags", self.lags, high=10_000) + 1)) or [0]

    def _inputs_of_nodes(self, signals: Scaled, inputs: Scaled) -> list[list[int]]:
        mode = one_of("exog_mode", self.exog_mode, ("auto", "own", "shared"))
        n = len(signals.names)
        if n < 1 + (self._check_lags() == [0]):
            raise ValueError(f"X has {plural(n, 'column')}; it must be time × nodes, with at least two nodes")
        if inputs.n_rows != signals.n_rows:
            raise ValueError(f"X has {signals.n_rows:,} rows, but exog has {inputs.n_rows:,}")
        by_name = set(inputs.names) == set(signals.names)
        if mode == "own" and len(inputs.names) not in {0, n}:
            raise ValueError(
                f"exog_mode='own' needs one input for each of the {n} nodes, not {len(inputs.names)}"
            )
        if mode == "auto" and len(inputs.names) == n and not by_name and inputs.named and signals.named:
            raise ValueError(
                "exog has as many columns as X, but other names; set exog_mode to 'own' or 'shared'"
            )
        if mode == "shared" or len(inputs.names) != n:
            return [list(range(len(inputs.names)))] * n
        return [[inputs.names.index(name) if by_name else node] for node, name in enumerate(signals.names)]

    def _expanded(self, node: int) -> dict[Term, float]:
        """Multiply the standardised model out, into kernels of the raw signals."""
        terms, theta, _ = self._fits[node]
        means = self._signals.means
        scales = self._signals.scales
        used = self._used[node]
        theta = theta * scales[node]
        constant = Term((), 0)
        kernels = defaultdict(float, {constant: means[node] + theta[0]})
        kernels[constant] -= theta[1 : 1 + len(used)] @ (self._inputs.means / self._inputs.scales)[used]
        for term, value in zip(terms, theta[1 + len(used) :], strict=True):
            if self._g is not np.prod and len(term.nodes) > 1:
                kernels[term] += value
                continue
            for size in range(len(term.nodes) + 1):
                for kept in combinations(term.nodes, size):
                    shift = math.prod(-means[j] for j in term.nodes if j not in kept)
                    kernels[Term(kept, term.lag if kept else 0)] += (
                        value * shift / scales[list(term.nodes)].prod()
                    )
        return kernels

    def kernels(self, order: int) -> pd.DataFrame:
        """Return the non-zero kernels of one order: `node`, the term's `a`, `b`, ..., and `value`.

        They apply to the signals as given. With lags there is a `lag` column too.
        """
        check_is_fitted(self)
        order = whole_number("order", order, 0, self._order)
        found = sorted(
            (node, term.nodes, term.lag, value)
            for node in range(len(self._nodes))
            for term, value in self._expanded(node).items()
            if len(term.nodes) == order and (value or not order)
        )
        rows = np.array([(node, *members) for node, members, _, _ in found], np.intp).reshape(-1, order + 1)
        frame = self._nodes.frame(rows, ["node", *LETTERS])
        frame = frame.assign(lag=[row[2] for row in found]) if order and self._lags != [0] else frame
        return frame.assign(value=np.array([row[3] for row in found], np.float64))

    def input_weights(self) -> pd.DataFrame:
        """Return the weight of each exogenous input on each node: `node`, `input` and `value`."""
        check_is_fitted(self)
        rows = [
            (
                self.nodes_[node],
                self._inputs.names[own],
                value * self._signals.scales[node] / self._inputs.scales[own],
            )
            for node, used in enumerate(self._used)
            for own, value in zip(used, self._fits[node][1][1:], strict=False)
        ]
        return pd.DataFrame(rows, columns=["node", "input", "value"])

    def _effects(self) -> Iterable[tuple[int, Term, float]]:
        """Each term's standard deviation, as a share of that of the node's signal."""
        check_is_fitted(self)
        for node, (terms, theta, spreads) in enumerate(self._fits):
            effects = np.abs(theta * spreads)[len(theta) - len(terms) :]
            yield from ((node, term, effect) for term, effect in zip(terms, effects, strict=True))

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

    def _predict_rows(
        self, signals: NDArray[np.float64], inputs: NDArray[np.float64], rows: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        columns = (
            np.vstack(
                [
                    np.ones(len(rows)),
                    inputs[used][:, rows],
                    evaluate(terms, signals, rows, self._g, np.float64),
                ]
            )
            for (terms, _, _), used in zip(self._fits, self._used, strict=True)
        )
        return np.array([fit[1] @ own for fit, own in zip(self._fits, columns, strict=True)])

    def _scaled_inputs(self, exog: Any, n_rows: int) -> NDArray[np.float64]:
        if exog is None and self._inputs.names:
            raise ValueError("the model was fitted with exog, so it needs exog here too")
        inputs = self._inputs.apply(np.empty((n_rows, 0)) if exog is None else exog, "exog")
        if inputs.shape[1] != n_rows:
            raise ValueError(f"exog must have {n_rows:,} rows, not {inputs.shape[1]:,}")
        return inputs

    def predict(self, X: Any, exog: Any = None) -> Any:
        """Return each signal as the others explain it; NaN where a value that it needs is missing."""
        check_is_fitted(self)
        signals = self._signals.apply(X, "X")
        rows = np.arange(self._lags[-1], signals.shape[1])
        predicted = np.full(signals.shape, np.nan)
        predicted[:, rows] = self._predict_rows(signals, self._scaled_inputs(exog, signals.shape[1]), rows)
        return self._signals.restore(predicted, X, X.index if isinstance(X, pd.DataFrame) else None)

    def forecast(self, X: Any, steps: int = 1, exog: Any = None) -> Any:
        """Continue `X` by `steps` rows; `exog` holds the inputs of those rows. Needs lags above 0."""
        check_is_fitted(self)
        steps, memory = whole_number("steps", steps, 1, 10**6), self._lags[-1]
        if self._lags[0] == 0:
            raise ValueError("a forecast needs a model of earlier rows only, such as lags=1")
        if len(as_matrix(X, "X")) < memory:
            raise ValueError(f"a forecast needs at least {plural(memory, 'row')}")
        signals = np.pad(self._signals.apply(X, "X")[:, -memory:], ((0, 0), (0, steps)))
        inputs = np.pad(self._scaled_inputs(exog, steps), ((0, 0), (memory, 0)))
        for row in range(memory, memory + steps):
            signals[:, [row]] = self._predict_rows(signals, inputs, np.array([row]))
        return self._signals.restore(signals[:, memory:], X, None)


def _complete_rows(signals: Scaled, inputs: Scaled, lags: list[int], n_inputs: int) -> NDArray[np.intp]:
    whole = np.asarray(~np.isnan(signals.values).any(axis=0))
    rows = np.arange(lags[-1], signals.n_rows)
    keep = np.logical_and.reduce([whole[rows - lag] for lag in {0, *lags}]) & ~np.isnan(
        inputs.values[:, rows]
    ).any(axis=0)
    if keep.sum() < MIN_ROWS + 2 * n_inputs:
        raise ValueError(
            f"too few rows: {keep.sum()} have no missing value, and a fit needs {MIN_ROWS + 2 * n_inputs}"
        )
    if not keep.all():
        warnings.warn(f"left out {plural(int((~keep).sum()), 'row')} with missing values", stacklevel=3)
    return rows[keep]


def _regression(
    candidates: Candidates,
    signals: Scaled,
    inputs: Scaled,
    used: list[list[int]],
    rows: NDArray[np.intp],
    g: Combine,
) -> Regression:
    design = evaluate(candidates.terms, signals.values, rows, g, np.float32)
    design -= design.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("ij,ij->i", design, design) / len(rows))
    if not np.isfinite(spreads).all():
        raise ValueError("g must give finite values")
    design /= np.maximum(spreads, 1e-6)[:, None]
    # A constant signal explains nothing, and needs no explaining.
    varies = np.asarray(signals.values.any(axis=1, where=~np.isnan(signals.values)))
    usable = (spreads > 1e-6) & (
        varies.all() or np.array([varies[list(term.nodes)].all() for term in candidates.terms])
    )
    own = [np.vstack([np.ones(len(rows)), inputs.values[columns][:, rows]]).T for columns in used]
    return Regression(design, signals.values[:, rows], own, candidates.allowed & usable & varies[:, None])


def _impose_hierarchy(terms: list[set[Term]]) -> None:
    for node, term in [(node, term) for node, own in enumerate(terms) for term in own if len(term.nodes) > 1]:
        for i, j in permutations({node, *term.nodes}, 2):
            terms[i].add(Term((j,), term.lag))

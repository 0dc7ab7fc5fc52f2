"""Fits the equations by feasible generalised least squares (Cochrane and Orcutt, 1949).

A node starts from the assumption that no other node explains it, so that its own past gets the
first claim on trends and seasons. Then the selection of terms under the noise model alternates with
the fit of the noise model to the residuals.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse

from .equations import Equation
from .noise import Autoregression, fit_noise, is_autocorrelated, precision_weights
from .sample import Sample
from .scaling import Indices, Matrix, Vector
from .selection import Regression, select
from .terms import Candidates, Combine, Term, evaluate

#: Both alternations nearly always settle sooner.
MAX_SELECTIONS = 4
MAX_REFITS = 10


def fit_equations(
    sample: Sample, candidates: Candidates, g: Combine, alpha: str | float, hierarchy: bool
) -> list[Equation]:
    design, candidates = _design(sample, candidates, g)
    equations = fit_own_past(sample, g)
    unsettled = list(range(sample.n_nodes))
    for _ in range(MAX_SELECTIONS):
        problems = _regressions(sample, design, candidates, {node: equations[node] for node in unsettled}, g)
        supports = dict(zip(unsettled, select(problems, alpha), strict=True))
        unsettled = []
        for node, support in supports.items():
            old = equations[node]
            new = equations[node] = _refit(sample, node, (candidates.terms[i] for i in support), g, old)
            if new is not old and (old.noise.order or new.noise.order):
                unsettled.append(node)
        if not unsettled:
            break
    return impose_hierarchy(sample, equations, g) if hierarchy else equations


def fit_own_past(sample: Sample, g: Combine) -> list[Equation]:
    """Fit each node on its inputs and its own past alone."""
    lags = [lag for lag in sample.lags if lag][: (len(sample.rows) - sample.min_rows) // 2 + 1]
    return [
        _refit(sample, node, [Term((node,), lag) for lag in lags if signal[sample.rows].any()], g)
        for node, signal in enumerate(sample.signals)
    ]


def impose_hierarchy(sample: Sample, equations: list[Equation], g: Combine) -> list[Equation]:
    """Add the first-order terms of all pairs within each set that has a higher-order term."""
    terms = [set(equation.terms) for equation in equations]
    for node, equation in enumerate(equations):
        for term in (term for term in equation.terms if len(term.nodes) > 1):
            for i, j in permutations({node, *term.nodes}, 2):
                terms[i].add(Term((j,), term.lag))
    return [_refit(sample, node, terms[node], g, old) for node, old in enumerate(equations)]


def _fixed_columns(sample: Sample, node: int) -> Matrix:
    return np.vstack([np.ones(len(sample.rows)), sample.inputs[sample.used[node]][:, sample.rows]]).T


def _columns(sample: Sample, node: int, terms: list[Term], g: Combine) -> Matrix:
    values = evaluate(terms, sample.signals, sample.rows, g, np.float64)
    return np.hstack([_fixed_columns(sample, node), values.T])


def _refit(
    sample: Sample, node: int, terms: Iterable[Term], g: Combine, old: Equation | None = None
) -> Equation:
    """Fit the weights and the noise in turn, starting from the noise of the `old` equation."""
    ordered = sorted(terms, key=lambda term: (len(term.nodes), term.lag, term.nodes))
    if old is not None and ordered == old.terms:
        return old
    columns, target = _columns(sample, node, ordered, g), sample.signals[node, sample.rows]
    noise, weights = old.noise if old else Autoregression(), np.full(columns.shape[1], np.inf)
    for _ in range(MAX_REFITS):
        previous, assumed = weights, noise
        if noise.order:
            whitener = noise.whitener(sample.rows)
            weights = np.linalg.lstsq(whitener @ columns, whitener @ target)[0]
            # Whitening a persistent noise all but removes the constant, so the means settle it.
            weights[0] += np.mean(target - columns @ weights)
        else:
            weights = np.linalg.lstsq(columns, target)[0]
        noise = fit_noise(target - columns @ weights, sample.rows, sample.n_nodes)
        if noise == assumed or np.abs(weights - previous).max() < 1e-3:
            break
    effects = np.abs(weights * columns.std(axis=0))[len(weights) - len(ordered) :]
    return Equation(sample.used[node], ordered, weights, effects, noise)


def _design(sample: Sample, candidates: Candidates, g: Combine) -> tuple[NDArray[np.float32], Candidates]:
    """Return terms × rows with unit variance, and the candidates without those that add nothing."""
    design = evaluate(candidates.terms, sample.signals, sample.rows, g, np.float32)
    design -= design.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("ij,ij->i", design, design) / len(sample.rows))
    if not np.isfinite(spreads).all():
        raise ValueError("g must give finite values")
    design /= np.maximum(spreads, 1e-6)[:, None]
    # With v distinct values, a signal's v-th power is a sum of its lower ones. So a constant signal
    # is in no term, and a binary one is never squared.
    n_values = np.array([len(np.unique(signal[~np.isnan(signal)])) for signal in sample.signals])
    usable = spreads > 1e-6
    if n_values.min() <= max(len(term.nodes) for term in candidates.terms):
        usable &= [all(term.nodes.count(j) < n_values[j] for j in term.nodes) for term in candidates.terms]
    return design, replace(candidates, allowed=candidates.allowed & usable & (n_values > 1)[:, None])


def _regressions(
    sample: Sample,
    design: NDArray[np.float32],
    candidates: Candidates,
    equations: dict[int, Equation],
    g: Combine,
) -> list[Regression]:
    spreads = _whitened_spreads(
        design, {node: own.noise for node, own in equations.items() if own.noise.order}
    )
    problems = []
    for node, equation in equations.items():
        target, allowed = sample.signals[node, sample.rows], candidates.allowed[node]
        # Where rows depend on each other, the tests hold only roughly, so the criterion charges for
        # the search of all nodes rather than for that of one.
        dependent = equation.noise.order or (
            sample.lags[-1] and is_autocorrelated(target, sample.rows, sample.n_nodes)
        )
        # The count is of sets of nodes, so it is the same for every g, with powers or without.
        n_searched = int((allowed & candidates.distinct).sum()) * (sample.n_nodes if dependent else 1)
        problem = Regression(design, target, _fixed_columns(sample, node), allowed, n_searched)
        if equation.noise.order:
            residuals = target - _columns(sample, node, equation.terms, g) @ equation.weights
            problem = _whitened(
                replace(problem, spreads=spreads[node]), equation.noise, residuals, sample.rows
            )
        problems.append(problem)
    return problems


def _whitened(problem: Regression, noise: Autoregression, residuals: Vector, rows: Indices) -> Regression:
    """Filter a problem by its noise model, and weigh down the rows where that noise is large."""
    whitener = noise.whitener(rows)
    weights = precision_weights(whitener @ residuals)
    whitener = sparse.csr_array(sparse.diags_array(weights) @ whitener)
    # A stable filter leaves the drift of a growing signal, which any other growing signal would
    # explain. A free constant and a free weight on the last residual take it up first.
    follows = np.diff(rows, prepend=-2) == 1
    drift = np.array([follows, follows * np.roll(residuals, 1)]) * weights
    fixed = np.hstack([whitener @ problem.fixed, drift.T])
    return replace(problem, target=whitener @ problem.target, fixed=fixed, whitener=whitener)


def _whitened_spreads(
    design: NDArray[np.float32], noises: dict[int, Autoregression]
) -> dict[int, NDArray[np.float32]]:
    """Estimate each term's spread under each node's whitener from its spectrum, in one product.

    The spreads only put the terms on one scale for the lasso, so the error at the ends does no harm.
    """
    if not noises:
        return {}
    n = design.shape[1]
    gains = np.array([noise.power_gain(n) / n for noise in noises.values()], np.float32)
    blocks = np.array_split(design, design.size // 2**22 + 1)
    powers = np.hstack([gains @ np.square(fft.dct(block, norm="ortho")).T for block in blocks])
    return dict(zip(noises, np.sqrt(np.maximum(powers, 1e-12)), strict=True))

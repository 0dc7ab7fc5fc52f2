"""The rows that a model is fitted to, and which inputs each node has."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._checks import one_of, plural
from .scaling import Indices, Matrix, Scaled

MIN_ROWS = 10


@dataclass(frozen=True)
class Sample:
    #: Nodes × time and inputs × time, both standardised.
    signals: Matrix
    inputs: Matrix
    #: The inputs of each node.
    used: list[list[int]]
    lags: list[int]
    #: The times at which no value is missing, neither then nor at any lag.
    rows: Indices

    @classmethod
    def of(cls, signals: Scaled, inputs: Scaled, lags: list[int], exog_mode: str) -> Self:
        if len(signals.names) < 1 + (lags == [0]):
            raise ValueError(
                f"X has {plural(len(signals.names), 'column')}; "
                "it must be time × nodes, with at least two nodes"
            )
        if inputs.n_rows != signals.n_rows:
            raise ValueError(f"X has {signals.n_rows:,} rows, but exog has {inputs.n_rows:,}")
        whole = np.asarray(~np.isnan(signals.values).any(axis=0))
        rows = np.arange(lags[-1], signals.n_rows)
        keep = np.logical_and.reduce([whole[rows - lag] for lag in {0, *lags}])
        keep &= ~np.isnan(inputs.values[:, rows]).any(axis=0)
        used = _inputs_of_nodes(signals, inputs, exog_mode)
        sample = cls(signals.values, inputs.values, used, lags, rows[keep])
        if keep.sum() < sample.min_rows:
            raise ValueError(
                f"too few rows: {keep.sum()} have no missing value, and a fit needs {sample.min_rows}"
            )
        if not keep.all():
            warnings.warn(f"left out {plural(int((~keep).sum()), 'row')} with missing values", stacklevel=3)
        return sample

    @property
    def n_nodes(self) -> int:
        return len(self.signals)

    @property
    def min_rows(self) -> int:
        return MIN_ROWS + 2 * max(map(len, self.used))

    def first(self, count: int) -> Self:
        return replace(self, rows=self.rows[:count])


def _inputs_of_nodes(signals: Scaled, inputs: Scaled, exog_mode: str) -> list[list[int]]:
    mode, n = one_of("exog_mode", exog_mode, ("auto", "own", "shared")), len(signals.names)
    by_name = set(inputs.names) == set(signals.names)
    if mode == "own" and len(inputs.names) not in {0, n}:
        raise ValueError(
            f"exog_mode='own' needs one input for each of the {n} nodes, not {len(inputs.names)}"
        )
    if mode == "auto" and len(inputs.names) == n and not by_name and inputs.named and signals.named:
        raise ValueError("exog has as many columns as X, but other names; set exog_mode to 'own' or 'shared'")
    if mode == "shared" or len(inputs.names) != n:
        return [list(range(len(inputs.names)))] * n
    return [[inputs.names.index(name) if by_name else node] for node, name in enumerate(signals.names)]

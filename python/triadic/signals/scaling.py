"""Standardises columns, so that their units cannot reach the selection of terms."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Vector = NDArray[np.float64]
Indices = NDArray[np.intp]


def as_matrix(table: Any, name: str) -> Matrix:
    """Return time × columns as floats, missing values being NaN."""
    if isinstance(table, pd.DataFrame):
        if others := [column for column, dtype in table.dtypes.items() if dtype.kind not in "biuf"]:
            raise ValueError(f"the column {others[0]!r} of {name} does not hold numbers")
        table = table.to_numpy(np.float64, na_value=np.nan)
    try:
        values = np.asarray(table)
    except ValueError as error:
        raise ValueError(f"the rows of {name} differ in length") from error
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a table of real numbers, with one row for each time")
    if (np.abs(values) > 1e150).any():
        raise ValueError(f"{name} holds an infinite or enormous value")
    return values.astype(np.float64)


@dataclass(frozen=True)
class Scaled:
    names: list[Any]
    #: Whether the names are the user's, or only positions.
    named: bool
    means: Matrix
    scales: Matrix
    #: Columns × time. A constant column is all zeros.
    values: Matrix

    @classmethod
    def of(cls, table: Any, name: str) -> Self:
        raw, named = as_matrix(table, name).T, hasattr(table, "columns")
        names = list(table.columns) if named else list(range(len(raw)))
        if not raw.shape[1]:
            raise ValueError(f"too few rows: {name} has none")
        if (empty := np.isnan(raw).all(axis=1)).any():
            raise ValueError(f"the column {names[empty.argmax()]!r} of {name} has only missing values")
        lowest, scales = np.nanmin(raw, axis=1), np.nanstd(raw, axis=1)
        constant = (lowest == np.nanmax(raw, axis=1)) | (scales == 0)
        means = np.where(constant, lowest, np.nanmean(raw, axis=1))
        scales = np.where(constant, 1, scales)
        return cls(names, named, means, scales, (raw - means[:, None]) / scales[:, None])

    @property
    def n_rows(self) -> int:
        return int(self.values.shape[1])

    def without_values(self) -> Self:
        return replace(self, values=np.empty((0, 0)))

    def apply(self, table: Any, name: str) -> Matrix:
        """Standardise new rows alike. Named columns may come in any order."""
        if self.named and hasattr(table, "columns"):
            if absent := [own for own in self.names if own not in table.columns]:
                raise ValueError(f"{name} has no column {absent[0]!r}")
            table = table[self.names]
        raw = as_matrix(table, name)
        if raw.shape[1] != len(self.names):
            raise ValueError(f"{name} must have {len(self.names)} columns, not {raw.shape[1]}")
        return ((raw - self.means) / self.scales).T

    def restore(self, values: Matrix, like: Any, index: Any) -> Any:
        """Undo `apply`; the result is a data frame if `like` is one."""
        raw = values.T * self.scales + self.means
        return (
            pd.DataFrame(raw, index, self.names if self.named else like.columns)
            if isinstance(like, pd.DataFrame)
            else raw
        )

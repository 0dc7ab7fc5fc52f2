"""Continues a data frame's index into the future."""

import warnings
from typing import Any

import numpy as np
import pandas as pd


def continue_index(index: pd.Index, steps: int) -> pd.Index:
    """Return the `steps` labels after the last. An index with no rising order gives row numbers."""
    ahead = np.arange(1, steps + 1)
    if index.inferred_type == "date":
        return pd.Index(continue_index(pd.DatetimeIndex(index), steps).date, name=index.name)
    if isinstance(index, pd.DatetimeIndex) and (frequency := _frequency(index)) is not None:
        return pd.date_range(index[-1], periods=steps + 1, freq=frequency, name=index.name, unit=index.unit)[
            1:
        ]
    if isinstance(index, pd.PeriodIndex):
        return pd.period_range(index[-1] + 1, periods=steps, name=index.name)
    if isinstance(index, pd.RangeIndex):
        first = index[-1] + index.step
        return pd.RangeIndex(first, first + steps * index.step, index.step, name=index.name)
    if index.dtype.kind in "iufmM" and _rises(index):
        if index.dtype.kind in "iu":
            index = index.astype(np.int64)
        return pd.Index(index[-1] + _usual_step(index) * ahead, name=index.name)
    return pd.RangeIndex(len(index), len(index) + steps)


def _rises(index: pd.Index) -> bool:
    return len(index) > 1 and bool(index.is_monotonic_increasing and index.is_unique)


def _usual_step(index: pd.Index) -> Any:
    return (index[1:] - index[:-1]).sort_values()[(len(index) - 2) // 2]


def _frequency(index: pd.DatetimeIndex) -> Any:
    """Return the calendar's step, such as a month or a business day, even if some rows are absent."""
    if index.freq is not None or not _rises(index):
        return index.freq
    # pandas 3 warns that this will be an offset and not a string; either serves.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        if len(index) > 2 and (frequency := pd.infer_freq(index)):
            return frequency
    step = _usual_step(index)
    if step.days >= 28 and (index.is_month_end.all() or (index.day == index[0].day).all()):
        months = int(_usual_step(12 * index.year + index.month))
        return pd.offsets.MonthEnd(months) if index.is_month_end.all() else pd.DateOffset(months=months)
    spans_a_weekend = (index[-1] - index[0]).days >= 7
    if step == pd.Timedelta(days=1) and spans_a_weekend and (index.day_of_week < 5).all():
        return "B"
    return step

"""Turns what users give as times into numbers or date-times, without guessing."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from .dates import parse_texts

Times: TypeAlias = pd.Index

_DAYS = {"d": 1, "w": 7, "week": 7, "mo": 30, "month": 30, "y": 365, "year": 365}
#: What a number can count since 1970; or it is a year, a spreadsheet's day number, or stays a number.
TIME_UNITS = ("s", "ms", "us", "ns", "d", "year", "spreadsheet", "none")


def as_times(values: Iterable[Any], dayfirst: bool | None = None) -> Times:
    """Return an index of numbers or of date-times. Text may spell either."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) != 1:
        raise TypeError(f"times must hold one time for each event, not {values!r}")
    times = pd.Index(values if hasattr(values, "__array__") else list(values), tupleize_cols=False)
    if times.hasnans:
        raise ValueError(f"the time of event {np.flatnonzero(times.isna())[0] + 1} is missing")
    if isinstance(times, pd.CategoricalIndex):
        return as_times(times.categories, dayfirst)[times.codes]
    if isinstance(times, pd.PeriodIndex):
        return times.to_timestamp()
    kind = infer_dtype(times)
    if len(times) == 0 or (kind == "integer" and max(int(times.max()), -int(times.min())) < 2**63):
        return times.astype(np.int64)
    if kind in {"integer", "floating", "mixed-integer-float", "decimal"}:
        times = times.astype(np.float64)
        if not np.isfinite(times).all():
            raise ValueError("times must be finite")
        return times
    if kind == "string":
        codes, texts = times.factorize()
        return _parse(texts, dayfirst)[codes]
    if isinstance(times, pd.DatetimeIndex):
        return times
    if kind in {"date", "datetime", "datetime64"}:
        return _parse(times.map(lambda time: pd.Timestamp(time).isoformat()), dayfirst)
    raise TypeError(f"times must be numbers or dates, not such as {times[0]!r}")


def as_dates(numbers: Times, unit: str) -> Times:
    """Return the dates that numbers in one of the `TIME_UNITS` stand for."""
    if isinstance(numbers, pd.DatetimeIndex) or unit == "none":
        return numbers
    try:
        if unit == "spreadsheet":
            return pd.to_datetime(numbers, unit="D", origin="1899-12-30").round("s")
        if unit != "year":
            return pd.to_datetime(numbers, unit=unit.replace("d", "D"))
        return pd.to_datetime(numbers.astype(str).str.removesuffix(".0"), format="%Y")
    except (ValueError, OverflowError, FloatingPointError):
        raise ValueError(f"times up to {numbers.max()} are no dates in the unit {unit!r}") from None


def _parse(texts: Times, dayfirst: bool | None) -> Times:
    times = parse_texts(pa.array(texts.to_numpy(object), pa.large_string()), dayfirst)
    if times.hasnans:
        raise ValueError(f"the time {texts[times.isna()][0]!r} is neither a number nor a date with a year")
    return as_times(times)


def sort_keys(times: Times) -> NDArray[np.int64]:
    """Return integers that are ordered and tied as the times are."""
    if isinstance(times, pd.DatetimeIndex):
        return (times.tz_convert(None) if times.tz else times).to_numpy().view(np.int64)
    if times.dtype.kind == "i":
        return times.to_numpy()
    # Adding zero turns -0.0 into 0.0. A float's bits sort as an integer does, except that negative
    # floats sort backwards, which flipping their lower 63 bits corrects.
    bits = (times.to_numpy() + 0.0).view(np.int64)
    return bits ^ ((bits >> 63) & np.iinfo(np.int64).max)


def as_moment(value: Any, times: Times) -> Any:
    """Return one time, in a form that compares with `times`."""
    moment = as_times([value])[0]
    if isinstance(times, pd.DatetimeIndex):
        if not isinstance(moment, pd.Timestamp):
            raise ValueError(f"the times are dates, so give a date such as 2020-12-31, not {value!r}")
        return moment.tz_localize(times.tz) if moment.tz is None else moment.tz_convert(times.tz)
    if isinstance(moment, pd.Timestamp):
        raise ValueError(f"the times are numbers, so give a number, not {value!r}")
    return moment


def as_duration(name: str, value: Any, times: Times) -> Any:
    """Return a positive length of time: a number, or for dates such as "30min" or "7D"."""
    dates = are_dates(times)
    expected = "a duration such as '30min' or '7d'" if dates else "a number"
    problem = ValueError(f"{name} must be {expected}, and positive, for these times; not {value!r}")
    if not isinstance(value, str | Real | timedelta | np.timedelta64) or (
        dates and not re.search("[A-Za-z:]", str(value))
    ):
        raise problem
    try:
        duration: Any = _as_timedelta(value) if dates else pd.to_numeric(value)
        valid = duration > pd.Timedelta(0) if dates else 0 < duration < 2**63
    except (TypeError, ValueError, OverflowError):
        raise problem from None
    if not valid or isinstance(value, bool):
        raise problem
    return duration


def _as_timedelta(value: Any) -> pd.Timedelta:
    """pandas knows no weeks by name, nor months or years, and is dropping the "d" of days."""
    match = (
        re.fullmatch(r"\s*(\d+\.?\d*)\s*([a-z]+)\s*", value, re.IGNORECASE)
        if isinstance(value, str)
        else None
    )
    days = _DAYS.get(match[2].lower().removesuffix("s")) if match else None
    return pd.Timedelta(days=float(match[1]) * days) if match and days else pd.Timedelta(value)


def window_starts(times: Times, window: Any) -> Times:
    """Round each time down to a multiple of `window`."""
    window = as_duration("window", window, times)
    if isinstance(times, pd.DatetimeIndex):
        if times.tz is None:
            return times.floor(window)
        # Flooring wall-clock times could land in the gap or the overlap of a clock change.
        return times.tz_convert("UTC").floor(window).tz_convert(times.tz)
    numbers = times.to_numpy()
    # Rounding keeps 0.3 in the window that starts at 3 * 0.1.
    return pd.Index((np.floor(np.round(numbers / window, 9)) if window % 1 else numbers // window) * window)


def spell_time(moment: Any, scale: Any = None) -> str:
    """Return a time as text: a date alone, unless it ends a `scale` of under two days."""
    if not isinstance(moment, pd.Timestamp):
        return f"{moment:.15g}"
    return (
        f"{moment:%Y-%m-%d %H:%M}"
        if scale is not None and scale < pd.Timedelta(days=2)
        else f"{moment:%Y-%m-%d}"
    )


def as_last_moment(value: Any, times: Times) -> Any:
    """As `as_moment`, but a date without a time of day stands for the end of that day."""
    moment = as_moment(value, times)
    is_day = ":" not in value if isinstance(value, str) else type(value) is date
    return (
        moment + pd.DateOffset(days=1) - pd.Timedelta(1, "us")
        if is_day and isinstance(moment, pd.Timestamp)
        else moment
    )


def join_times(first: Times | None, second: Times | None) -> Times | None:
    """Return two sets of events' times as one, if they are of one kind."""
    kinds = [
        "no times"
        if times is None
        else "numbers"
        if times.dtype.kind != "M"
        else "dates" + " with a time zone" * bool(times.tz)
        for times in (first, second)
    ]
    if kinds[0] != kinds[1]:
        raise ValueError(f"events with {kinds[0]} cannot be added to events with {kinds[1]}")
    if first is None or second is None:
        return None
    return first.append(second.tz_convert(first.tz) if getattr(first, "tz", None) else second)


def are_dates(times: Times | None) -> bool:
    return times is not None and times.dtype.kind == "M"


def seconds_since(first: Any, times: Times) -> Times:
    """Return the time since the first: in seconds, or in the units of numeric times."""
    return (
        (times - first) / pd.Timedelta(1, "s")
        if are_dates(times)
        else times.astype(np.float64) - float(first)
    )


def least_gap(times: Times) -> Any:
    """Return the least difference between ascending times that differ."""
    distinct = times.unique()
    return (distinct[1:] - distinct[:-1]).min()

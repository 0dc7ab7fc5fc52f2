"""Turns what users give as times into numbers or date-times, without guessing."""

import re
import warnings
from collections.abc import Iterable
from datetime import date, timedelta
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype
from pandas.tseries.api import guess_datetime_format

from .._advice import Refusal

Times: TypeAlias = pd.Index

_DAYS = {"d": 1, "w": 7, "week": 7, "mo": 30, "month": 30, "y": 365, "year": 365}
_YEAR_LAST = re.compile(r"^(?:[A-Za-z]+,? )?(\d{1,2})[-/. ](\d{1,2})[-/. ](?:\d{4}|\d{2})(?:$|[ T,])")
_HAS_YEAR = re.compile(r"\d{4}|\d+\W+\w+\W+\d\d(?:$|[ T,])(?<!:\d\d)")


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
        return _parse(texts.str.strip(), dayfirst)[codes]
    if isinstance(times, pd.DatetimeIndex):
        return times
    if kind in {"date", "datetime", "datetime64"}:
        return _parse(times.map(lambda time: pd.Timestamp(time).isoformat()), dayfirst)
    raise TypeError(f"times must be numbers or dates, not such as {times[0]!r}")


def _parse(texts: Times, dayfirst: bool | None) -> Times:
    if texts.str.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?").all():
        return as_times(pd.to_numeric(texts))
    zoned = texts.str.contains(r":\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)(?: \(\w+\))?$")
    if zoned.any() and not zoned.all():
        raise ValueError(f"the time {texts[zoned][0]!r} has a time zone, but {texts[~zoned][0]!r} has none")
    utc = bool(zoned.any())
    times = pd.to_datetime(texts, format="ISO8601", utc=utc, errors="coerce")
    if not times.hasnans:
        return times
    # A parser would complete "10:30" or "March 3" from today's date.
    dated = texts.str.contains(_HAS_YEAR.pattern)
    if not dated.all():
        raise ValueError(f"the time {texts[~dated][0]!r} is neither a number nor a date with a year")
    dayfirst = _is_day_first(texts) if dayfirst is None else dayfirst
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        spelling = guess_datetime_format(texts[0], dayfirst=dayfirst and bool(_YEAR_LAST.match(texts[0])))
        times = pd.to_datetime(texts, format=spelling or "ISO8601", utc=utc, errors="coerce")
        if times.hasnans:
            # Spellings differ from row to row. Only those that end in the year can have the day first.
            last = np.asarray(texts.str.match(_YEAR_LAST.pattern))
            parts = [
                pd.Series(
                    pd.to_datetime(texts[rows], format="mixed", dayfirst=first, utc=utc, errors="coerce"),
                    np.flatnonzero(rows),
                )
                for rows, first in ((last, dayfirst), (~last, False))
                if rows.any()
            ]
            times = pd.DatetimeIndex(pd.concat(parts).sort_index())
    if times.hasnans:
        raise ValueError(f"the time {texts[times.isna()][0]!r} is neither a number nor a date")
    return times


def _is_day_first(texts: Times) -> bool:
    fields = texts.str.extract(_YEAR_LAST.pattern).astype(float).to_numpy()
    day_first, month_first = fields[:, 0] > 12, fields[:, 1] > 12
    if day_first.any() and month_first.any():
        raise ValueError(
            f"the date {texts[day_first][0]!r} has the day first, but {texts[month_first][0]!r} the month"
        )
    unclear = np.abs(fields[:, 0] - fields[:, 1]) > 0
    if unclear.any() and not (day_first.any() or month_first.any()):
        raise Refusal(
            f"the date {texts[unclear][0]!r} could have the day or the month first; say which with",
            {"dayfirst": True},
            {"dayfirst": False},
        )
    return bool(day_first.any())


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
    dates = isinstance(times, pd.DatetimeIndex)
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

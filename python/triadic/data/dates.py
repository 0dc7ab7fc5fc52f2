"""Reads dates from text, in any common spelling that has only one meaning."""

import warnings
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from .._advice import Refusal

Texts = Any  # A pyarrow array, whose patterns are many times quicker than those of pandas.

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
_OFFSET = rf"{_CLOCK}( \d{{4}})? ?(Z|[-+]\d\d(:?\d\d)?)( \d{{4}})?$"
#: Abbreviations that mean one offset everywhere. CST, IST and BST do not.
_ZONES = {"UTC": 0, "GMT": 0, "UT": 0, "CET": 1, "CEST": 2, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
#: Each rewrites one spelling into a plainer one.
_REWRITES = (
    (r" \([\w +:-]+\)$", ""),
    (rf"^({_CLOCK}),? (.*\d)$", r"\2 \1"),
    (r"^[A-Za-z]+,? (\d\d?[-/.]\d)", r"\1"),
    (r"^(\d{4})[/.](\d\d?)[/.](\d\d?)", r"\1-\2-\3"),
    # dateutil would take UTC+2 to be two hours behind.
    (r" ?(?:UTC|GMT) ?([-+])(\d)(:\d\d)?$", r" \10\2\3"),
    (r" ?(?:UTC|GMT) ?([-+]\d)", r" \1"),
    (r"(:\d\d(?: ?[AaPp][Mm])? [-+]\d\d)$", r"\1:00"),
)
_THREE_NUMBERS = (
    r"^(?P<first>\d\d?)(?P<mark>[-/. ])(?P<second>\d\d?)[-/. ](?P<last>\d{4}|\d\d)(?:,? +|T|$)(?P<clock>.*)"
)
#: A year of two digits that would lie further ahead than this is in the last century.
_YEARS_AHEAD = 10


def parse_texts(
    texts: Texts, dayfirst: bool | None = None, date_format: str | None = None
) -> "pd.Index[Any]":
    """Return the numbers or the date-times that the texts spell; those that spell neither are missing."""
    texts = pc.utf8_trim_whitespace(texts.fill_null(""))
    if date_format is not None:
        times = pd.to_datetime(_objects(texts), format=date_format, utc="%z" in date_format, errors="coerce")
        return _in_their_century(times) if "%y" in date_format else times
    # pandas would take "now" for the present.
    texts = _only(texts, _has(texts, r"\d"))
    numeric, blank = _has(texts, _NUMBER), _has(texts, "^$")
    if not (numeric | blank).all():
        times = _as_iso(texts)
        times = _parse_spellings(_plainer(texts), dayfirst) if times is None else times
        # Beside a date, a year is a date too. Beside nothing that can be read, it stays a number.
        if times[~numeric].notna().any():
            return times
    return pd.Index(pd.to_numeric(_objects(pc.if_else(numeric, texts, None))))


def _has(texts: Texts, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(texts, pattern))


def _replace(texts: Texts, old: str, new: str) -> Texts:
    return pc.replace_substring_regex(texts, old, new) if _has(texts, old).any() else texts


def _only(texts: Texts, keep: NDArray[np.bool_]) -> Texts:
    return pc.if_else(keep, texts, "")


def _objects(texts: Texts) -> NDArray[np.object_]:
    return texts.to_numpy(zero_copy_only=False)


def _first(texts: Texts, chosen: NDArray[np.bool_]) -> str:
    return repr(texts[int(chosen.argmax())].as_py())


def _as_iso(texts: Texts) -> pd.DatetimeIndex | None:
    """Return the times if all that are not blank follow ISO 8601, which Arrow reads quickly."""
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            texts[:100].cast(kind)
            return pd.DatetimeIndex(texts.cast(kind).to_pandas())
        except pa.ArrowInvalid:
            continue
    return None


def _parse_as(texts: Texts, spelling: str) -> pd.DatetimeIndex:
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(_objects(texts), format=spelling, utc=True, errors="coerce")
    zoned = _has(texts, _OFFSET) & times.notna()
    if (plain := ~zoned & times.notna()).any() and zoned.any():
        raise ValueError(
            f"the time {_first(texts, zoned)} has a time zone, but {_first(texts, plain)} has none"
        )
    return times.tz_localize(None) if plain.any() else times


def _plainer(texts: Texts) -> Texts:
    for old, new in _REWRITES:
        texts = _replace(texts, old, new)
    lettered = texts.filter(_has(texts, "[A-Z]{2}"))
    found = pc.extract_regex(lettered, rf"{_CLOCK} ?(?P<zone>[A-Z]{{2,5}})(?: \d{{4}})?$").flatten()[0]
    for zone in sorted({*found.unique().to_pylist()} - {None, "AM", "PM"}):
        if zone not in _ZONES:
            raise ValueError(f"the time zone {zone} can mean several offsets; save times with one, as +05:30")
        texts = _replace(texts, rf"(\d|[AP]M) ?{zone}\b", rf"\1 {_ZONES[zone]:+03d}:00")
    return texts


def _parse_spellings(texts: Texts, dayfirst: bool | None) -> pd.DatetimeIndex:
    days = _replace(texts, rf"{_CLOCK}| [-+]\d\d:?\d\d", "")
    short_year = ~_has(days, r"\d{4}")
    # A parser would complete "10:30" or "March 3" from today's date.
    texts = _year_first(_only(texts, ~short_year | _has(days, r"\d+\W+\w+\W+\d\d($|[ T,])")), dayfirst)
    filled = texts.filter(pc.not_equal(texts, ""))
    with warnings.catch_warnings(action="ignore"):
        guessed = guess_datetime_format(filled[0].as_py()) if len(filled) else None
    # One spelling for all is quick. Otherwise each text is parsed alone.
    for spelling in filter(None, ("ISO8601", guessed, "mixed")):
        if (times := _parse_as(texts, spelling)).notna().sum() == len(filled):
            break
    return times.where(~short_year, _in_their_century(times)) if short_year.any() else times


def _in_their_century(times: pd.DatetimeIndex) -> pd.DatetimeIndex:
    ahead = times.year > date.today().year + _YEARS_AHEAD
    return times.where(~ahead, times - pd.DateOffset(years=100)) if ahead.any() else times


def _year_first(texts: Texts, dayfirst: bool | None) -> Texts:
    """Rewrite dates such as 31/01/2024 as 2024-01-31."""
    if not (found := _has(texts, _THREE_NUMBERS)).any():
        return texts
    dates = texts.filter(found)
    first, mark, second, last, clock = pc.extract_regex(dates, _THREE_NUMBERS).flatten()
    if dayfirst is None:
        numbers = [own.cast(pa.int64()).to_numpy() for own in (first, second, last)]
        if _has(first, r"^\d\d$").all():
            _check_the_year_is_last(numbers, dates[0].as_py(), mark[0].as_py(), clock[0].as_py())
        dayfirst = _is_day_first(numbers[0], numbers[1], dates)
    month, day = (pc.utf8_lpad(own, 2, "0") for own in ((second, first) if dayfirst else (first, second)))
    dash, space = (pa.scalar(own, texts.type) for own in "- ")
    days = pc.binary_join_element_wise(_replace(last, r"^(\d\d)$", r"20\1"), month, day, dash)
    return pc.replace_with_mask(
        texts, found, pc.utf8_rtrim(pc.binary_join_element_wise(days, clock, space), " ")
    )


def _check_the_year_is_last(numbers: list[Any], example: str, mark: str, clock: str) -> None:
    """23-12-20 has its year last, unless the first number varies less, as a year does beside a day."""
    first, second, last = numbers
    could_lead = second.max() <= 12 and 1 <= last.min() <= last.max() <= 31
    if could_lead and (np.ptp(first) < np.ptp(last) or first.max() > 31):
        clock = ["", " %H:%M", " %H:%M:%S"][min(clock.count(":"), 2)]
        raise Refusal(
            f"the date {example!r} could have the year, the day or the month first; say which with",
            {"date_format": f"%y{mark}%m{mark}%d{clock}"},
            *[{"dayfirst": True}] * bool(first.max() <= 31),
            *[{"dayfirst": False}] * bool(first.max() <= 12),
        )


def _is_day_first(first: Any, second: Any, dates: Texts) -> bool:
    day_first, month_first = first > 12, second > 12
    if day_first.any() and month_first.any():
        examples = _first(dates, day_first), _first(dates, month_first)
        raise ValueError(f"the date {examples[0]} has the day first, but {examples[1]} the month")
    if (first != second).any() and not (day_first.any() or month_first.any()):
        cause = f"the date {_first(dates, first != second)} could have the day or the month first"
        raise Refusal(f"{cause}; say which with", {"dayfirst": True}, {"dayfirst": False})
    return bool(day_first.any())

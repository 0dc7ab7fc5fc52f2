"""Reads dates from text, in any common spelling that has only one meaning."""

import warnings
from datetime import date
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from .._advice import Refusal

Texts: TypeAlias = pd.Index

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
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
    (r" ?(?:UTC|GMT) ?([-+])(\d)(:\d\d)?$", r" \g<1>0\2\3"),
    (r" ?(?:UTC|GMT) ?([-+]\d)", r" \1"),
    (r"(:\d\d(?: ?[AaPp][Mm])? [-+]\d\d)$", r"\1:00"),
)
_THREE_NUMBERS = r"^(\d\d?)([-/. ])(\d\d?)[-/. ](\d{4}|\d\d)(?:,? +|T|$)(.*)"
_HAS_YEAR = r"\d{4}|\d+\W+\w+\W+\d\d(?:$|[ T,])"
#: A year of two digits that would lie further ahead than this is in the last century.
_YEARS_AHEAD = 10


def parse_texts(texts: Texts, dayfirst: bool | None = None, date_format: str | None = None) -> pd.Index:
    """Return the numbers or the date-times that the texts spell; those that spell neither are missing."""
    if date_format is not None:
        times = pd.to_datetime(texts, format=date_format, utc="%z" in date_format, errors="coerce")
        return _in_their_century(times) if "%y" in date_format else times
    texts = texts.where(texts.str.contains(r"\d"), "")
    numeric, blank = np.asarray(texts.str.fullmatch(_NUMBER)), np.asarray(texts == "")
    if (numeric | blank).all():
        return pd.Index(pd.to_numeric(texts.where(numeric, None)))
    times = _parse_as(texts, "ISO8601")
    if (times.isna() & ~blank).any():
        times = _parse_spellings(_plainer(texts), dayfirst)
    # Beside a date, a year is a date too. Beside nothing that can be read, it stays a number.
    return pd.Index(pd.to_numeric(texts.where(numeric, None))) if times[~numeric].isna().all() else times


def _parse_as(texts: Texts, spelling: str) -> pd.DatetimeIndex:
    zoned = np.asarray(
        texts.str.contains(r":\d\d(?:\.\d+)?(?: ?[AaPp][Mm]| \d{4})? ?(?:Z|[-+]\d\d(?::?\d\d)?)(?: \d{4})?$")
    )
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(texts, format=spelling, utc=True, errors="coerce")
    if (plain := ~zoned & times.notna()).any() and (zoned := zoned & times.notna()).any():
        raise ValueError(f"the time {texts[zoned][0]!r} has a time zone, but {texts[plain][0]!r} has none")
    return times.tz_localize(None) if plain.any() else times


def _plainer(texts: Texts) -> Texts:
    for old, new in _REWRITES:
        texts = texts.astype(object).str.replace(old, new, regex=True)
    zones = texts.str.extract(rf"{_CLOCK} ?(?![AP]M)([A-Z]{{2,5}})(?: \d{{4}})?$")[0].dropna().unique()
    for zone in zones:
        if zone not in _ZONES:
            raise ValueError(f"the time zone {zone} can mean several offsets; save times with one, as +05:30")
        texts = texts.str.replace(rf" ?(?<![A-Z]){zone}\b", f" {_ZONES[zone]:+03d}:00", regex=True)
    return texts


def _parse_spellings(texts: Texts, dayfirst: bool | None) -> pd.DatetimeIndex:
    # A parser would complete "10:30" or "March 3" from today's date.
    texts = texts.where(
        texts.str.replace(rf"{_CLOCK}| [-+]\d{{4}}", "", regex=True).str.contains(_HAS_YEAR), ""
    )
    short_year = ~np.asarray(texts.str.contains(r"(?<![+:.\d])(?<! -)\d{4}|\.\d{4}(?!\d)"))
    texts = _year_first(texts, dayfirst)
    times = _parse_as(texts, "ISO8601")
    filled = texts[texts != ""]
    with warnings.catch_warnings(action="ignore"):
        guessed = guess_datetime_format(filled[0]) if len(filled) else None
    # One spelling for all is quick. Otherwise each text is parsed alone.
    for spelling in filter(None, (guessed, "mixed")):
        if times.notna().sum() < len(filled):
            times = _parse_as(texts, spelling)
    return times.where(~short_year, _in_their_century(times)) if short_year.any() else times


def _in_their_century(times: pd.DatetimeIndex) -> pd.DatetimeIndex:
    ahead = times.year > date.today().year + _YEARS_AHEAD
    return times.where(~ahead, times - pd.DateOffset(years=100)) if ahead.any() else times


def _year_first(texts: Texts, dayfirst: bool | None) -> Texts:
    """Rewrite dates such as 31/01/2024 as 2024-01-31."""
    fields = texts.str.extract(_THREE_NUMBERS).set_axis(["first", "mark", "second", "year", "clock"], axis=1)
    found = fields["year"].notna().to_numpy()
    if not found.any():
        return texts
    fields, examples = fields[found], texts[found]
    first, second, year = (fields[name].to_numpy(int) for name in ("first", "second", "year"))
    if dayfirst is None:
        _check_the_year_is_last(fields, examples)
        dayfirst = _is_day_first(first, second, examples)
    month, day = (
        fields[name].str.zfill(2) for name in (("second", "first") if dayfirst else ("first", "second"))
    )
    years = pd.Series(np.where(year < 100, year + 2000, year), fields.index).astype(str).astype(object)
    rewritten = texts.to_numpy(object, copy=True)
    rewritten[found] = (years + "-" + month + "-" + day + " " + fields["clock"]).str.rstrip()
    return pd.Index(rewritten, dtype=object)


def _check_the_year_is_last(fields: pd.DataFrame, examples: Texts) -> None:
    """23-12-20 has its year last, unless the first number varies less, as a year does beside a day."""
    first, second, last = (fields[name].to_numpy(int) for name in ("first", "second", "year"))
    could_lead = (
        (fields["first"].str.len() == 2).all() and second.max() <= 12 and 1 <= last.min() <= last.max() <= 31
    )
    if could_lead and (np.ptp(first) < np.ptp(last) or first.max() > 31):
        mark, clock = fields["mark"].iloc[0], fields["clock"].iloc[0]
        clock = ["", " %H:%M", " %H:%M:%S"][min(clock.count(":"), 2)]
        raise Refusal(
            f"the date {examples[0]!r} could have the year, the day or the month first; say which with",
            {"date_format": f"%y{mark}%m{mark}%d{clock}"},
            {"dayfirst": True},
            *[{"dayfirst": False}] * bool(first.max() <= 12),
        )


def _is_day_first(first: np.ndarray, second: np.ndarray, examples: Texts) -> bool:
    day_first, month_first = first > 12, second > 12
    if day_first.any() and month_first.any():
        raise ValueError(
            f"the date {examples[day_first][0]!r} has the day first, but "
            f"{examples[month_first][0]!r} the month"
        )
    if (first != second).any() and not (day_first.any() or month_first.any()):
        raise Refusal(
            f"the date {examples[first != second][0]!r} could have the day or the month first; "
            "say which with",
            {"dayfirst": True},
            {"dayfirst": False},
        )
    return bool(day_first.any())

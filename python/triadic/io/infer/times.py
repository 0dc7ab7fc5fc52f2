"""Finds the columns that hold the time."""

from itertools import takewhile

from ..options import Options
from ..table import HEAD_ROWS, TEXT, Table, share
from . import vocabulary as words
from .evidence import as_numbers, could_be_times, holds_clock_times, holds_dates, holds_years

#: A spreadsheet's numbers for the days of 1980 to 2050. Other programs' counts of days are lower.
_SPREADSHEET_DAYS = (29_221, 55_154)


def named_times(table: Table, names: list[str]) -> list[str]:
    """Return the columns that are named as times and hold them, the best first."""
    tiers = {name: tier for name in names if (tier := words.time_tier(name)) is not None}
    return [name for name in sorted(tiers, key=tiers.__getitem__) if could_be_times(table.head(name))]


def find_time(table: Table, names: list[str]) -> tuple[str, ...]:
    """Return the column of times, or the columns of their parts."""
    found = named_times(table, names)
    found = [name for name in found if 2 * len(table.head(name)) > min(len(table), HEAD_ROWS)] or found
    if not found:
        # Reading will say what is wrong with a column that is plainly meant as the time.
        return tuple([name for name in words.named(names, words.TIME) if len(table.head(name))][:1])
    by_stem = {words.stem(name): name for name in names if len(table.head(name))}
    best = [name for name in found if words.time_tier(name) == words.time_tier(found[0])]
    if (year := by_stem.get("year", by_stem.get("py"))) in best:
        parts = [by_stem[part] for part in ("month", "day") if part in by_stem and "month" in by_stem]
        return (year, *takewhile(lambda name: len(table.head(name)) == len(table.head(year)), parts))
    if year in found and words.tier(best[0], words.TIME) is None and not _fall_in(table, best[0], year):
        best.append(year)
    if len(best) > 1:
        choices = [_with_clock(table, name, by_stem) for name in found]
        cause = f"{' and '.join(map(repr, best))} could each be the time"
        raise table.refusal(cause, "choose with", *({"time": own if own[1:] else own[0]} for own in choices))
    return tuple(_with_clock(table, best[0], by_stem))


def _fall_in(table: Table, dates: str, years: str) -> bool:
    """Whether most dates are in their row's year, so that they only say it more exactly."""
    rows = zip(*(table.first(name)[:200].to_pylist() for name in (dates, years)), strict=True)
    agree = [str(year)[2:4] in str(date) for date, year in rows if date and year]
    return not holds_dates(table.head(dates)) or 2 * sum(agree) > len(agree)


def _with_clock(table: Table, name: str, by_stem: dict[str, str]) -> list[str]:
    """A "Start Date" takes its time of day from the "Start Time"."""
    clock = by_stem.get(words.stem(name).replace("date", "time"), name)
    return [name, clock] if clock != name and holds_clock_times(table.head(clock)) else [name]


def spelling_of_dates(table: Table, time: tuple[str, ...], options: Options) -> dict[str, str]:
    """Return the option that reads a column which is named as dates, but holds numbers such as 20240131."""
    is_open = options.time_unit is None and options.date_format is None
    if not is_open or len(time) != 1 or "date" not in words.words_of(time[0]):
        return {}
    if (numbers := as_numbers(table.head(time[0]))) is None:
        return {}
    if _SPREADSHEET_DAYS[0] <= numbers.min() and numbers.max() < _SPREADSHEET_DAYS[1]:
        return {"time_unit": "spreadsheet"}
    is_packed = (
        share(table.head(time[0]).cast(TEXT), r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$") == 1
    )
    return {"date_format": "%Y%m%d"} if is_packed else {}


def check_no_dates_are_left(table: Table, names: list[str]) -> None:
    """Refuse to let the order of the rows stand in for time, if an unused column looks like times."""
    dated = [name for name in names if holds_dates(table.head(name))]
    dated += [name for name in names if not words.is_id(name) and holds_years(table.head(name))]
    if dated:
        raise table.refusal(
            f"{dated[0]!r} looks like times, but is not named as such",
            "use it, or the order of the rows, with",
            *({"time": name} for name in dated[:3]),
            {"time": False},
        )

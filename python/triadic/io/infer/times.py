"""Finds the columns that hold the time."""

from ..table import HEAD_ROWS, Table
from . import vocabulary as words
from .evidence import could_be_times, holds_clock_times, holds_dates, holds_years


def named_times(table: Table, names: list[str]) -> list[str]:
    """Return the columns that are named as times and hold them, the best first."""
    tiers = {name: tier for name in names if (tier := words.time_tier(name)) is not None}
    return [name for name in sorted(tiers, key=tiers.__getitem__) if could_be_times(table.head(name))]


def find_time(table: Table, names: list[str]) -> tuple[str, ...]:
    """Return the column of times, or the columns of their parts."""
    found = named_times(table, names)
    found = [name for name in found if 2 * len(table.head(name)) > min(len(table), HEAD_ROWS)] or found
    by_stem = {words.stem(name): name for name in names if len(table.head(name))} if found else {}
    if not found:
        # Reading will say what is wrong with a column that is plainly meant as the time.
        return tuple([name for name in words.named(names, words.TIME) if len(table.head(name))][:1])
    best = [name for name in found if words.time_tier(name) == words.time_tier(found[0])]
    if by_stem.get("year") in best and by_stem.get("month") in best:
        return tuple(by_stem[part] for part in ("year", "month", "day") if by_stem.get(part) in best)
    if len(best := words.named(best, (frozenset({"year", "py"}),)) or best) > 1:
        raise table.refusal(
            f"{' and '.join(map(repr, best))} could each be the time",
            "choose with",
            *({"time": _with_clock(table, name, by_stem, bare=True)} for name in found),
        )
    return tuple(_with_clock(table, best[0], by_stem))


def _with_clock(table: Table, name: str, by_stem: dict[str, str], bare: bool = False) -> str | list[str]:
    """ "Start Date" takes its time of day from "Start Time"."""
    clock = by_stem.get(words.stem(name).replace("date", "time"), name)
    if clock != name and holds_clock_times(table.head(clock)):
        return [name, clock]
    return name if bare else [name]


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

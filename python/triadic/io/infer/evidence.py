"""Questions about the values of a table's columns. Most are answered from its first rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..table import (
    HEAD_ROWS,
    TEXT,
    Column,
    Table,
    bare_name,
    is_blank,
    is_list,
    is_text,
    mask,
    plain,
    share,
    to_numbers,
)
from .vocabulary import is_unnamed

#: The ways in which a one-hot table says yes, and no.
YES, NO = r"1|1\.0+|true|t|yes|y|x|✓|✔", r"0|0\.0+|false|f|no|n|\?|-|na|nan"
FLAG = f"{YES}|{NO}"

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"(?i)^(\d\d?:[\d:]+ )?(\w{3,9},? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})"
    rf"|\d\d?[-. ]+{_MONTH}[-., ]+\d{{2,4}}|{_MONTH}\.? \d\d?\w*,? ([\d:]+ )?\d{{4}})($|[ T,])"
)
#: Numbers in this range are Unix timestamps, in seconds or a finer unit, and not weights.
_EPOCH = 1e8


def as_numbers(column: Column) -> np.ndarray | None:
    """Return the cells as finite numbers, or None. One that reading will ask about counts as a fraction."""
    try:
        numbers = to_numbers(column) if len(column) else None
    except ValueError:
        return np.full(len(column), 0.5)
    return None if numbers is None else np.nan_to_num(numbers, posinf=0.5, neginf=0.5)


def holds_dates(column: Column) -> bool:
    is_date = pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)
    return (is_date and len(column) > 0) or (share(column, _DATE) > 0.8 and share(column, " through ") == 0)


def holds_years(column: Column) -> bool:
    numbers = as_numbers(column)
    return numbers is not None and bool(((numbers >= 1800) & (numbers <= 2100) & (numbers % 1 == 0)).all())


def holds_timestamps(column: Column) -> bool:
    numbers = as_numbers(column)
    return holds_dates(column) or (numbers is not None and bool(numbers.min() > _EPOCH))


def could_be_times(column: Column) -> bool:
    """Whether the cells are mostly numbers, or dates with a year."""
    if not is_text(column):
        return holds_dates(column) or (
            not pa.types.is_boolean(column.type) and as_numbers(column) is not None
        )
    return holds_dates(column) or share(column, r"^[-+]?[\d.,]+([eE][-+]?\d+)?$|\b(1[5-9]|20)\d\d") > 0.8


def holds_clock_times(column: Column) -> bool:
    return pa.types.is_time(column.type) or share(column, r"^\d\d?:\d\d") > 0.8


def share_of_ticks(column: Column) -> float:
    """Return the share of the cells that say yes or no."""
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return 0.0
    if (numbers := as_numbers(column)) is not None:
        return float(np.isin(numbers, (0, 1)).mean())
    return share(column.cast(TEXT), f"(?i)^({FLAG})$") if len(column) else 1.0


def counts_up(column: Column) -> bool:
    """Whether the cells number the rows, as 0, 1, 2 or T1, T2, T3."""
    if is_text(column):
        column = pc.replace_substring_regex(column, r"^\D{0,12}(\d+)$", r"\1")
    numbers = as_numbers(column)
    return numbers is not None and len(numbers) > 1 and bool((np.diff(numbers) == 1).all())


def is_index(table: Table, name: str) -> bool:
    """Whether a column only tells the rows apart, as the index that pandas or R saves does."""
    cells = table.head(name)
    return (
        table.has_header
        and is_unnamed(name)
        and (counts_up(cells) or not (bare_name(name) or repeats(cells)))
    )


def is_sorted(column: Column) -> bool:
    numbers = as_numbers(column)
    return numbers is None or len(numbers) < 2 or bool((np.diff(numbers) >= 0).mean() > 0.95)


def repeats(column: Column) -> bool:
    return not is_list(column) and not pa.types.is_nested(column.type) and len(column.unique()) < len(column)


def overlap(first: Column, second: Column) -> float:
    """Return the share of the distinct values of the poorer column that the other has too."""
    if first.type != second.type:
        first, second = as_numbers(first), as_numbers(second)
        if first is None or second is None:
            return 0.0
        first, second = pa.array(first.astype(float)), pa.array(second.astype(float))
    if pa.types.is_nested(first.type) or not (len(first) and len(second)):
        return 0.0
    poorer, richer = sorted((first.unique(), second.unique()), key=len)
    return float(mask(pc.is_in(poorer, richer)).mean())


def are_alike(table: Table, first: str, second: str) -> bool:
    """Whether two columns draw on one set of values. In a sorted list only the whole columns show it."""
    if overlap(table.head(first), table.head(second)) > 0:
        return True
    whole = (column.filter(~is_blank(column)) for column in (table[first], table[second]))
    return len(table) > HEAD_ROWS and overlap(*whole) > 0


def varies_within(table: Table, key: list[str], name: str) -> bool:
    """Whether rows that agree in the key often differ in a column, so that they would make groups."""
    names = list(dict.fromkeys([*key, name]))
    if not key or any(pa.types.is_nested(table.chunks(own).type) for own in names):
        return False
    for count in dict.fromkeys([min(HEAD_ROWS, len(table)), len(table)]):
        rows = pa.table({own: plain(table.chunks(own)[:count]) for own in names})
        rows = rows.filter(~np.logical_and.reduce([is_blank(rows[own]) for own in key]))
        n_keys, n_pairs = (len(rows.group_by(own, use_threads=False).aggregate([])) for own in (key, names))
        if n_pairs > 1.05 * n_keys or len(rows) > 2 * n_keys:
            break
    return bool(n_pairs > 1.05 * n_keys)

"""Recognises tables of numbers or ticks: square matrices, one-hot tables and two-mode tables."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..description import Description
from ..options import Options, Shape, Wanted
from ..table import TEXT, Table, is_text, share
from . import vocabulary as words
from .evidence import as_numbers, counts_up, holds_dates, holds_flags, holds_years

GRIDS: tuple[Shape, ...] = ("matrix", "onehot", "incidence")


def find_grid(table: Table, options: Options, wanted: Wanted, taken: tuple[str, ...]) -> Description | None:
    """Return the description of a grid, or None. `taken` are the columns that options have claimed."""
    shape = next((shape for shape in GRIDS if shape == options.format), None)
    if shape is None and (options.format or options.names_members or len(table.names) < 2):
        return None
    names = [name for name in table.names if name not in taken]
    if shape == "matrix" or (shape is None and not taken and _is_square(table)):
        row_names = names[0] if len(names) == len(table) + 1 else None
        return Description(shape="matrix", members=tuple(names[bool(row_names) :]), row_names=row_names)

    # Beside its cells, a grid may have names in its first column, and times or keys.
    first = (
        names[0] if names and (not holds_flags(table.head(names[0])) or words.is_unnamed(names[0])) else None
    )
    if shape and first and not (table.has_header or as_numbers(table.head(first)) is None):
        first = None
    cells = [name for name in names if name != first]
    aside = [name for name in cells[:4] + cells[-2:] if _is_about_the_row(table, name)]
    cells = [name for name in cells if name not in aside]
    if shape is None and not _are_ticks(table, cells, first):
        return None
    shape = shape or _orientation(table, cells, first, bool(aside or taken))
    row_names = first if shape == "incidence" else None
    return Description(shape=shape, members=tuple(cells), row_names=row_names)


def _is_square(table: Table) -> bool:
    """Three groups of three ids are square too, so a small table without names needs a matrix's symmetry."""
    n, names = len(table), table.names
    if len(names) not in {n, n + 1}:
        return False
    if len(names) == n + 1:
        first = table[names[0]]
        rows = [] if pa.types.is_nested(first.type) else first.cast(TEXT).to_pylist()
        return table.has_header and {*rows} == {*names[1:]} and _numbers(table, names[1:]) is not None
    if table.has_header and (n < 3 or all(map(words.is_known, names[:2]))):
        return False
    if (matrix := _numbers(table, names)) is None:
        return False
    is_plain = not matrix.diagonal().any() or bool((matrix == matrix.T).all())
    return is_plain or (n > 5 and not table.has_header)


def _numbers(table: Table, names: list[str]) -> np.ndarray | None:
    columns = []
    for name in names:
        cells = table[name]
        cells = pc.replace_substring_regex(cells, "^(NA|-|)$", "0") if is_text(cells) else cells
        if (numbers := as_numbers(cells)) is None:
            return None
        columns.append(numbers)
    return np.array(columns, dtype=np.float64)


def _is_about_the_row(table: Table, name: str) -> bool:
    is_key = words.stem(name) in {"id", "title"} or words.named([name], words.EVENT)
    return bool(is_key or words.time_tier(name) is not None) and not holds_flags(table.head(name))


def _are_ticks(table: Table, cells: list[str], first: str | None) -> bool:
    """Whether all cells say yes or no. Beside columns with known names, they would only be flags."""
    n_needed = 2 + bool(first and words.is_known(first)) if table.has_header else 4 - bool(first)
    if len(cells) < n_needed or 2 * sum(map(words.is_known, cells)) > len(cells):
        return False
    if (first and words.named([first], words.LIST)) or not all(
        holds_flags(table.head(name)) for name in cells
    ):
        return False
    # Without a header, letters such as x and y are more likely to be nodes.
    has_letters = not table.has_header and any(share(table.head(name), "(?i)^[a-z]$") for name in cells)
    return not has_letters and any(len(table.head(name)) for name in cells)


def _orientation(table: Table, cells: list[str], first: str | None, rows_have_keys: bool) -> Shape:
    """The header must say whether the rows are the events or the nodes."""
    header = pa.array(cells, TEXT)
    if table.has_header:
        if (
            holds_dates(header)
            or holds_years(header)
            or share(header, r"(?i)^(e|event|meeting|session)\W?\d+$") == 1
        ):
            return "incidence"
        if rows_have_keys or (
            first and (words.named([first], words.EVENT) or words.time_tier(first) is not None)
        ):
            return "onehot"
        if first and words.named([first], words.ATTENDEE):
            return "incidence"
        is_index = first and as_numbers(table.head(first)) is not None and not words.is_known(first)
        if (not first or is_index) and not counts_up(header):
            return "onehot"
    raise table.refusal(
        "it is a table of 0 and 1 whose rows could be the events or the nodes",
        "say which, in that order, with",
        *({"format": shape} for shape in ("onehot", "incidence", "matrix")[: 2 + (len(cells) == len(table))]),
    )

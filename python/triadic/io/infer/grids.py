"""Recognises tables of numbers or ticks: square matrices, one-hot tables and two-mode tables."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..description import Description
from ..options import Options, Shape
from ..table import TEXT, Table, bare_name, is_blank, is_text, share
from . import vocabulary as words
from .evidence import as_numbers, counts_up, holds_dates, holds_years, repeats, share_of_ticks

GRIDS: tuple[Shape, ...] = ("matrix", "onehot", "incidence")
_NUMBERED_EVENT = r"(?i)^(e|event|meeting|session)\W?\d+$"


def find_grid(table: Table, options: Options, taken: tuple[str, ...]) -> Description | None:
    """Return the description of a grid, or None. `taken` are the columns that options have claimed."""
    shape = next((shape for shape in GRIDS if shape == options.format), None)
    if shape is None and (options.format or options.names_members or len(table.names) < 2):
        return None
    names = [name for name in table.names if name not in taken]
    if shape == "matrix" or (shape is None and not taken and is_square(table)):
        row_names = names[0] if len(names) == len(table) + 1 else None
        return Description(shape="matrix", members=tuple(names[bool(row_names) :]), row_names=row_names)
    if shape is None and sum(_holds_ticks(table, name) for name in names[:50]) < 2:
        return None

    # Beside its cells, a grid may have names in its first column, and times, keys or remarks.
    is_cell = {name: _is_cell(table, name, may_count=shape is not None) for name in names}
    cells, others = ([name for name in names if is_cell[name] == kind] for kind in (True, False))
    first = others[0] if others and others[0] == names[0] else None
    if shape is None and not _are_ticks(table, cells, others, first):
        return None
    if not cells:
        raise ValueError(f"no column holds numbers or ticks; {table.describe()}")
    shape = shape or _orientation(table, cells, first, bool(taken) or any(map(_is_key_or_time, others)))
    return Description(shape=shape, members=tuple(cells), row_names=first if shape == "incidence" else None)


def is_square(table: Table) -> bool:
    """Three groups of three ids are square too, so a small table without names needs a matrix's symmetry."""
    n, names = len(table), table.names
    if len(names) not in {n, n + 1}:
        return False
    if len(names) == n + 1:
        first = table[names[0]]
        rows = [] if pa.types.is_nested(first.type) else first.cast(TEXT).to_pylist()
        return table.has_header and {str(row).lower() for row in rows} == {name.lower() for name in names[1:]}
    if table.has_header and (n < 3 or all(map(words.is_known, names[:2]))):
        return False
    if (matrix := _numbers(table, names)) is None:
        return False
    is_plain = not matrix.diagonal().any() or (n > 2 and bool((matrix == matrix.T).all()))
    return is_plain or (n > 5 and not table.has_header and not _is_ragged(table))


def _is_ragged(table: Table) -> bool:
    """Whether the rows are filled from the left and end anywhere, as groups do and a triangle does not."""
    filled = ~np.array([is_blank(table[name]) for name in table.names])
    steps = np.diff(filled.sum(axis=0))
    return bool((filled[:-1] >= filled[1:]).all() and (steps != steps[0]).any())


def _numbers(table: Table, names: list[str]) -> np.ndarray | None:
    columns = []
    for name in names:
        cells = table[name]
        cells = pc.replace_substring_regex(cells, "^(NA|-|)$", "0") if is_text(cells) else cells
        if (numbers := as_numbers(cells)) is None:
            return None
        columns.append(numbers)
    return np.array(columns, dtype=np.float64)


def _holds_ticks(table: Table, name: str) -> bool:
    """A few odd cells do not take a column out of the grid: reading will name them."""
    return share_of_ticks(table.head(name)) > 0.7


def _is_key_or_time(name: str) -> bool:
    return bool(words.named([name], words.EVENT)) or words.time_tier(name) is not None


def _is_cell(table: Table, name: str, may_count: bool) -> bool:
    """Where the format is stated, the cells may also be counts. Numbers that name the rows are not."""
    head, is_first = table.head(name), name == table.names[0]
    if is_first and words.is_unnamed(name) and (counts_up(head) or not bare_name(name)):
        return False
    if share_of_ticks(head) == 1:
        return True
    if (
        _is_key_or_time(name)
        or words.is_id(name)
        or words.named([name], words.MEASURE + words.MEMBER * is_first)
    ):
        return False
    is_count = may_count and as_numbers(head) is not None and (not is_first or repeats(head))
    return is_count or _holds_ticks(table, name)


def _are_ticks(table: Table, cells: list[str], others: list[str], first: str | None) -> bool:
    """Whether the table is mainly ticks. Beside a column of members, they would only be flags."""
    beside = [name for name in others if name != first]
    if not table.has_header:
        # Anything else, such as x or n, is more likely to be a node.
        are_plain = all(share(table.head(name), r"(?i)^([01](\.0+)?|true|false)$") == 1 for name in cells)
        return are_plain and not beside and len(table.names) > 3
    if words.named(beside, words.MEMBER + words.SOURCE + words.TARGET) or words.named(others, words.LIST):
        return False
    n_unknown = sum(not words.is_known(name) for name in beside)
    is_filled = any(len(table.head(name)) for name in cells)
    return is_filled and len(cells) >= max(2, 3 * n_unknown, 2 * sum(map(words.is_known, cells)))


def _orientation(table: Table, cells: list[str], first: str | None, rows_have_keys: bool) -> Shape:
    """The header must say whether the rows are the events or the nodes."""
    header = pa.array(cells, TEXT)
    if table.has_header:
        if holds_dates(header) or holds_years(header) or share(header, _NUMBERED_EVENT) == 1:
            return "incidence"
        if rows_have_keys:
            return "onehot"
        if first and words.named([first], words.ATTENDEE):
            return "incidence"
        is_index = first and as_numbers(table.head(first)) is not None and not words.is_known(first)
        if (not first or is_index) and not counts_up(header):
            return "onehot"
    shapes = ["onehot", "incidence", *["matrix"] * (len(cells) == len(table))]
    cause = "it is a table of 0 and 1 whose rows could be the events or the nodes"
    raise table.refusal(cause, "say which, in that order, with", *({"format": shape} for shape in shapes))

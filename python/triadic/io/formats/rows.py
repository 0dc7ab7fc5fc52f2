"""Makes a table of the rows of a text or a sheet, and counts those that hold no data."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import SupportsInt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..._advice import Omission, Refusal
from ..._checks import plural
from ..infer import vocabulary as words
from ..infer.exports import find_export, is_exact
from ..infer.layout import Cells, Layout, trimmed
from ..options import Reading
from ..table import TEXT, Column, Table, distinct_names, is_blank, mask, matches, plain, to_columns

#: A row of units, below the header, has only such cells; and a row of totals starts with this.
_UNIT = r"^(-|\(.*\)|[$€£%]|\[[^'\"\d,]*\])$"
_TOTAL = r"(?i)^(grand )?totals?:?$"


def lines_table(lines: Column, layout: Layout, reading: Reading, n_comments: int = 0) -> Table:
    """Return the table of lines that have no header. Comments are among the empty ones."""
    sizes = lines.value_lengths().to_numpy()
    filled = np.flatnonzero(~is_blank(lines.flatten()))
    starts = np.cumsum(sizes) - sizes
    row = np.repeat(np.arange(len(sizes)), sizes)[filled]
    keep = np.bincount(row, minlength=len(sizes)) > 0
    _note_empty(int((~keep).sum()) - n_comments, reading)
    # Columns that are blank to the end are only the trace of a trailing separator.
    width = int((filled - starts[row]).max(initial=0)) + 1
    lines = pc.list_slice(lines, 0, width) if width < sizes.max(initial=0) else lines
    return Table.from_lines(lines, numbers=range(layout.start + 1, 2**31)).filter(keep)


def headed_table(columns: list[Column], layout: Layout, reading: Reading, n_comments: int = 0) -> Table:
    """Return the table of the columns under a header, of which there may be more than it names."""
    header = layout.header
    assert header is not None
    if len(columns) > len(header):
        columns = _fitted_columns(columns, layout, reading)
    table = Table(distinct_names(header), columns, typed=False, numbers=range(layout.start + 1, 2**31))
    with ThreadPoolExecutor() as pool:
        empty, repeats = pool.map(partial(_rows_that_are, columns), ([""] * len(header), header))
    _note_empty(np.count_nonzero(empty) - n_comments, reading)
    if is_exact(header):
        return table.filter(~empty)
    repeats &= len(header) > 1
    reading.skipped(np.count_nonzero(repeats), "repeated header")
    drop = empty | repeats
    if len(header) > 1 and np.count_nonzero(drop) + 1 < len(drop):
        first, last = int(drop.argmin()), len(drop) - 1 - int(drop[::-1].argmin())
        top, bottom = (pa.array([column[row].as_py() for column in columns], TEXT) for row in (first, last))
        above_numbers = matches(bottom, r"^[-+]?[\d.,]+$") & matches(top, r"^\D{1,10}$")
        is_units = (matches(top, f"{_UNIT}|^$") | above_numbers).all() and matches(top, _UNIT).any()
        is_total = matches(bottom[:1], _TOTAL).all() and matches(bottom[1:], r"^[-+$€£%\d.,\s]*$").all()
        is_total = is_total and mask(pc.equal(columns[0], bottom[0])).sum() == 1
        for row, found, kind in ((first, is_units, "row of units"), (last, is_total, "row of totals")):
            reading.skipped(found, kind)
            drop[row] |= found
    return table.filter(~drop)


def _rows_that_are(columns: list[Column], cells: list[str]) -> NDArray[np.bool_]:
    """Return the rows with just these cells. Most columns are tested only where the last one agrees."""
    agrees = pc.equal(columns[-1], cells[-1])
    if not pc.any(agrees).as_py():
        return np.zeros(len(agrees), bool)
    found = mask(agrees).copy()
    for column, cell in zip(columns[:-1], cells, strict=False):
        # Where files were joined, a header may start with a byte-order mark.
        found[found] = mask(pc.equal(pc.utf8_ltrim(column.filter(found), "\ufeff"), cell))
    return found


def _note_empty(count: SupportsInt, reading: Reading) -> None:
    """Nothing is lost with these, so only `info` mentions them."""
    if int(count):
        reading.notes.append(f"skipped {plural(int(count), 'empty row')}")


def _fitted_columns(columns: list[Column], layout: Layout, reading: Reading) -> list[Column]:
    assert layout.header is not None
    width = len(layout.header)
    long = ~_rows_that_are(columns[width:], [""] * (len(columns) - width))
    if not long.any():
        return columns[:width]
    cells = zip(*(column.filter(long).to_pylist() for column in columns), strict=True)
    rows = fitted(list(map(list, cells)), (np.flatnonzero(long) + layout.start + 1).tolist(), layout, reading)
    mended = to_columns(pa.array(rows, pa.large_list(TEXT)), width)
    return [
        pc.replace_with_mask(plain(column), long, own) for column, own in zip(columns, mended, strict=False)
    ]


def fitted(rows: list[Cells], numbers: list[int], layout: Layout, reading: Reading) -> list[Cells]:
    """Return rows with no more cells than the header has names, as `long_rows` says."""
    assert layout.header is not None
    header, rows = layout.header, list(map(trimmed, rows))
    long = [position for position, row in enumerate(rows) if len(row) > len(header)]
    if not long:
        return rows
    remedy = reading.options.with_defaults(find_export(header)[1]).long_rows
    # A list that comes last needs no quotes to be clear.
    remedy = remedy or ("join" if words.named(header[-1:], words.LIST) else None)
    if remedy is None:
        row = rows[long[0]]
        raise Refusal(
            f"line {numbers[long[0]]:,}, {layout.sep.join(row)[:60]!r}, has {len(row)} cells, but "
            "the header has "
            f"{len(header)}; leave out such rows, or their last cells, or join those into one, with",
            *({"long_rows": remedy} for remedy in ("skip", "trim", "join")),
        )
    last, sep = len(header) - 1, ", " if layout.sep == "," else layout.sep
    for position in long:
        row = rows[position]
        rest = {"skip": [], "trim": row[last:][:1], "join": [sep.join(row[last:])]}[remedy]
        rows[position] = row[:last] + rest if rest else []
    if remedy == "skip":
        reading.notes.append(Omission(f"emptied {plural(len(long), 'row')} with too many cells"))
    if remedy == "trim":
        reading.notes.append(Omission(f"cut {plural(len(long), 'row')} to the header's {len(header)} cells"))
    return rows

"""Parses a sheet of an xlsx workbook into a table."""

import io
import warnings
import zipfile
from dataclasses import replace
from datetime import datetime, time
from typing import Any

import pyarrow as pa

from ..._advice import Refusal
from ..._extras import require
from ..infer.exports import is_exact
from ..infer.layout import SAMPLE_ROWS, Cells, Layout, Row, find_header, trimmed
from ..options import Reading
from ..source import check_unpacked_size
from ..table import TEXT, Table, to_columns
from .rows import headed_table, lines_table


def parse_workbook(content: bytes, reading: Reading) -> Table:
    """Read the sheet that `sheet` names, or the only one that has a table."""
    wanted = reading.options.sheet
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_size(sum(part.file_size for part in archive.infolist()), len(content))
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = _open(content, data_only=True)
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            name = _choose(sheets, wanted)
            rows, blanks = _values(sheets[name])
            unsaved = _formulas_among(_open(content, data_only=False)[name], blanks) if blanks else {}
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError, AttributeError, IndexError) as error:
        raise ValueError(f"it is not an xlsx workbook ({error})") from error

    margin = min((next(at for at, cell in enumerate(row) if cell) for row in rows if any(row)), default=0)
    rows = [row[margin:] for row in rows]
    filled = (Row(cells, len(cells), end) for end, row in enumerate(rows, 1) if (cells := trimmed(row)))
    if not (sample := [row for row, _ in zip(filled, range(SAMPLE_ROWS), strict=False)]):
        raise ValueError(next(iter(unsaved.values()), "it is empty"))
    header, n_titles, start, _ = find_header(sample, reading.options)
    layout = Layout(header, n_titles, start)
    reading.skipped(n_titles, "title row")
    rows = rows[start:] if header and is_exact(header) else list(map(trimmed, rows[start:]))
    lines = pa.array(rows, pa.large_list(TEXT))
    if header is None:
        table = lines_table(lines, layout, reading)
    else:
        table = headed_table(to_columns(lines, max(map(len, [header, *rows]))), layout, reading)
    faults = {at - margin: fault for at, fault in unsaved.items() if 0 <= at - margin < len(table.names)}
    if unsaved and (header is None or len(faults) < len(unsaved)):
        raise ValueError(next(iter(unsaved.values())))
    return replace(table, source=f"the sheet {name!r}", faults=faults)


def _open(content: bytes, data_only: bool) -> Any:
    openpyxl = require("openpyxl", "formats", "reading xlsx")
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state them wrongly, and rows would be lost.
    return book


def _choose(sheets: dict[str, Any], wanted: str | None) -> str:
    if wanted is not None:
        names = [name for name in sheets if name == wanted] or [
            name for name in sheets if name.casefold() == str(wanted).casefold()
        ]
    else:
        widths = {
            name: max(
                (
                    sum(cell is not None for cell in row)
                    for row in sheet.iter_rows(max_row=SAMPLE_ROWS, values_only=True)
                ),
                default=0,
            )
            for name, sheet in sheets.items()
        }
        names = (
            [name for name in sheets if widths[name] > 1]
            or [name for name in sheets if widths[name]]
            or [*sheets][:1]
        )
    if len(names) != 1:
        raise Refusal("choose a sheet with", *({"sheet": name} for name in names or sheets))
    return names[0]


def _values(sheet: Any) -> tuple[list[Cells], set[tuple[int, int]]]:
    """Return the rows as text, and the cells that exist without a value."""
    rows, blanks = [], set()
    for cells in sheet.iter_rows():
        rows.append([_as_text(cell.value) for cell in cells])
        if "" in rows[-1]:
            # A formula that gave an empty text has the type "str".
            blanks |= {
                (cell.row, cell.column)
                for cell in cells
                if cell.value is None and hasattr(cell, "row") and cell.data_type != "str"
            }
    return rows, blanks


def _as_text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)


def _formulas_among(sheet: Any, blanks: set[tuple[int, int]]) -> dict[int, str]:
    """Return a message for each column with a formula whose value was never saved."""
    faults: dict[int, str] = {}
    for cells in sheet.iter_rows():
        for cell in cells:
            if cell.data_type == "f" and (cell.row, cell.column) in blanks:
                faults.setdefault(
                    cell.column - 1,
                    f"the cell {cell.coordinate} holds a formula without its value; "
                    "open the workbook in a spreadsheet program and save it",
                )
    return faults

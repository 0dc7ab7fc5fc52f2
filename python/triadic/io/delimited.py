"""Parses delimited text and spreadsheets into a table, or into rows of cells if there is no header."""

import csv
import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from .._advice import Omission, Refusal
from .._checks import plural
from .._extras import require
from .columns import TEXT, Column, Table, is_blank, mask, matches
from .layout import WHITESPACE, Row, find_layout, find_separator, split_line, trimmed
from .options import Reading
from .source import check_unpacked_size
from .vocabulary import is_known

SAMPLE_LINES = 200
SAMPLE_BYTES = 2**20
#: A ragged table is padded to a rectangle of at most this many cells for each one it has.
MAX_PADDING = 50

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")
_SEP_NAMES = {"\t": "tabs", WHITESPACE: "spaces", ",": "commas", ";": "semicolons"}


@dataclass(frozen=True)
class Cells:
    """Rows without a header, which may differ in length."""

    values: Column
    sizes: NDArray[np.int64]

    @property
    def is_ragged(self) -> bool:
        return bool((self.sizes != self.sizes[:1]).any())

    def to_columns(self, width: int) -> list[Column]:
        if width * len(self.sizes) > MAX_PADDING * len(self.values) + 10**6:
            raise Refusal(
                "the rows differ too much in length for a table; for one group a line use",
                {"format": "groups"},
            )
        starts = np.cumsum(self.sizes) - self.sizes
        return [
            self.values.take(pa.array(starts + i, mask=self.sizes <= i)).fill_null("") for i in range(width)
        ]

    def to_table(self) -> Table:
        width = int(self.sizes.max(initial=0))
        return Table(
            [str(i + 1) for i in range(width)], self.to_columns(width), has_header=False, typed=False
        )


def _comment_pattern(lines: list[str]) -> str:
    """Return the pattern of comment lines. A leading # marks one, unless the data holds hashtags."""
    data = [position for position, line in enumerate(lines) if not line.startswith(("#", "%"))]
    hashtags = not data or any(re.search(r"[,;\t|]\s*#\w", line) for line in lines)
    hashtags = hashtags or any(re.match(r"#\w", line) for line in lines[data[0] :])
    # "#,name" and "#source,target" are headers.
    named = any(map(is_known, re.split(r"[,;\t ]", lines[0]))) and not re.match("[#%] ", lines[0])
    return r"^([#%]+( |$)|%|```)" if hashtags or named else r"^([#%]|```)"


def parse_text(content: bytes, reading: Reading) -> Table | Cells:
    """Return a table if the text has a header, and else its rows."""
    options = reading.options
    end_of_sample = content.find(b"\n", SAMPLE_BYTES) + 1 or len(content)
    text = content[:end_of_sample].decode()
    hint = re.match(r'"?sep=(.)"?\W*?[\r\n]', text)
    found = (line for line in _LINE.finditer(text, hint.end() if hint else 0) if line[1].strip(' \t,;"'))
    head = list(islice(found, 10 * SAMPLE_LINES))
    if not head:
        raise ValueError("it is empty")
    comment = _comment_pattern([line[1] for line in head])
    sample = [line for line in head if not re.match(comment, line[1])][:SAMPLE_LINES]
    if not sample:
        raise ValueError("it holds only comments")
    lines = [line[1] for line in sample]
    sep = (options.sep or (hint[1] if hint else find_separator(lines, options))).replace("\\t", "\t")
    if len(sep) != 1 or not sep.isascii() or sep in '\r\n"':
        raise ValueError(f"sep must be one plain character, not {sep!r}")
    layout = find_layout([split_line(line, sep) or [""] for line in lines], options)
    reading.notes.append(f"cells are separated by {_SEP_NAMES.get(sep, repr(sep))}")
    _note_titles(layout.n_skipped - (layout.header is not None), reading)
    start = len(
        text[: sample[layout.n_skipped - 1].end() if layout.n_skipped else sample[0].start()].encode()
    )

    header = layout.header
    if header is not None and sep != WHITESPACE:
        return _tidy(header, _read_columns(content, start, sep, len(header), comment), reading)
    cells = _read_cells(content[start:].decode(), sep, comment)
    if header is None:
        return cells
    if cells.sizes.max(initial=0) > len(header):
        raise Refusal(
            f"a row has more cells than the header {' '.join(header)!r}; name the separator with",
            {"sep": ...},
        )
    return _tidy(header, cells.to_columns(len(header)), reading)


def _note_titles(count: int, reading: Reading) -> None:
    if count:
        reading.notes.append(Omission(f"skipped {plural(count, 'title row')}"))


def _split_quoted(text: str, sep: str) -> list[Row]:
    try:
        return [
            trimmed(row)
            for row in csv.reader(io.StringIO(text, newline=None), delimiter=sep, skipinitialspace=True)
        ]
    except csv.Error as error:
        raise ValueError(f"a quote is not closed ({error})") from error


def _quoted_rows(body: str, sep: str, comment: str) -> list[Row]:
    return [row for row in _split_quoted(body, sep) if row and not re.match(comment, row[0])]


def _read_columns(content: bytes, start: int, sep: str, width: int, comment: str) -> list[Column]:
    quoted = content.find(b'"', start) >= 0
    body = pa.py_buffer(content).slice(start)
    if not body.size or (
        quoted and re.search(re.escape(sep).encode() + b' +"', content[start : start + SAMPLE_BYTES])
    ):
        # Arrow does not treat a quote that follows a space as quoting, so Python's reader is used.
        return _pad(_quoted_rows(content[start:].decode(), sep, comment), width, sep)
    if quoted:
        # Append a sentinel row. If a quote is never closed, the sentinel ends up inside that cell.
        body = pa.py_buffer(b"".join([body, f"\n\0{sep * (width - 1)}\n".encode()]))
    names, odd_rows = [str(i) for i in range(width)], {}

    def set_aside(row: Any) -> str:
        odd_rows[row.number - 1] = row.text
        return "skip"

    def parse(handler: Any) -> Any:
        # Arrow reports the numbers of invalid rows only when it reads on one thread.
        return pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=names, use_threads=handler is None, block_size=2**22),
            pyarrow.csv.ParseOptions(delimiter=sep, newlines_in_values=quoted, invalid_row_handler=handler),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )

    try:
        table = parse(None)
    except pa.ArrowInvalid:
        table = parse(set_aside)
    if quoted and (not len(table) or table[0][-1].as_py() != "\0"):
        raise ValueError("a quote is not closed")
    padded = (
        quoted or not content.isascii() or any(space in content for space in {b" ", b"\t"} - {sep.encode()})
    )

    def finish(column: Column) -> Column:
        return (pc.utf8_trim_whitespace(column) if padded else column).combine_chunks()

    with ThreadPoolExecutor() as pool:
        columns = list(pool.map(finish, table[: len(table) - quoted].columns))
    if odd_rows:
        kept = {number: text for number, text in odd_rows.items() if not re.match(comment, text)}
        mended = _pad([_split_quoted(text + "\n", sep)[0] for text in kept.values()], width, sep)
        even = np.delete(np.arange(len(columns[0]) + len(odd_rows)), list(odd_rows))
        order = np.argsort(np.concatenate([even, list(kept)]), kind="stable")
        columns = [pa.concat_arrays(parts).take(order) for parts in zip(columns, mended, strict=True)]
    return columns


def _pad(rows: list[Row], width: int, sep: str) -> list[Column]:
    for row in rows:
        if len(row) > width:
            raise ValueError(
                f"the row {sep.join(row)[:80]!r} has {len(row)} cells, but the header has {width}"
            )
    return _from_rows(rows).to_columns(width)


def _from_rows(rows: list[Row]) -> Cells:
    lists = pa.array(rows, pa.large_list(TEXT))
    return Cells(lists.flatten(), lists.value_lengths().to_numpy())


def _read_cells(body: str, sep: str, comment: str) -> Cells:
    if '"' in body:
        body = (
            re.sub(r"(?m)^[ \t]+|[ \t]+(?=\r?$)", "", body).replace("\t", " ") if sep == WHITESPACE else body
        )
        return _from_rows(_quoted_rows(body, sep, comment))
    lines = pc.split_pattern(pa.array([body.replace("\r", "\n")], TEXT), "\n").flatten()
    lines = pc.utf8_rtrim(pc.utf8_ltrim(lines, " \t" if sep == WHITESPACE else " "), f" \t{sep}")
    keep = ~is_blank(lines)
    if "#" in body or "%" in body:
        keep &= ~matches(lines, comment)
    lines = lines.filter(keep)
    lists = pc.ascii_split_whitespace(lines) if sep == WHITESPACE else pc.split_pattern(lines, sep)
    return Cells(pc.utf8_trim_whitespace(lists.flatten()), lists.value_lengths().to_numpy().astype(np.int64))


def _tidy(header: Row, columns: list[Column], reading: Reading) -> Table:
    """Drop the rows that are empty, and those that repeat the header where files were joined."""
    table = Table(header, columns, typed=False)
    empty = np.logical_and.reduce([is_blank(column) for column in columns])
    repeats = mask(pc.equal(columns[-1], header[-1]))
    if repeats.any() and len(header) > 1:
        for name, column in zip(header, columns, strict=True):
            repeats &= mask(pc.equal(pc.utf8_ltrim(column, "\ufeff"), name))
    for rows, kind in ((empty, "empty row"), (repeats, "repeated header")):
        if rows.any():
            reading.notes.append(Omission(f"skipped {plural(int(rows.sum()), kind)}"))
    return table.filter(~(empty | repeats))


def parse_workbook(content: bytes, reading: Reading) -> Table | Cells:
    """Read the sheet of an xlsx file that `sheet` names, or the only one that has a table."""
    require("openpyxl", "formats", "reading xlsx")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_unpacked_size(sum(part.file_size for part in archive.infolist()), len(content))
        frames = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="openpyxl"
        )
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
        raise ValueError(f"it is not an xlsx workbook ({error})") from error
    sheets = {
        name: [row for row in map(trimmed, frame.loc[:, (frame != "").any()].to_numpy().tolist()) if row]
        for name, frame in frames.items()
    }
    wanted = reading.options.sheet
    names = [name for name, rows in sheets.items() if (name == wanted if wanted else rows)]
    if len(names) > 1:
        names = [name for name in names if max(map(len, sheets[name])) > 1] or names
    if len(names) != 1:
        raise Refusal("choose a sheet with", *({"sheet": name} for name in sheets))
    rows = sheets[names[0]]
    layout = find_layout(rows[:SAMPLE_LINES], reading.options)
    reading.notes.append(f"sheet {names[0]!r}")
    _note_titles(layout.n_skipped - (layout.header is not None), reading)
    rows = rows[layout.n_skipped :]
    if layout.header is None:
        return _from_rows(rows)
    return _tidy(layout.header, _pad(rows, len(layout.header), ","), reading)

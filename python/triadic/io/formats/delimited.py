"""Parses delimited text into a table, strictly by its layout."""

import csv
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..._checks import plural
from ..infer.exports import is_exact
from ..infer.layout import WHITESPACE, Cells, Layout, text_layout
from ..options import Reading
from ..source import Content
from ..table import TEXT, Column, Table, mask, matches, plain, to_columns
from .rows import fitted, headed_table, lines_table

SAMPLE_BYTES = 2**20
SAMPLE_LINES = 2000

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKED_LINE = re.compile(rb"[\r\n]([#%][^\r\n]*)")
_SEP_NAMES = {"\t": "tabs", WHITESPACE: "spaces", ",": "commas", ";": "semicolons"}


@contextmanager
def _cells_of_any_length() -> Iterator[None]:
    """Python's reader stops at 128 kB, which a paper's list of references can exceed."""
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


@_cells_of_any_length()
def parse_text(content: Content, reading: Reading) -> Table:
    options = reading.options
    if options.sep is not None:
        options = replace(options, sep=options.sep.replace("\\t", "\t"))
        if not re.fullmatch(r'[^\r\n"\x80-\U0010ffff]', options.sep or ""):
            raise ValueError(f"sep must be one plain character, not {options.sep!r}")
    sample = content[: content.find(b"\n", SAMPLE_BYTES) + 1 or len(content)].decode()
    lines = [line[0] for line in islice(_LINE.finditer(sample), SAMPLE_LINES)] or [""]
    layout = text_layout(lines, options)
    above = lines[: layout.start]
    reading.skipped(layout.n_titles, "title row")
    n_comments = sum(bool(re.match(layout.comment, line)) for line in above) if layout.comment else 0
    start = len("".join(above).encode())
    source = f"text whose cells are separated by {_SEP_NAMES.get(layout.sep, repr(layout.sep))}"
    if layout.header is None:
        cells, n_below = _read_lines(content[start:].decode(), layout)
        table = lines_table(cells, layout, reading, n_below)
    else:
        columns, n_below = _read_columns(content, start, layout, reading)
        table = headed_table(columns, layout, reading, n_below)
    reading.skipped(n_comments + n_below, "comment line")
    return replace(table, source=source, marks_formulas=True)


def _split_quoted(body: str, layout: Layout) -> tuple[list[Cells], int]:
    """Return each row's cells, none for a comment, and the number of comments."""
    if layout.sep == WHITESPACE:
        body = re.sub(r"(?m)^[ \t]+|[ \t]+(?=\r?$)", "", body).replace("\t", " ")
    rows, n_comments, lines = [], 0, iter([*_LINE.findall(body), "\0"])
    for line in lines:
        is_comment = bool(layout.comment and re.match(layout.comment, line))
        n_comments += is_comment
        reader = csv.reader(chain([line], lines), delimiter=layout.sep, skipinitialspace=True)
        rows.append([] if is_comment else [cell.strip() for cell in next(reader, [])])
    # If a quote is never closed, the last mark ends up inside that cell.
    if rows.pop() != ["\0"]:
        raise ValueError(f"a quote in row {layout.start + len(rows) + 1:,} is not closed")
    return rows, n_comments


def _read_lines(body: str, layout: Layout) -> tuple[Column, int]:
    """Return each line's list of cells, and the number of comments, which have none."""
    if '"' in body:
        rows, n_comments = _split_quoted(body, layout)
        return pa.array(rows, pa.large_list(TEXT)), n_comments
    body = body.replace("\r\n", "\n").replace("\r", "\n") if "\r" in body else body
    lines, n_comments = pc.split_pattern(pa.array([body.removesuffix("\n")], TEXT), "\n").flatten(), 0
    if layout.comment and any(mark in body for mark in "#%`"):
        comments = matches(lines, layout.comment)
        lines, n_comments = pc.if_else(comments, "", lines), int(comments.sum())
    if layout.sep == WHITESPACE:
        return pc.ascii_split_whitespace(pc.utf8_trim_whitespace(lines)), n_comments
    lists = pc.split_pattern(lines, layout.sep)
    return type(lists).from_arrays(lists.offsets, pc.utf8_trim_whitespace(lists.flatten())), n_comments


def _marks_in(content: Content, start: int) -> set[str]:
    """Return which of the characters that need care occur, looking at each block while it is in cache."""
    found: set[str] = set()
    for block in (content[at : at + 2**18] for at in range(start, len(content), 2**18)):
        found |= {mark for mark in {*'" \t#%'} - found if ord(mark) in block}
        found |= set() if block.isascii() else {"\xa0"}
    return found


def _read_columns(content: Content, start: int, layout: Layout, reading: Reading) -> tuple[list[Column], int]:
    """Return the columns under a header, with a blank row for each comment, and the number of those."""
    assert layout.header is not None
    sep, width = layout.sep, max(len(layout.header), layout.width)
    marks, may_trim = _marks_in(content, start), not is_exact(layout.header)
    quoted, sample = '"' in marks, content[start : start + SAMPLE_BYTES]
    # Arrow does not treat a quote that follows a space as quoting.
    spaced_quote = (
        quoted and may_trim and re.search(f'[{re.escape(sep)}] +"[^"{re.escape(sep)}]'.encode(), sample)
    )
    if sep == WHITESPACE or not sample or spaced_quote:
        lines, n_comments = _read_lines(content[start:].decode(), layout)
        return to_columns(lines, max(width, pc.max(lines.value_lengths()).as_py() or 0)), n_comments

    columns = _with_stray_quotes(content, start, len(layout.header)) if quoted and sep == "\t" else None
    columns, odd_rows = (columns, {}) if columns else _with_arrow(content, start, sep, width, quoted)
    if may_trim and marks - {sep, "#", "%"}:
        with ThreadPoolExecutor() as pool:
            columns = list(pool.map(pc.utf8_trim_whitespace, columns))
    n_comments = 0
    if layout.comment and marks & {"#", "%"}:
        comments = matches(columns[0], layout.comment)
        if quoted and comments.any():
            # A cell in quotes is no comment.
            bare = [line.decode().split(sep)[0].strip() for line in _MARKED_LINE.findall(content, start - 1)]
            comments &= mask(pc.is_in(columns[0], pa.array(bare, TEXT)))
        if n_comments := int(comments.sum()):
            columns = [pc.if_else(comments, "", plain(column)) for column in columns]
    if odd_rows:
        rows, n_odd_comments = _split_quoted("".join(f"{text}\n" for text in odd_rows.values()), layout)
        rows = fitted(rows, [layout.start + position + 1 for position in odd_rows], layout, reading)
        columns, n_comments = _with_rows_at(columns, rows, list(odd_rows)), n_comments + n_odd_comments
    return columns, n_comments


def _with_rows_at(columns: list[Column], rows: list[Cells], positions: list[int]) -> list[Column]:
    others = np.delete(np.arange(len(columns[0]) + len(rows)), positions)
    order = np.argsort(np.concatenate([others, positions]), kind="stable")
    added = to_columns(pa.array(rows, pa.large_list(TEXT)), len(columns))
    return [
        pa.concat_arrays([plain(own), more]).take(order) for own, more in zip(columns, added, strict=True)
    ]


def _parse(body: Any, sep: str, width: int, quoted: bool, set_aside: Any = None) -> Any:
    """Arrow reports the numbers of invalid rows only on one thread, and no row may exceed a block."""
    names, is_quick = [str(i) for i in range(width)], set_aside is None
    return pyarrow.csv.read_csv(
        body,
        pyarrow.csv.ReadOptions(
            column_names=names, use_threads=is_quick, block_size=2**22 if is_quick else 2**28
        ),
        pyarrow.csv.ParseOptions(
            delimiter=sep,
            quote_char=quoted and '"',
            newlines_in_values=quoted,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _with_stray_quotes(content: Content, start: int, n_names: int) -> list[Column] | None:
    """Web of Science and IMDb never escape a quote. If each line is a whole row, none can span cells."""
    width = re.split(rb"[\r\n]", content[start : start + SAMPLE_BYTES], maxsplit=1)[0].count(b"\t") + 1
    if n_names < 2 or width not in {n_names, n_names + 1}:
        return None
    try:
        columns = _parse(pa.py_buffer(content).slice(start), "\t", width, quoted=False).columns
    except pa.ArrowInvalid:
        return None
    for position, column in enumerate(columns):
        if (enclosed := matches(column, r'^ *"([^"]|"")*" *$')).any():
            inner = pc.replace_substring(pc.replace_substring_regex(column, '^ *"(.*)" *$', r"\1"), '""', '"')
            columns[position] = pc.if_else(enclosed, inner, column)
    return columns


def _with_arrow(
    content: Content, start: int, sep: str, width: int, quoted: bool
) -> tuple[list[Column], dict[int, str]]:
    """Return the columns of the rows that have `width` cells, and the text of the others by position."""
    body, odd_rows = pa.py_buffer(content).slice(start), {}
    if quoted:
        # If a quote is never closed, this last row ends up inside that cell.
        last_row = "\n" * (content[-1:] not in b"\r\n") + f"\0{sep * (width - 1)}\n"
        body = pa.py_buffer(b"".join([body, last_row.encode()]))

    def set_aside(row: Any) -> str:
        odd_rows[row.number - 1] = row.text
        return "skip"

    try:
        table = _parse(body, sep, width, quoted)
    except pa.ArrowInvalid:
        table = _parse(body, sep, width, quoted, set_aside)
    if quoted and (not len(table) or table[0][-1].as_py() != "\0"):
        raise ValueError(
            f"a quote is not closed, {plural(len(table) + len(odd_rows), 'row')} below the header"
        )
    return table[: len(table) - quoted].columns, odd_rows

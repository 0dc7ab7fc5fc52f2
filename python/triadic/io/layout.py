"""Finds, from a file's first rows, its separator, its header and where its data starts."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from .options import Options, listed
from .vocabulary import is_known, squeeze

WHITESPACE = " "
#: In order of preference: a tab is hardly ever part of a cell, but a space often is.
SEPARATORS = ("\t", ";", ",", "|", WHITESPACE)
#: How far down a header is looked for.
MAX_TITLE_ROWS = 20

_NUMBER = re.compile(r"[-+]?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?")
_STARTS_WITH_DIGIT = re.compile(r"[-+.]?\d")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    #: The rows above the data, the header among them.
    n_skipped: int
    header: Row | None


def split_line(line: str, sep: str) -> Row:
    """Return a line's cells, trimmed, without the empty ones at its end."""
    line = line.replace("\t", " ").strip() if sep == WHITESPACE else line
    return trimmed(next(csv.reader([line[:100_000]], delimiter=sep, skipinitialspace=True), []))


def trimmed(row: Row) -> Row:
    row = [cell.strip() for cell in row]
    while row and not row[-1]:
        row.pop()
    return row


def find_separator(lines: list[str], options: Options) -> str:
    """Prefer the separator that reveals a header, and then the one that splits the most lines."""
    splits = {sep: [split_line(line, sep) for line in lines] for sep in SEPARATORS}

    def known_names(sep: str) -> int:
        rows = splits[sep]
        position = _named_row(rows, options)
        if position is None or (
            sep == WHITESPACE and any(set(lines[position]) & set(other) for other in ";,|")
        ):
            return 0
        return _count_known(rows[position], options) * (1 if len(rows[position]) > 1 else -1)

    if known_names(best := max(SEPARATORS, key=known_names)) > 0:
        return best
    if any(known_names(sep) < 0 for sep in SEPARATORS):
        return "\t"
    split = {sep: sum(len(row) > 1 for row in rows[len(rows) // 4 :]) for sep, rows in splits.items()}
    tabs_and_spaces = all(
        _NUMBER.fullmatch(cell) for row in splits[WHITESPACE][len(lines) // 2 :] for cell in row
    )
    if tabs_and_spaces and split[WHITESPACE] > split["\t"] > 0:
        return WHITESPACE
    if split["\t"] and 2 * split["\t"] >= max(split.values()):
        return "\t"
    best = max(SEPARATORS[:-1], key=split.__getitem__)
    return best if 4 * split[best] > split[WHITESPACE] else WHITESPACE


def _count_known(row: Row, options: Options) -> int:
    columns = (options.event, options.node, options.members, options.time, options.weight)
    named = {squeeze(name) for column in columns for name in listed(column) if not name.isdigit()}
    return sum(2 if squeeze(cell) in named else is_known(cell) for cell in set(row) if cell)


def _named_row(rows: list[Row], options: Options) -> int | None:
    """Return the position of the possible header row with the most known column names."""
    best, most = None, 0
    for position, row in enumerate(rows[:MAX_TITLE_ROWS]):
        count, below = _count_known(row, options), rows[position + 1 :]
        # A word such as "user" or "date" may be data, as in a list of tags. The row is then shorter
        # than the others, or the word recurs below it.
        too_short = sum(len(other) > len(row) for other in below) > len(below) / 4
        known = {cell for cell in row if is_known(cell) or (count < 2 and cell)}
        recurs = any(known & set(other) and other != row for other in below) and count < max(2, len(row))
        # Rows above a header are shorter than it, apart from a few such as "Exported,2024".
        long_rows = [len(other) for other in rows[:position] if len(other) >= max(len(row), 2)]
        after_data = bool(long_rows) and (count < min(len(row), 3) or len(long_rows) > 5)
        numeric = any(_NUMBER.fullmatch(cell) for cell in row) and count < 2
        if count > most and not (too_short or recurs or after_data or numeric):
            best, most = position, count
    return best


def find_layout(rows: list[Row], options: Options) -> Layout:
    """Find the header and the start of the data, from the first rows that are not blank or comments."""
    if options.header is False or not rows:
        return Layout(0, None)
    position = _named_row(rows, options)
    if position is not None:
        return Layout(position + 1, rows[position])
    width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    if options.header:
        position = next(position for position, row in enumerate(rows) if len(row) >= width)
        return Layout(position + 1, rows[position])

    # No known names. Text above a column of numbers or dates is still a title or a header.
    body = rows[len(rows) // 2 :]
    numeric = [
        column
        for column in range(min(width, 8))
        if all(_STARTS_WITH_DIGIT.match(row[column]) for row in body if len(row) > column and row[column])
    ]
    start = 0
    if numeric:
        for position, row in enumerate(rows[: min(MAX_TITLE_ROWS, len(rows) // 2)]):
            cells = [row[column] if column < len(row) else "" for column in numeric]
            if (row[0] and not any(map(_STARTS_WITH_DIGIT.match, cells))) or not row[0]:
                start = position + 1
            elif len(row) >= width:
                break
    elif width > 1:
        narrow = [len(row) < width for row in rows]
        if (
            not any(narrow[MAX_TITLE_ROWS:])
            and narrow == sorted(narrow, reverse=True)
            and max(map(len, rows)) == width
        ):
            start = sum(narrow) if all(" " in row[0] for row in rows[: sum(narrow)]) else 0
    has_header = start > 0 and len(rows[start - 1]) >= width > 1
    if len(rows) > 1 and not rows[0][0] and len(rows[0]) == max(map(len, rows)):
        return Layout(1, rows[0])  # A matrix whose corner is empty.
    return Layout(start, rows[start - 1] if has_header else None)

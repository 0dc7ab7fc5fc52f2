"""Finds, from the first rows of a text or a sheet, its separator, its comments and its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import NamedTuple

from ..options import Options, listed
from ..table import squeeze
from .evidence import FLAG
from .exports import find_export, is_exact
from .titles import count_sure_titles, count_titles
from .vocabulary import LIST, is_known, is_numbered, named

WHITESPACE = " "
#: In order of preference: a tab is hardly ever part of a cell, but a space often is.
SEPARATORS = ("\t", ";", ",", "|", WHITESPACE)
SAMPLE_ROWS = 200
#: How far down a header is looked for.
MAX_TITLE_ROWS = 20
#: Patterns of comment lines: all that start with a mark, and those that cannot start with a hashtag.
MARKED, SPACED = r"^([#%]|```)", r"^([#%]+( |$)|##|%|```)"

_NUMBER = re.compile(r"[-+]?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?")
_TICK = re.compile(FLAG, re.IGNORECASE)
_NOT_A_NAME = re.compile(r"[-+.]?\d.*|true|false", re.IGNORECASE)

Cells = list[str]


class Row(NamedTuple):
    #: Trimmed, and without the blank ones at the end.
    cells: Cells
    #: The number of cells with those blanks.
    width: int
    #: The number of lines up to its end.
    end: int


@dataclass(frozen=True)
class Layout:
    header: Cells | None
    #: The rows above the header or the data.
    n_titles: int = 0
    #: The number of lines above the data.
    start: int = 0
    #: The most cells that rows usually have, blank ones included.
    width: int = 0
    sep: str = ","
    #: The pattern of comment lines, if there can be any.
    comment: str | None = None


def trimmed(cells: Cells) -> Cells:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def split_rows(lines: list[str], sep: str, comment: str | None) -> Iterator[Row]:
    """Yield the rows that are not blank or comments. A quoted cell may span lines."""
    remaining = iter([" ".join(line.split()) for line in lines] if sep == WHITESPACE else lines)
    end = 0
    for line in remaining:
        if comment and re.match(comment, line):
            end += 1
            continue
        reader = csv.reader(chain([line], remaining), delimiter=sep, skipinitialspace=True)
        cells = next(reader, [])
        end += reader.line_num
        if filled := trimmed(cells):
            yield Row(filled, len(cells), end)


def text_layout(lines: list[str], options: Options) -> Layout:
    """Return the layout of delimited text, given its first lines."""
    if hint := re.match(r'"?sep=(.)"?\W*$', lines[0]):
        lines = ["", *lines[1:]]
    lines = [line if line.strip(' \t,;"\r\n') or '"' in line else "" for line in lines]
    comment = _comment_pattern(lines, options)
    given = options.sep or (hint and hint[1])
    samples = {
        sep: list(islice(split_rows(lines, sep, comment), SAMPLE_ROWS))
        for sep in ([given] if given else SEPARATORS)
    }
    if not all(samples.values()):
        raise ValueError(
            "it holds only comments" if any(map(str.strip, lines)) and comment else "it is empty"
        )
    sep = given or _separator(samples, options)
    rows = samples[sep]
    header, n_titles, start, width = find_header(rows, options)
    start = max(start, 1 if hint else 0)
    if header is None and options.header is not False:
        header = _commented_header(lines[: rows[0].end - 1], sep, width)
    return Layout(header, n_titles, start, width, sep, None if header and is_exact(header) else comment)


def _comment_pattern(lines: list[str], options: Options) -> str | None:
    """A leading # or % marks a comment, unless the line is a header or the data holds hashtags."""
    if options.comments is not None:
        return MARKED if options.comments else None
    lines = [line for line in lines if line.strip() and not re.match(SPACED, line)]
    tagged = [re.split(r"[,;|\s]+", line.strip()) for line in lines if line.startswith("#")]
    data = [line for line in lines if not line.startswith("#")]
    words = set(re.split(r"[,;|\s]+", " ".join(data).strip()))
    if not tagged or (lines[0].startswith("#") and sum(map(is_known, tagged[0])) > len(tagged[0]) // 2):
        return SPACED
    if data and all(map(_NUMBER.fullmatch, words)):
        return MARKED
    has_hashtags = not data or any(word.startswith("#") for word in words) or data[0] in lines[: len(tagged)]
    return (
        SPACED if has_hashtags or lines[0][1] in ",;\t" or all(words & {*own} for own in tagged) else MARKED
    )


def _commented_header(comments: list[str], sep: str, width: int) -> Cells | None:
    """Return the last comment above the data, if it names the columns."""
    lines = [line.lstrip("#% ") for line in comments if line.strip()][-1:]
    for row in chain(split_rows(lines, sep, None), split_rows(lines, WHITESPACE, None)):
        if len(row.cells) == width > 1 and sum(map(is_known, row.cells)) >= min(width, 3):
            return row.cells
    return None


def _separator(samples: dict[str, list[Row]], options: Options) -> str:
    """Prefer the separator that reveals a header, then one that gives a rectangle, then one that splits."""
    headers = {sep: rows[at].cells for sep, rows in samples.items() if (at := _named_row(rows, options)) >= 0}
    if re.search("[;,|]", "".join(headers.get(WHITESPACE, ""))) or len(headers.get("\t", "")) > 1:
        headers.pop(WHITESPACE, None)
    if tables := [sep for sep, header in headers.items() if len(header) > 1]:
        return max(
            tables, key=lambda sep: (bool(find_export(headers[sep])[0]), _count_known(headers[sep], options))
        )
    if headers:
        return "\t"  # One named column, whose cells may hold any of the others.
    split = {sep: sum(len(row.cells) > 1 for row in rows[len(rows) // 4 :]) for sep, rows in samples.items()}
    spaced = samples[WHITESPACE]
    if split[WHITESPACE] > split["\t"] > 0 and all(
        _NUMBER.fullmatch(cell) for row in spaced[len(spaced) // 2 :] for cell in row.cells
    ):
        return WHITESPACE
    marks = SEPARATORS[:-1]
    even = [sep for sep in marks if split[sep] and len({row.width for row in samples[sep]}) == 1]
    best = next(iter(even + [sep for sep in marks if 2 * split[sep] >= max(split[own] for own in marks)]))
    return best if 4 * split[best] > split[WHITESPACE] else WHITESPACE


def _count_known(cells: Cells, options: Options) -> int:
    columns = (options.event, options.node, options.members, options.time, options.weight)
    given = {squeeze(name) for column in columns for name in listed(column) if not name.rstrip("-").isdigit()}
    return sum(2 if squeeze(cell) in given else is_known(cell) for cell in {*cells} if 0 < len(cell) < 100)


def _named_row(rows: list[Row], options: Options) -> int:
    """Return the position of the header with the most known names, or -1."""
    best, most = -1, 0
    for position, (cells, *_) in enumerate(rows[:MAX_TITLE_ROWS]):
        if is_exact(cells) or find_export(cells)[0]:
            return position
        # Below a clear header, a row that is as long is data, whatever words it holds.
        is_below_header = most > 1 and len(rows[best].cells) >= len(cells) > 2
        count = _count_known(cells, options)
        if count > most and not is_below_header and not _is_data(rows, position, count):
            best, most = position, count
    return best


def _is_data(rows: list[Row], position: int, n_known: int) -> bool:
    """A word such as "user" or "date" may be data, as in a list of tags."""
    cells, below = rows[position].cells, [row.cells for row in rows[position + 1 :]]
    known = {cell for cell in cells if is_known(cell) or (n_known < 2 and cell)}
    recurs = any(known & {*other} and other != cells for other in below)
    # A lone word such as "authors" is data if the rows above it are many, or have members that come again.
    above = [row.cells for row in rows[:position]]
    if len(cells) == 1 and (len(above) > len(below) + 1 or _pieces(above) & _pieces(below)):
        return True
    if all(map(is_numbered, filter(is_known, cells))) and _are_numbered_nodes(cells, above, below):
        return True
    # Rows above a header are shorter than it, apart from a few such as "Exported,2024".
    n_long = sum(len(row.cells) >= max(len(cells), 2) for row in rows[:position])
    if (recurs and n_known < max(2, len(cells))) or (n_long and (n_known < min(len(cells), 3) or n_long > 5)):
        return True
    if sum(len(other) > len(cells) for other in below) > len(below) / 4:
        # Many rows are longer. Only a clear header, or one that ends in a list, is still taken for one.
        return recurs or n_long > 0 or n_known < 2 or not (len(cells) > 2 or named(cells[-1:], LIST))
    return n_known < 2 and any(map(_NUMBER.fullmatch, cells))


def _are_numbered_nodes(cells: Cells, above: list[Cells], below: list[Cells]) -> bool:
    """Where nodes are called "user1", "user2" and so on, a header comes first and counts from the start."""
    names, values = [*filter(is_numbered, cells)], _pieces([row for row in above + below if row != cells])
    if not names or not any(map(is_numbered, values)):
        return False
    is_run = all(int(digits) <= len(names) for name in names for digits in re.findall(r"\d{1,9}", name))
    return not is_run or not values.isdisjoint(names) or any(map(is_numbered, _pieces(above)))


def _pieces(rows: list[Cells]) -> set[str]:
    cells = {*chain.from_iterable(rows)}
    return {piece.strip() for cell in cells for piece in re.split("[,;|]", cell)} - {""}


def find_header(rows: list[Row], options: Options) -> tuple[Cells | None, int, int, int]:
    """Return the header if there is one, the number of titles, the lines above the data, and its width."""
    body = rows[len(rows) // 2 :]
    width = Counter(row.width for row in body).most_common(1)[0][0]
    n_above, has_header = (0, False) if options.header is False else _rows_above(rows, body, options)
    header = rows[n_above - 1].cells if has_header else None
    if header and _lacks_its_corner(header, rows[n_above:]):
        header = ["", *header]
    return header, n_above - has_header, rows[n_above - 1].end if n_above else 0, width


def _lacks_its_corner(header: Cells, rows: list[Row]) -> bool:
    """R leaves the column of row names out of the header."""
    first, numbers = [row.cells[0] for row in rows], [str(number + 1) for number in range(len(rows))]
    is_short = len(rows) > 1 and all(len(row.cells) == len(header) + 1 for row in rows)
    return is_short and (
        first == header[: max(len(rows), SAMPLE_ROWS - 1)]
        or (first == numbers and not _NUMBER.fullmatch(header[0]))
    )


def _rows_above(rows: list[Row], body: list[Row], options: Options) -> tuple[int, bool]:
    """Return how many rows come before the data, and whether the last of those is a header."""
    if (position := _named_row(rows, options)) >= 0:
        return position + 1, True
    texts = [row.cells for row in rows]
    lengths, first = [*map(len, texts)], texts[0]
    usual = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    if options.header and options.format == "groups" and (count := count_titles(texts)):
        return count, False
    if options.header:
        return next(position for position, length in enumerate(lengths) if length >= usual) + 1, True
    is_widest = len(rows) > 1 and lengths[0] >= max(lengths)
    if (is_widest and (not first[0] or _is_made_up(first, body))) or _lacks_its_corner(first, rows[1:]):
        return 1, True

    # Text above a column of numbers, dates or ticks is a title or a header.
    columns = [[row.cells[at] for row in body if any(row.cells[at : at + 1])] for at in range(min(usual, 8))]
    are_ticks = len(columns) > 2 and all(_TICK.fullmatch(cell) for cells in columns[1:] for cell in cells)
    is_value = (_TICK if are_ticks else _NOT_A_NAME).fullmatch
    if typed := [
        at for at, cells in enumerate(columns) if 2 * len(cells) > len(body) and all(map(is_value, cells))
    ]:
        n_above = 0
        for position, (cells, *_) in enumerate(rows[: min(MAX_TITLE_ROWS, len(rows) // 2)]):
            own = [cells[at] for at in typed if any(cells[at : at + 1])]
            has_corner = not cells[0] and max(lengths[:position], default=0) < usual
            if has_corner or 2 * sum(map(bool, map(is_value, own))) < max(len(own), 1):
                n_above = position + 1
            elif len(cells) >= usual:
                break
        # Rows of many lengths have no columns to name.
        is_ragged = len({row.width for row in rows[n_above:]}) > 2
        is_header = n_above > 0 and lengths[n_above - 1] >= usual > 1 and not is_ragged
        return n_above or count_sure_titles(texts), is_header
    # Otherwise a title is set off by the only empty row, or is a short row of prose above rows of one length.
    gaps = [after.end - before.end > 1 for before, after in pairwise(rows)]
    if (
        lengths[0] == 1
        and gaps[:1] == [True]
        and not any(gaps[1:])
        and not any(first[0] in row.cells for row in rows[1:])
    ):
        return 1, False
    n_short = next(position for position, length in enumerate(lengths) if length >= usual)
    are_titles = {*lengths[n_short:]} == {usual} and all(" " in row.cells[0] for row in rows[:n_short])
    return (n_short if are_titles and 0 < n_short <= MAX_TITLE_ROWS else count_sure_titles(texts)), False


def _is_made_up(cells: Cells, body: list[Row]) -> bool:
    """Whether a program named the columns: V1, V2, V3, or 0, 1, 2, 3 above text or ticks."""
    series = [re.fullmatch(r"(\D*)(\d{1,4})", cell) for cell in cells]
    if len(cells) < 2 or not series[0] or series[0][2] not in "01":
        return False
    prefix, start = series[0][1], int(series[0][2])
    counted = cells == [f"{prefix}{start + step}" for step in range(len(cells))]
    alike = re.compile(rf"{re.escape(prefix)}\d+(\.0)?")
    values = {cell for row in body for cell in row.cells}
    return counted and (not any(map(alike.fullmatch, values)) or (len(cells) > 3 and values <= {"0", "1"}))

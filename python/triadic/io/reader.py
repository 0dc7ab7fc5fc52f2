"""Chooses the reader for a file."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from .._advice import Refusal
from .._checks import one_of
from ..data import Events, Graph
from . import networks
from .assemble import SHAPES, from_cells, from_table
from .columns import Table
from .delimited import Cells, parse_text, parse_workbook
from .finish import finish, to_events, to_graph
from .git import is_repository, read_git
from .hypergraphs import parse_json
from .matrices import is_matrix_market, parse_matrix_market
from .options import Options, Reading
from .simplices import find_parts, read_simplices
from .source import extension, read_bytes, read_utf8

FORMATS = (*SHAPES, "hif", "json", "jsonl", "konect", "mtx", *networks.FORMATS)
_PARQUET, _WORKBOOKS = {".parquet", ".pq"}, {".xlsx", ".xlsm"}
_BY_EXTENSION = {
    ".hif": "hif",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".graphml": "graphml",
    ".gml": "gml",
}

PathLike = str | os.PathLike[str]


def read_events(path: PathLike, **options: Any) -> Events:
    """Read events from a file, or from a folder in the three-file format.

    Common shapes and column names need no options; `events.notes` says how the file was
    understood. Where a file is ambiguous, the error names the option that settles it.

    Parameters
    ----------
    event, node
        For a long table: the column or columns that identify the event, and the node's.
    members
        For a wide table: the columns that hold each row's nodes, one or several to a cell.
    time
        The column of times; False uses the order of the rows.
    format
        Such as "groups" (one a line), "contacts" (t i j) or "edges".
    max_size
        Leave out events with more members.
    window
        Merge the events of each window of time.
    header, sep, member_sep, encoding, dayfirst, ignore_case, sheet
        See docs/inputs.md.
    """
    return to_events(read_file(path, Options(**options), "events"))


def read_graph(path: PathLike, **options: Any) -> Graph:
    """Read a graph from a file. A file of events gives the graph of the pairs that met.

    Takes the options of `read_events`, and:

    Parameters
    ----------
    directed
        Whether to keep directions. Edge lists are undirected by default; other formats say.
    weight
        The column or attribute of weights; False ignores them.
    missing
        The values that stand for a missing answer in a square matrix.
    """
    return to_graph(read_file(path, Options(**options), "graph"))


def read(path: PathLike, **options: Any) -> Events | Graph:
    """Read a file as whichever it holds, events or a graph."""
    return read_file(path, Options(**options), None)


def read_file(path: PathLike, options: Options, wanted: Literal["events", "graph"] | None) -> Events | Graph:
    path, reading = Path(path).expanduser(), Reading(options, wanted)
    if options.format is not None:
        one_of("format", options.format, FORMATS)
    with _naming(path):
        return finish(_parse(path, reading), reading)


def read_table(path: PathLike) -> Table:
    """Read a plain table, whatever its columns mean."""
    path, reading = Path(path).expanduser(), Reading(Options(), None)
    with _naming(path):
        if extension(path) in _PARQUET:
            return _parse_parquet(read_bytes(path))
        is_workbook = extension(path) in _WORKBOOKS
        parsed = (
            parse_workbook(read_bytes(path), reading)
            if is_workbook
            else parse_text(read_utf8(path, reading.options.encoding), reading)
        )
        return parsed if isinstance(parsed, Table) else parsed.to_table()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Make every refusal name the file."""
    try:
        yield
    except Refusal as refusal:
        refusal.filename = str(path)
        raise
    except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
        raise Refusal(str(error), filename=str(path)) from error


def _parse(path: Path, reading: Reading) -> Events | Graph:
    if is_repository(path):
        return read_git(path)
    if (parts := find_parts(path)) is not None:
        return read_simplices(parts, reading)
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, "no such file", str(path))
    suffix = extension(path)
    if suffix in _PARQUET:
        return from_table(_parse_parquet(read_bytes(path)), reading)
    if suffix in _WORKBOOKS:
        return _interpret(parse_workbook(read_bytes(path), reading), reading)
    if suffix in {".xls", ".ods"}:
        raise ValueError(f"{suffix} files are not read; save it as .xlsx or .csv")

    content = read_utf8(path, reading.options.encoding)
    format = reading.options.format
    if format is None or format in SHAPES:
        format = _BY_EXTENSION.get(suffix) or _recognise(content[:10_000].decode(errors="ignore"))
    if format is None:
        return _interpret(parse_text(content, reading), reading)
    if format == "konect":
        return _parse_konect(content, reading)
    text = content.decode()
    match "json" if format == "jsonl" and re.match(r"\s*\[\s*\{", text) else format:
        case "hif" | "json":
            parsed = parse_json(text, reading)
            return parsed if isinstance(parsed, Events) else _from_items(parsed, reading)
        case "jsonl":
            try:
                return _from_items(msgspec.json.Decoder().decode_lines(text), reading)
            except (msgspec.DecodeError, RecursionError) as error:
                raise ValueError(f"it is not valid JSON Lines: {error}") from error
        case "mtx":
            return parse_matrix_market(text, reading)
    return networks.parse_network(text, format, reading)


def _parse_parquet(content: bytes) -> Table:
    try:
        return Table.from_frame(pyarrow.parquet.read_table(pa.BufferReader(content)))
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"it is not valid Parquet: {error}") from error


def _recognise(start: str) -> str | None:
    """Return the format whose signature the text starts with, if any."""
    if is_matrix_market(start):
        return "mtx"
    if re.match(r"\s*%\s*(bip|sym|asym)\b", start):
        return "konect"
    if re.search(r"(?im)^\s*\*vertices\s+\d", start):
        return "pajek"
    if re.match(r'\s*\{\s*"', start):
        return "json"
    return "graphml" if re.match(r"\s*<", start) and "<graphml" in start else None


def _interpret(parsed: Table | Cells, reading: Reading) -> Events | Graph:
    return from_table(parsed, reading) if isinstance(parsed, Table) else from_cells(parsed, reading)


def _from_items(items: list[Any], reading: Reading) -> Events | Graph:
    """JSON objects are a table's rows, and JSON arrays are groups."""
    kinds = set(map(type, items))
    if kinds == {list}:
        return Events(items)
    if kinds != {dict}:
        raise ValueError("it must hold either objects, one for each row, or arrays of members")
    return from_table(Table.from_frame(pd.DataFrame(items, dtype=object)), reading)


def _parse_konect(content: bytes, reading: Reading) -> Events | Graph:
    """The columns are two ids, then a weight and a time. With `bip` the second id is the event."""
    options, kind = reading.options, re.match(rb"\s*%\s*(\w*)", content)
    reading.options = replace(options, header=False, sep=" ")
    cells = parse_text(content, reading)
    table = cells.to_table() if isinstance(cells, Cells) else cells
    width = len(table.names)
    found: dict[str, Any] = {"time": 4 if width > 3 else False}
    if kind and kind[1] == b"bip":
        found |= {"node": 1, "event": 2}
    else:
        found |= {
            "members": (1, 2),
            "weight": 3 if width > 2 else False,
            "directed": bool(kind and kind[1] == b"asym"),
        }
    found = {key: value for key, value in found.items() if getattr(options, key) is None}
    if kind and kind[1] == b"sym":
        found["directed"] = False
    reading.options = replace(options, **found)
    reading.notes.append("KONECT")
    data = from_table(table, reading)
    reading.options = options
    return data

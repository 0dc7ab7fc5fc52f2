"""Reads files: parse, infer a description, then build strictly by it."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from .._advice import Refusal
from ..data import Events, Graph
from .build.finish import finish, to_events, to_graph
from .description import Description
from .formats import bibliography, edge_lists, hypergraphs, networks, records
from .formats.delimited import parse_text
from .formats.mail import parse_mbox
from .formats.matrix_market import parse_matrix_market
from .formats.signatures import START_BYTES, binary_format, check_is_read, text_format
from .formats.simplices import find_parts, read_simplices
from .formats.workbook import parse_workbook
from .git import is_repository, read_git
from .infer.rules import infer
from .options import FORMATS, Options, Reading, Wanted
from .several import join_data, join_tables
from .sharded import cluster_of, is_dask_frame, read_sharded
from .source import as_utf8, extension, read_bytes
from .table import Table

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Parsed = Table | Events | Graph

_PARSERS: dict[str, Callable[[str, Reading], Parsed]] = {
    "hif": hypergraphs.parse_hif,
    "json": records.parse_json,
    "jsonl": records.parse_json_lines,
    "konect": edge_lists.parse_konect,
    "edgelist": edge_lists.parse_networkx_edges,
    "mtx": parse_matrix_market,
    "graphml": networks.parse_graphml,
    "gml": networks.parse_gml,
    "gexf": networks.parse_gexf,
    "pajek": networks.parse_pajek,
    "dl": networks.parse_dl,
    "bibtex": bibliography.parse_bibtex,
    "ris": lambda text, _: bibliography.parse_tagged(text, "ris"),
    "wos": lambda text, _: bibliography.parse_tagged(text, "wos"),
    "medline": lambda text, _: bibliography.parse_tagged(text, "medline"),
}


def read_events(path: Paths, *, client: Any = None, **options: Any) -> Events:
    """Read events from a file, a list of files, a folder of data, or a git repository.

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
        Such as "groups" (one a line), "contacts" (t i j), "edges", "onehot" or "incidence".
    undated, several_times
        "skip" leaves out rows without a time; "last" or "first" chooses among the times of an event's rows.
    time_unit
        Makes dates of numbers that count "s", "ms", "us", "ns" or "d" since 1970, or are a "year".
    max_size
        Leave out events with more members.
    window
        One event for each window of time; with an event key, for each key and window.
    client
        A Dask client. Its workers read the Parquet and keep the events, as they do a Dask DataFrame's.
    header, comments, sep, member_sep, encoding, dayfirst, date_format, ignore_case, sheet, long_rows, unkeyed
        See docs/inputs.md.
    """
    if client is not None or is_dask_frame(path):
        checked = Options(**options), cluster_of(client)
        with naming(path) if isinstance(path, str | os.PathLike) else nullcontext():
            return read_sharded(path, *checked)
    return to_events(read_files(path, Options(**options), "events"))


def read_graph(path: Paths, **options: Any) -> Graph:
    """Read a graph from a file. A file of events gives the graph of the pairs that met.

    Takes the options of `read_events`, and:

    Parameters
    ----------
    directed
        Whether to keep directions. Edge lists are undirected by default; other formats say.
    weight
        The column or attribute of weights; False ignores them.
    missing
        The values that stand for a missing answer in a matrix, or for no member in a table.
    relation
        One of the relations of a Pajek file.
    """
    return to_graph(read_files(path, Options(**options), "graph"))


def read(path: Paths, **options: Any) -> Events | Graph:
    """Read a file as whichever it holds, events or a graph."""
    return read_files(path, Options(**options), None)


def describe(path: PathLike, **options: Any) -> Description:
    """Return the description by which `read` would read a table, without building anything."""
    with naming(path):
        return infer(read_table(path, Reading(Options(**options), None)), Options(**options), None)


def read_files(paths: Paths, options: Options, wanted: Wanted) -> Events | Graph:
    """Tables with the same columns are read as one. Other files are read one by one, and added up."""
    if not isinstance(paths, str | os.PathLike | Iterable) or isinstance(paths, bytes):
        raise TypeError(f"a path or a list of paths is needed, not {type(paths).__name__}")
    files = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not files:
        raise ValueError("the list of files is empty")
    parts: dict[Path, tuple[Parsed, Reading]] = {}
    seen: set[Path] = set()
    for path in files:
        with naming(path):
            if path.resolve() in seen:
                raise ValueError("it is given twice")
            seen.add(path.resolve())
            implied = {"format": "adjlist", "header": False} if extension(path) == ".adjlist" else {}
            reading = Reading(options.with_defaults(implied), wanted)
            parts[path] = _parse(path, reading), reading
    if len(files) == 1:
        with naming(files[0]):
            return finish(*parts[files[0]])
    with naming(f"{files[0]} and {len(files) - 1} more"):
        return finish(*(join_tables(parts) or _add_up(parts, options, wanted)))


def _add_up(
    parts: dict[Path, tuple[Parsed, Reading]], options: Options, wanted: Wanted
) -> tuple[Parsed, Reading]:
    """A window concerns the sum, unless it works on each file's keys or contacts, or the sum is a graph."""
    found, window = [], options.window
    for path, (parsed, reading) in parts.items():
        with naming(path):
            is_contacts = (
                isinstance(parsed, Table) and infer(parsed, reading.options, wanted).shape == "contacts"
            )
            window = None if is_contacts or options.event is not None or wanted == "graph" else window
    for path, (parsed, reading) in parts.items():
        own = reading.options if window is None else replace(reading.options, window=None, max_size=None)
        with naming(path):
            found.append(finish(parsed, replace(reading, options=own)))
    return join_data(found), Reading(
        Options(window=window, max_size=None if window is None else options.max_size), wanted
    )


def read_table(path: PathLike, reading: Reading) -> Table:
    """Read a plain table, whatever its columns mean."""
    with naming(path):
        table = _parse(Path(path).expanduser(), reading)
        if not isinstance(table, Table):
            raise ValueError("it is not a table")
        return table


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Make every refusal name the file."""
    try:
        yield
    except Refusal as refusal:
        refusal.filename = refusal.filename or str(path)
        raise
    except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
        raise Refusal(str(error), filename=str(path)) from error


def _parse(path: Path, reading: Reading) -> Parsed:
    if (parts := find_parts(path)) is not None:
        return read_simplices(parts, reading)
    if path.is_dir():
        return _parse_folder(path)
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, "no such file", str(path))
    given = reading.options.format if reading.options.format in FORMATS else None
    if given == "mbox" or path.suffix.lower() == ".mbox":
        return parse_mbox(path, reading)  # It may be far larger than memory.
    content, suffix = read_bytes(path), extension(path)
    match given or binary_format(content[:START_BYTES], suffix):
        case "parquet":
            return records.parse_parquet(content[:])
        case "xlsx":
            return parse_workbook(content[:], reading)
        case "mbox":
            return parse_mbox(path, reading)
    if not (reading.options.format or text_format(content[:START_BYTES], suffix)):
        check_is_read(content[:START_BYTES], suffix)
    content = as_utf8(content, reading.options.encoding)
    format = given or text_format(content[:START_BYTES], suffix)
    if format is None:
        return parse_text(content, reading)
    return _PARSERS[format](str(content, "utf-8").replace("\r\n", "\n").replace("\r", "\n"), reading)


def _parse_folder(folder: Path) -> Parsed:
    if is_repository(folder):
        return read_git(folder)
    if not records.parquet_files(folder):
        raise ValueError(
            "it is a folder, but no git repository, and holds no Parquet and no file that ends in "
            "-nverts.txt; to read several files, list them"
        )
    return records.parse_parquet(folder)

"""Assembles events or a graph from the rows of a table."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .. import _core
from .._advice import Omission, Refusal
from .._checks import plural
from ..data import Events, Graph
from ..data.internal import events_from_codes, graph_from_codes
from ..data.labels import Codes, Nodes
from ..data.times import Times, as_times, window_starts
from .columns import TEXT, Column, Table, is_blank, is_text, mask, matches, to_numbers
from .delimited import Cells
from .ids import to_codes, to_nodes
from .matrices import from_square
from .members import find_members
from .options import Reading
from .roles import Roles, find_roles

SHAPES = ("long", "wide", "groups", "contacts", "edges", "matrix")


def from_cells(cells: Cells, reading: Reading) -> Events | Graph:
    """Interpret rows that have no header."""
    options = reading.options
    by_column = any(column is not None for column in (options.node, options.members, options.event))
    if options.format == "groups" or (cells.is_ragged and options.format is None and not by_column):
        if options.format is None and _could_be_edges(cells, reading):
            raise Refusal(
                f"the rows have {cells.sizes.min()} to {cells.sizes.max()} cells; "
                "say whether they are groups or edges with",
                {"format": "groups"},
                {"format": "edges"},
            )
        filled = ~is_blank(cells.values)
        rows = np.repeat(np.arange(len(cells.sizes)), cells.sizes)[filled]
        reading.notes.append("one group a line")
        sizes = np.bincount(rows, minlength=len(cells.sizes))
        return events_from_codes(*to_nodes(cells.values.filter(filled), False, reading), sizes, None)
    table = cells.to_table()
    if options.header is None and not by_column:
        _check_first_row(table)
    return from_table(table, reading)


def _could_be_edges(cells: Cells, reading: Reading) -> bool:
    """Rows of unequal length are groups, unless they look like edges with some weights or attributes."""
    sizes, width = cells.sizes, int(np.median(cells.sizes))
    if matches(cells.values[:10_000], r"^\{").any() or (3 <= width <= 5 and (sizes == width).mean() > 0.95):
        return True
    return reading.wanted == "graph" and sizes.max() <= 3 and to_numbers(cells.to_columns(3)[2]) is not None


def _check_first_row(table: Table) -> None:
    """Refuse a first row of words that occur nowhere below it: it may be a header with unknown names."""
    first = [column[0].as_py() for column in table.columns]
    if len(table) < 3 or any(character.isdigit() or character == "@" for cell in first for character in cell):
        return
    if not any(mask(pc.is_in(column[1:], pa.array(first, TEXT))).any() for column in table.columns):
        raise Refusal(
            f"the first row, {', '.join(first)[:80]!r}, could be a header or data; say which with",
            {"header": True},
            {"header": False},
        )


def from_table(table: Table, reading: Reading) -> Events | Graph:
    if not len(table):
        raise ValueError("it has no rows of data")
    if (graph := from_square(table, reading)) is not None:
        return graph
    roles = find_roles(table, reading)
    counts, ids = find_members(table, roles, reading)
    codes, nodes = to_nodes(ids, table.typed, reading)
    sizes = sum(counts[1:], counts[0])
    if len(counts) > 1:
        rows = np.concatenate([np.repeat(np.arange(len(table)), own) for own in counts])
        codes = codes[np.argsort(rows, kind="stable")]
    if not sizes.any():
        raise ValueError(f"no row has a member in {', '.join(map(repr, roles.members))}")
    if not sizes.all():
        reading.notes.append(Omission(f"skipped {plural(int((sizes == 0).sum()), 'row')} without members"))
        table, sizes = table.filter(sizes > 0), sizes[sizes > 0]

    # Rows with times are events, and a pair's weight is its number of rows. They are read as edges
    # instead if they have weights or directions, or if weights are to be ignored.
    are_ties = (
        not roles.time
        or roles.weight is not None
        or reading.options.directed
        or reading.options.weight is False
    )
    as_edges = are_ties if reading.wanted == "graph" else reading.wanted is None and not roles.time
    if roles.is_edge_list and as_edges and sizes.max() <= 2:
        roles.time = []
        reading.notes.append(f"an edge list; {roles.describe()}")
        return _graph(table, roles, codes, nodes, sizes, reading)
    roles.weight = None
    if roles.contacts:
        reading.notes.append(
            f"contacts, whose maximal cliques at each time are the events; {roles.describe()}"
        )
        return _contacts(table, roles, codes, nodes, sizes, reading)
    reading.notes.append(
        f"{'rows are grouped into events' if roles.event else 'one event a row'}; {roles.describe()}"
    )
    if not roles.event:
        return events_from_codes(codes, nodes, sizes, _times(table, roles, reading) if roles.time else None)
    return _grouped(table, roles, codes, nodes, sizes, reading)


def _times(table: Table, roles: Roles, reading: Reading) -> Times:
    columns = [table[name] for name in roles.time]
    blank = np.logical_or.reduce([is_blank(column) for column in columns])
    if blank.any():
        row = ", ".join(str(column[int(blank.argmax())]) for column in table.columns)
        raise Refusal(
            f"the row {row[:80]!r} has no time; fill it in, or use the rows' order with", {"time": False}
        )
    numbers = [to_numbers(column) for column in columns]
    if len(columns) == 1:
        return as_times(
            columns[0].to_pandas() if numbers[0] is None else numbers[0], reading.options.dayfirst
        )
    if all(part is not None for part in numbers):
        parts = {"day": 1} | dict(zip(("year", "month", "day"), numbers, strict=False))
        return as_times(pd.to_datetime(pd.DataFrame(parts)))
    date, *clock = (column.cast(TEXT) for column in columns)
    date = pc.replace_substring_regex(date, r"[ T]00:00:00(\.0+)?$", "")
    return as_times(
        pc.binary_join_element_wise(date, *clock, pa.scalar(" ", TEXT)).to_pandas(), reading.options.dayfirst
    )


def _starts_of_runs(columns: list[Column]) -> NDArray[np.bool_]:
    with ThreadPoolExecutor() as pool:
        changes = list(pool.map(lambda column: ~mask(pc.equal(column[1:], column[:-1])), columns))
    return np.concatenate([[True], np.logical_or.reduce(changes)])


def _grouped(
    table: Table, roles: Roles, codes: Codes, nodes: Nodes, sizes: NDArray[Any], reading: Reading
) -> Events:
    # An event's rows are usually adjacent, so only the first of each run is hashed and parsed.
    starts = _starts_of_runs([table[name] for name in {*roles.event, *roles.time}])
    runs = table.filter(starts)
    sizes = np.add.reduceat(sizes, np.flatnonzero(starts), dtype=sizes.dtype)
    unnamed = np.logical_and.reduce([is_blank(runs[name]) for name in roles.event])
    if unnamed.any():
        row = ", ".join(str(column[int(unnamed.argmax())]) for column in runs.columns)
        raise ValueError(f"the row {row[:80]!r} has no {roles.event[0]!r}, so its event is not known")
    event = to_codes(runs[roles.event[0]], table.typed, reading)[0]
    for name in roles.event[1:]:
        codes_of_name = to_codes(runs[name], table.typed, reading)[0]
        event = pd.factorize(event.astype(np.int64) * len(runs) + codes_of_name)[0]
    times = _times(runs, roles, reading) if roles.time else None
    if event.max() + 1 == len(runs):
        return events_from_codes(codes, nodes, sizes, times)

    first = np.empty(event.max() + 1, np.intp)
    first[event[::-1]] = np.arange(len(runs))[::-1]
    if times is not None and (differs := np.asarray(times[first[event]] != times)).any():
        key = ", ".join(str(runs[name][int(differs.argmax())]) for name in roles.event)
        raise Refusal(
            f"the event {key!r} has several times; make an event of each, or ignore the times, with",
            {"event": roles.event + roles.time},
            {"time": False},
        )
    event_of_member = np.repeat(event, sizes)
    codes = codes[np.argsort(event_of_member, kind="stable")]
    return events_from_codes(
        codes, nodes, np.bincount(event_of_member), None if times is None else times[first]
    )


def _contacts(
    table: Table, roles: Roles, codes: Codes, nodes: Nodes, sizes: NDArray[Any], reading: Reading
) -> Events:
    if not roles.time or (sizes != 2).any():
        raise ValueError("each contact needs a time and two nodes")
    times = _times(table, roles, reading)
    if reading.options.window is not None:
        times = window_starts(times, reading.options.window)
    moment, times = times.factorize()
    members, offsets, moments = _core.contact_groups(
        np.column_stack([moment.astype(np.uint32), codes.reshape(-1, 2)])
    )
    reading.windowed = True
    return events_from_codes(members, nodes, np.diff(offsets), times[moments])


def _graph(
    table: Table, roles: Roles, codes: Codes, nodes: Nodes, sizes: NDArray[Any], reading: Reading
) -> Graph:
    pairs = sizes == 2
    if not pairs.all():
        reading.notes.append(
            f"{plural(int((~pairs).sum()), 'row')} with one node: kept as nodes without an edge"
        )
    weights = None
    if roles.weight is not None:
        column = table.filter(pairs)[roles.weight]
        weights = to_numbers(column)
        if weights is None or np.isnan(weights).any():
            values = column.to_pandas() if is_text(column) else pd.Series([None])
            example = values[pd.to_numeric(values, errors="coerce").isna()].iloc[0]
            raise Refusal(f"the weight {example!r} is not a number; ignore weights with", {"weight": False})
    return graph_from_codes(
        codes[np.repeat(pairs, sizes)].reshape(-1, 2), nodes, weights, bool(reading.options.directed)
    )

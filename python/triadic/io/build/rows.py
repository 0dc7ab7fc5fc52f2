"""Reads a table's rows as events or as a graph, by the shape in its description."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ... import _core
from ..._checks import plural
from ...data import Events, Graph
from ...data.internal import events_from_codes
from ...data.times import Times, window_starts
from ..description import Description
from ..infer.advice import readings
from ..infer.evidence import FLAG
from ..lists import RUN_TOGETHER
from ..options import Reading
from ..table import TEXT, Table, is_blank, mask, matches, share, to_numbers
from .edges import graph_from_edges
from .keyed import find_runs, keyed_events
from .matrices import from_incidence_table, from_square_table, ticked_members
from .members import Rows, find_members
from .times import to_times
from .undated import skip_undated


def from_table(table: Table, description: Description, reading: Reading) -> Events | Graph:
    """Every row is used, or counted in the notes as skipped. A `window` is applied too."""
    used = [*description.members, *description.event, *description.time, description.weight]
    for position, fault in table.faults.items():
        if table.names[position] in used:
            raise ValueError(fault)
    if description.shape == "matrix":
        return from_square_table(table, description, reading)
    if description.shape == "incidence":
        return _windowed(from_incidence_table(table, description, reading), description)
    with ThreadPoolExecutor(1) as pool:
        # The keys are found beside the members. They stand unless some rows turn out to have none.
        runs = pool.submit(find_runs, table, description) if description.event else None
        rows = (ticked_members if description.shape == "onehot" else find_members)(
            table, description, reading
        )
    if not description.label_type:
        if not rows.sizes.any() and not reading.is_part:
            raise table.refusal(
                f"no row has a member in {description.members[0]!r}",
                "name the members with",
                *readings(table, description.time),
            )
        _check_not_ticks(rows, description)
        reading.skipped(len(table) - np.count_nonzero(rows.sizes), "row", "without members")
        rows = rows.filter(rows.sizes > 0)
    if description.shape in {"edges", "adjlist"}:
        return _graph(rows, description, reading)
    if description.shape == "contacts":
        return _contacts(rows, description, reading)
    if runs is not None:
        events = keyed_events(rows, runs.result() if rows.table is table else None, description, reading)
    else:
        rows, times = _dated(rows, description, reading)
        events = _windowed(events_from_codes(rows.codes, rows.nodes, rows.sizes, times), description)
    if not reading.is_part:
        _check_some_group(events, table, description)
    return events


def _dated(rows: Rows, description: Description, reading: Reading) -> tuple[Rows, Times | None]:
    if not description.time:
        return rows, None
    times, dated = to_times([rows.table.chunks(name) for name in description.time], description.options)
    return rows if dated.all() else skip_undated(rows, ~dated, description, reading), times


def _windowed(events: Events, description: Description) -> Events:
    return events if description.options.window is None else events.merge(description.options.window)


def _check_not_ticks(rows: Rows, description: Description) -> None:
    labels = rows.nodes.labels[:4].tolist()
    is_inferred = description.options.format is None and not description.options.names_members
    if (
        is_inferred
        and len(labels) < 4
        and rows.sizes.max(initial=0) > len(labels) + 1
        and sum(bool(re.fullmatch(FLAG, str(own), re.I)) for own in labels) > 1
    ):
        raise rows.table.refusal(
            f"the only nodes would be {', '.join(map(repr, labels))}, so it seems to be a table of ticks",
            "say whether its rows are the events or the nodes with",
            {"format": "onehot"},
            {"format": "incidence"},
        )


def _check_some_group(events: Events, table: Table, description: Description) -> None:
    """Events of one member each are a sign of the wrong columns, unless those could not be plainer."""
    is_plain = (*description.event, *description.members) == ("event", "node")
    if is_plain or len(events) < 3 or events.sizes.max() > 1:
        return
    name = description.members[0]
    cells = table.head(name)
    patterns = {mark: f"[{mark}]" for mark in ";|,/+&"} | {"capitals": RUN_TOGETHER, "spaces": " "}
    marks = [mark for mark, pattern in patterns.items() if share(cells, pattern) > 0.2]
    others = [own for own in readings(table, description.time) if own != {"members": name}]
    has_window = [{"window": ...}] * (bool(description.time) and description.event == description.time)
    raise table.refusal(
        f"with the nodes in {name!r}, no event has two members",
        "read it otherwise with",
        *({"members": name, "member_sep": mark} for mark in marks[:2]),
        *has_window,
        *(own for own in others if not marks or ... not in own.values()),
    )


def _contacts(rows: Rows, description: Description, reading: Reading) -> Events:
    if not description.time or (rows.sizes != 2).any():
        place = f", unlike {rows.table.place(int((rows.sizes != 2).argmax()))}" * bool(description.time)
        raise ValueError(f"each contact needs a time and two nodes{place}")
    rows, times = _dated(rows, description, reading)
    assert times is not None
    if description.options.window is not None:
        times = window_starts(times, description.options.window)
    moment, times = times.factorize()
    members, offsets, moments = _core.contact_groups(
        np.column_stack([moment.astype(np.uint32), rows.codes.reshape(-1, 2)])
    )
    return events_from_codes(members, rows.nodes, np.diff(offsets), times[moments])


def _graph(rows: Rows, description: Description, reading: Reading) -> Graph:
    """Join each row's first node to each of its others."""
    table, firsts = rows.table, np.cumsum(rows.sizes) - rows.sizes
    if (rows.leads > 1).any():
        raise ValueError(
            f"{table.place(int(rows.leads.argmax()))} has several nodes in {description.members[0]!r}"
        )
    degrees = (rows.sizes - 1) * rows.leads
    if not degrees.any() and len(degrees) > 2 and not description.label_type:
        raise table.refusal("no row has both ends of an edge", "name their columns with", {"members": ...})
    if not degrees.all():
        reading.notes.append(f"{plural(int((degrees == 0).sum()), 'row')} without an edge: kept their nodes")
    is_target = np.repeat(degrees > 0, rows.sizes)
    is_target[firsts] = False
    ends = np.column_stack([np.repeat(rows.codes[firsts], degrees), rows.codes[is_target]])

    weights = None
    if description.weight is not None:
        weights = np.repeat(_weights(table, description.weight, degrees > 0), degrees)
    elif description.options.weight is not False and (description.time or description.separators):
        weights = np.ones(len(ends))  # Each row is a message or a meeting, so repeats count.
    directed: bool | NDArray[np.bool_] = bool(description.options.directed)
    if description.direction is not None and description.options.directed is not False:
        stated = mask(pc.equal(pc.utf8_lower(table[description.direction]), "directed"))
        directed = np.repeat(stated, degrees) if len(ends) else bool(stated.any())
    return graph_from_edges(ends, rows.nodes, weights, directed, reading)


def _weights(table: Table, name: str, needed: NDArray[np.bool_]) -> NDArray[np.float64]:
    column = table[name] if needed.all() else pc.if_else(needed, table[name], None)
    weights = to_numbers(column)
    wrong = ~np.isfinite(weights) if weights is not None else ~matches(column.cast(TEXT), r"^[-+]?[\d.,]+$")
    if weights is None or (wrong & needed).any():
        row = int((wrong & needed).argmax())
        cell = "blank" if is_blank(column)[row] else repr(column[row].as_py())
        cause = f"the weight in {table.place(row)} is {cell}, not a number"
        raise table.refusal(cause, "ignore weights with", {"weight": False})
    return weights.astype(np.float64, copy=False)

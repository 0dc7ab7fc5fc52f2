"""Groups the rows of a long table into events, by their key."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..._checks import plural
from ...data import Events
from ...data.internal import events_from_codes
from ...data.times import Times, sort_keys, window_starts
from ..description import Description
from ..infer.advice import readings
from ..infer.vocabulary import is_known
from ..options import Reading
from ..table import Column, Table, mask
from .ids import to_keys
from .members import Rows
from .times import to_times
from .undated import skip_undated

#: Rows of one key that span no more than this, as a till's do, are one event.
ONE_MOMENT = pd.Timedelta(minutes=15)

Indices = NDArray[np.integer]


def keyed_events(rows: Rows, description: Description, reading: Reading) -> Events:
    table, window = rows.table, description.options.window
    # An event's rows are usually adjacent, so only the first of each run is hashed and parsed.
    starts = _starts_of_runs([table.chunks(name) for name in {*description.event, *description.time}])
    lengths = np.diff(starts, append=len(table))
    names = [name for name in description.event if window is None or name not in description.time]
    event = _keys(table, names, starts, reading)
    if (event < 0).any() and description.options.unkeyed == "above":
        event = event[np.maximum.accumulate(np.where(event < 0, 0, np.arange(len(event))))]
    if (event < 0).any():
        rows = _skip_unkeyed(rows, np.repeat(event < 0, lengths), description, reading)
        return keyed_events(rows, description, reading)

    times = None
    if description.time:
        times, dated = to_times(
            [table.chunks(name).take(starts) for name in description.time], description.options
        )
        # The time may stand in only one of an event's rows.
        undated = ~dated if window is not None or dated.all() else ~np.isin(event, event[dated])
        if undated.any():
            return keyed_events(
                skip_undated(rows, np.repeat(undated, lengths), description, reading), description, reading
            )
        if window is not None and (description.options.event is not None or _spans(event, times).any()):
            times, window = window_starts(times, window), None
            event = _combined(event, times.factorize()[0])
            reading.notes.append(f"one event for each key and window of {description.options.window}")
        if event.max(initial=-1) + 1 < len(event):
            times = _one_time_each(event[dated], times, table, starts[dated], description, reading)

    codes, sizes = rows.codes, np.diff(np.cumsum(rows.sizes)[starts + lengths - 1], prepend=0)
    if event.max(initial=-1) + 1 < len(event):
        event_of_member = np.repeat(event, sizes)
        codes = codes[np.argsort(event_of_member, kind="stable")]
        sizes = np.bincount(event_of_member, minlength=event.max() + 1)
    events = events_from_codes(codes, rows.nodes, sizes, times)
    return events if window is None else events.merge(window)


def _starts_of_runs(columns: list[Column]) -> NDArray[np.intp]:
    with ThreadPoolExecutor() as pool:
        changes = list(pool.map(lambda column: ~mask(pc.equal(column[1:], column[:-1])), columns))
    return np.flatnonzero(np.concatenate([[True], np.logical_or.reduce(changes)])[: len(columns[0])])


def _combined(first: Indices, second: Indices) -> Indices:
    return pd.factorize(first.astype(np.int64) * (int(second.max(initial=0)) + 2) + second + 1)[0]


def _keys(table: Table, names: list[str], starts: Indices, reading: Reading) -> Indices:
    """Number the runs' events in the order in which they first occur; -1 where the key is blank."""
    keys = [to_keys(table.chunks(name).take(starts), table.typed, reading) for name in names]
    event: Indices = keys[0] if keys else np.zeros(len(starts), np.int32)
    for key in keys[1:]:
        event = _combined(event, key)
    if keys and len(table.parts) > 1 and _keys_restart(table, keys[0], starts):
        event = _combined(event, table.part_of(starts))
        reading.notes.append("each file numbers its events anew")
    blank = np.logical_and.reduce([key < 0 for key in keys]) if keys else np.zeros(len(starts), bool)
    if blank.any():
        event = np.full(len(starts), -1) if blank.all() else event.copy()
        event[~blank], event[blank] = pd.factorize(event[~blank])[0], -1
    return event


def _keys_restart(table: Table, keys: Indices, starts: Indices) -> bool:
    """Whether a later file starts with the key that an earlier one started with."""
    firsts = keys[np.unique(table.part_of(starts), return_index=True)[1]]
    return len(set(firsts)) < len(firsts)


def _skip_unkeyed(rows: Rows, unkeyed: NDArray[np.bool_], description: Description, reading: Reading) -> Rows:
    if description.label_type:
        return rows.filter(~unkeyed, drop_nodes=False)  # These rows declare the nodes that are in no event.
    if description.options.unkeyed is None:
        raise rows.table.refusal(
            f"{rows.table.place(int(unkeyed.argmax()))} has no {description.event[0]!r}, so its event is not known",
            "give such rows the key above, as in merged cells, or leave them out, with",
            {"unkeyed": "above"},
            {"unkeyed": "skip"},
        )
    reading.skipped(unkeyed.sum(), "row", f"without {description.event[0]!r}")
    return rows.filter(~unkeyed)


def _first_and_last(event: Indices, times: Times) -> tuple[Indices, Indices]:
    """Return the positions of each event's earliest and latest time."""
    order = np.lexsort((sort_keys(times), event))
    ends = np.cumsum(np.bincount(event))
    return order[ends - np.bincount(event)], order[ends - 1]


def _spans(event: Indices, times: Times) -> NDArray[np.bool_]:
    first, last = _first_and_last(event, times)
    return np.asarray(times[first] != times[last])


def _one_time_each(
    event: Indices, times: Times, table: Table, rows: Indices, description: Description, reading: Reading
) -> Times:
    first, last = _first_and_last(event, times)
    which, spans = description.options.several_times, times[last] - times[first]
    several = np.asarray(times[last] != times[first])
    too_long = np.asarray(spans > ONE_MOMENT) if isinstance(times, pd.DatetimeIndex) else several
    if which is None and too_long.any():
        row = int(rows[last[too_long.argmax()]])
        key = ", ".join(str(table.chunks(name)[row]) for name in description.event)
        raise table.refusal(
            f"the event {key!r} has several times, such as in {table.place(row)}",
            "make an event of each, or take its last or first time, or ignore the times, with",
            *_other_readings(table, description),
            {"event": [*description.event, *description.time]},
            {"several_times": "last"},
            {"several_times": "first"},
            {"time": False},
        )
    if several.any():
        reading.notes.append(
            f"took the {which or 'last'} time of {plural(int(several.sum()), 'event')} with several"
        )
    return times[first if which == "first" else last]


def _other_readings(table: Table, description: Description) -> list[Any]:
    """A key that was only the last column left may as well hold the nodes."""
    if (
        description.options.event is not None
        or description.options.names_members
        or any(map(is_known, description.event))
    ):
        return []
    return [own for own in readings(table, description.time) if own.get("node") in description.event][:1]

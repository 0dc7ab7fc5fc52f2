"""Groups the rows of a long table into events, by their key."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..._checks import plural
from ...data import Events
from ...data.internal import events_from_codes
from ...data.times import Times, sort_keys, window_starts
from ..description import Description
from ..infer.advice import make_groups, readings
from ..infer.vocabulary import is_known
from ..options import Reading, listed_values
from ..table import Column, Table, is_blank, plain
from .ids import CELL_ERRORS, PLACEHOLDERS, to_keys
from .members import Rows
from .times import to_times
from .undated import skip_undated

#: Rows of one key that span no more than this, as a till's do, are one event.
ONE_MOMENT = pd.Timedelta(minutes=15)

_UNKNOWN = [
    spell(text)
    for text in (*PLACEHOLDERS, "n.a.", "unknown", "missing", "tbd", "?", "--", "\N{EM DASH}")
    for spell in (str, str.lower, str.upper, str.title)
]

Indices = NDArray[np.integer]


@dataclass(frozen=True)
class Runs:
    """Adjacent rows that agree in their key and time. Only the first of each is hashed and parsed."""

    starts: Indices
    #: Each run's event, numbered as they first occur; -1 where the key is blank.
    event: Indices
    #: The times of the runs that have one, and which those are.
    times: Times | None
    dated: NDArray[np.bool_]
    notes: list[str]


def find_runs(table: Table, description: Description) -> Runs:
    options, reading = description.options, Reading(description.options, "events")
    columns = {name: table.chunks(name) for name in (*description.event, *description.time)}
    if nested := [name for name, column in columns.items() if pa.types.is_nested(column.type)]:
        raise ValueError(f"{nested[0]!r} holds lists or records, so it can be neither a key nor a time")
    changes = reduce(pc.or_, (pc.not_equal(own[1:], own[:-1]) for own in columns.values()))
    keep = pa.concat_arrays([pa.array([True]), plain(changes).fill_null(True)])[: len(table)]
    starts = pc.indices_nonzero(keep).to_numpy().view(np.int64)

    def times() -> tuple[Times | None, NDArray[np.bool_]]:
        cells = [columns[name].filter(keep) for name in description.time]
        return to_times(cells, options) if cells else (None, np.ones(len(starts), bool))

    with ThreadPoolExecutor(1) as pool:
        dating = pool.submit(times)
        # A window takes the place of a time in the key.
        names = [name for name in description.event if options.window is None or name not in description.time]
        event = _keys(
            [columns[name].filter(keep) for name in names], table, starts, reading, _no_keys(description)
        )
        return Runs(starts, event, *dating.result(), reading.notes)


def keyed_events(rows: Rows, runs: Runs | None, description: Description, reading: Reading) -> Events:
    """`runs` are those of the rows' table, if they are known already."""
    table, window = rows.table, description.options.window
    runs = runs or find_runs(table, description)
    event, times, dated = runs.event, runs.times, runs.dated
    lengths = np.ediff1d(runs.starts, to_end=len(table) - runs.starts[-1:])
    if event.min(initial=0) < 0 and description.options.unkeyed == "above":
        event = event[np.maximum.accumulate(np.where(event < 0, 0, np.arange(len(event))))]
    if event.min(initial=0) < 0:
        rows = _skip_unkeyed(rows, np.repeat(event < 0, lengths), description, reading)
        return keyed_events(rows, None, description, reading)
    # The time may stand in only one of an event's rows.
    if not dated.all() and (undated := ~dated if window is not None else ~np.isin(event, event[dated])).any():
        rows = skip_undated(rows, np.repeat(undated, lengths), description, reading)
        return keyed_events(rows, None, description, reading)
    reading.notes.extend(runs.notes)

    if times is not None and window is not None and (description.options.event or _has_several(event, times)):
        reading.notes.append(f"one event for each key and window of {window}")
        times, window = window_starts(times, window), None
        event = _combined(event, times.factorize()[0])
    codes, one_each = rows.codes, len(rows.codes) == len(table) and rows.sizes.all()
    sizes = lengths if one_each else np.add.reduceat(rows.sizes, runs.starts)
    if (n_events := event.max(initial=-1) + 1) < len(event):
        if times is not None:
            times = _one_time_each(event[dated], times, table, runs.starts[dated], description, reading)
        event_of_member = np.repeat(event, sizes)
        codes = codes[np.argsort(event_of_member, kind="stable")]
        sizes = np.bincount(event_of_member, minlength=n_events)
    events = events_from_codes(codes, rows.nodes, sizes, times)
    return events if window is None else events.merge(window)


def _combined(first: Indices, second: Indices) -> Indices:
    return pd.factorize(first.astype(np.int64) * (int(second.max(initial=0)) + 2) + second + 1)[0]


def _no_keys(description: Description) -> list[str]:
    """Return the texts that stand for an unknown event. A part of a longer key may be anything."""
    if len(description.event) > 1 or description.label_type:
        return []
    missing = description.options.missing
    # A code such as 9 for a missing member is still the ninth event.
    given = [text for text in listed_values(missing) if not text.isdigit()]
    return [*CELL_ERRORS, *(_UNKNOWN if missing is None else given)]


def _keys(
    columns: list[Column], table: Table, starts: Indices, reading: Reading, no_keys: list[str]
) -> Indices:
    keys = [to_keys(column, table.typed, reading, no_keys) for column in columns] or [
        np.zeros(len(starts), np.int32)
    ]
    event: Indices = keys[0]
    for key in keys[1:]:
        event = _combined(event, key)
    if columns and len(table.parts) > 1:
        part = table.part_of(starts)
        openers = keys[0][np.unique(part, return_index=True)[1]]
        if len(set(openers)) < len(openers):
            event = _combined(event, part)
            reading.notes.append(
                "the files start with the same key, so each is taken to number its events anew"
            )
    if (blank := np.logical_and.reduce([key < 0 for key in keys])).any():
        named, event = event[~blank], np.full(len(starts), -1)
        event[~blank] = pd.factorize(named)[0]
    return event


def _skip_unkeyed(rows: Rows, unkeyed: NDArray[np.bool_], description: Description, reading: Reading) -> Rows:
    if description.label_type:
        return rows.filter(~unkeyed, drop_nodes=False)  # These rows declare the nodes that are in no event.
    if description.options.unkeyed != "skip" or (unkeyed.all() and not reading.is_part):
        row, name = int(unkeyed.argmax()), description.event[0]
        cell = plain(rows.table.chunks(name)[row : row + 1])
        text = None if is_blank(cell)[0] else cell[0].as_py()
        may_be_key = text is not None and text not in CELL_ERRORS
        raise rows.table.refusal(
            f"{rows.table.place(row)} has {'no' if text is None else f'{text!r} as its'} {name!r}, so its "
            "event is not known",
            "give such rows the key above, as in merged cells, or leave them out, "
            f"{'or take that text for a key, ' * may_be_key}with",
            *[{"unkeyed": "above"}] * (not unkeyed[0]),
            {"event": ...} if unkeyed.all() else {"unkeyed": "skip"},
            *[{"missing": ""}] * may_be_key,
        )
    reading.skipped(np.count_nonzero(unkeyed), "row", f"without {description.event[0]!r}")
    return rows.filter(~unkeyed)


def _first_and_last(event: Indices, times: Times) -> tuple[Indices, Indices]:
    """Return the positions of each event's earliest and latest time."""
    keys, found = sort_keys(times), []
    for extreme, start in ((np.minimum, keys.max()), (np.maximum, keys.min())):
        best, position = np.full(event.max() + 1, start), np.empty(event.max() + 1, np.intp)
        extreme.at(best, event, keys)
        reaches = np.flatnonzero(best[event] == keys)
        position[event[reaches]] = reaches
        found.append(position)
    return found[0], found[1]


def _has_several(event: Indices, times: Times) -> bool:
    first, last = _first_and_last(event, times)
    return bool((first != last).any())


def _one_time_each(
    event: Indices, times: Times, table: Table, rows: Indices, description: Description, reading: Reading
) -> Times:
    first, last = _first_and_last(event, times)
    which, several = description.options.several_times, first != last
    are_dates = isinstance(times, pd.DatetimeIndex)
    too_long = np.asarray(times[last] - times[first] > ONE_MOMENT) if are_dates else several
    if which is None and too_long.any():
        row = int(rows[last[too_long.argmax()]])
        key, time = description.event, description.time
        example = ", ".join(str(table.chunks(name)[row]) for name in key)
        raise table.refusal(
            f"the event {example!r} has several times, such as in {table.place(row)}",
            "split it, or take its last or first time, or ignore the times, with",
            *_other_readings(table, description),
            *[{"event": [*key, *time]}] * make_groups(table, [*key, *time], description.members[0]),
            *[{"window": "1d"}] * (are_dates and bool((times != times.normalize()).any())),
            {"several_times": "last"},
            {"several_times": "first"},
            {"time": False},
        )
    if several.any():
        events = plural(int(several.sum()), "event")
        reading.notes.append(f"took the {which or 'last'} time of {events} whose rows differ in it")
    return times[first if which == "first" else last]


def _other_readings(table: Table, description: Description) -> list[Any]:
    """A key that was only the last column left may as well hold the nodes."""
    options = description.options
    if options.event is not None or options.names_members or any(map(is_known, description.event)):
        return []
    return [own for own in readings(table, description.time) if own.get("node") in description.event][:1]

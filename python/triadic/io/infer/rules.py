"""The rules that give a table its description. docs/inputs.md states them in the same order."""

import re
from dataclasses import replace

from ..description import Description
from ..options import Options, Wanted, listed
from ..table import Table, is_list, is_text, share
from . import evidence
from . import vocabulary as words
from .advice import readings
from .exports import LABEL_TYPE, find_export, is_exact
from .grids import find_grid
from .headerless import by_position, check_first_row
from .separators import find_separator, holds_lists
from .times import check_no_dates_are_left, find_time

Names = tuple[str, ...]


def infer(table: Table, options: Options, wanted: Wanted) -> Description:
    """Return the one reading of a table, or refuse with the options that choose among several."""
    if is_exact(table.names):
        label_type = table.head(LABEL_TYPE)[:1].to_pylist() or ["text"]
        return replace(_infer(table, options, wanted), label_type=label_type[0])
    if not len(table):
        raise ValueError("it has no rows of data")
    export, implied = find_export(table.names) if table.has_header else (None, {})
    options = options.with_defaults({**implied, **table.defaults})
    return replace(_infer(table, options, wanted), export=export)


def _infer(table: Table, options: Options, wanted: Wanted) -> Description:
    event, node, members, time, weight = (
        table.find(listed(columns))
        for columns in (options.event, options.node, options.members, options.time, options.weight)
    )
    if not (table.has_header or node or members or event):
        check_first_row(table, options)
    found = find_grid(table, options, wanted, event + time + weight)
    taken = {*node, *members, *weight, *(found.members if found else ())}
    if options.time is None and table.has_header and not (found and found.shape != "onehot"):
        time = find_time(table, [name for name in table.names if name not in taken])
    free = [name for name in table.names if name not in {*taken, *event, *time}]

    if found is None and members:
        found = Description(shape="wide", members=node + members)
    elif found is None and node:
        found = Description(shape="long", members=node)
    elif found is None and table.has_header and options.format != "groups":
        found = _by_name(table, free, event, time)
    if found is None:
        found = by_position(table, free, options, wanted, event, time)
    time = () if options.time is False else time or found.time
    free = [name for name in free if name not in {*found.members, *time}]

    if found.shape == "long":
        event = event or _event_key(table, free, time, found.members)
    elif found.shape == "wide" and len(found.members) > 1:
        # Mail is often exported with one row for each recipient.
        event = event or tuple(filter(words.is_id, words.named(free, words.MESSAGE)))
    found = replace(found, event=event, time=time, source=table.source, options=options)
    if found.shape in {"long", "wide"}:
        found = _with_lists(table, found, members)
    found = _as_edges(table, found, free, weight, wanted)
    if not time and options.time is None and wanted != "graph" and found.shape in {"long", "wide", "onehot"}:
        check_no_dates_are_left(table, [name for name in free if name not in event])
    return found


def _by_name(table: Table, free: list[str], event: Names, time: Names) -> Description | None:
    """Find the members from the words in the header."""
    free = [name for name in free if not evidence.holds_dates(table.head(name))]
    sources, targets = words.named(free, words.SOURCE), words.named(free, words.TARGET)
    if sources and targets:
        return Description(shape="wide", members=(*sources, *targets))
    if len(series := [name for name in free if words.is_numbered(name)]) > 1:
        return Description(shape="wide", members=tuple([*filter(words.is_id, series)] or series))
    if len(series := _alike_series(table, free)) > 1 and not words.named(
        free, words.LIST[:1] + words.NODE[:1]
    ):
        return Description(shape="wide", members=tuple(series))

    either = tuple(one | several for one, several in zip(words.NODE, words.LIST, strict=True))
    typed_lists = [name for name in free if is_list(table.chunks(name))]
    named = words.named(free, either[:1]) or typed_lists or words.named(free, words.WEAK_NODE)
    named = (
        words.named(free, either)
        if not named or (named == words.named(free, words.WEAK_NODE) and words.named(free, either))
        else named
    )
    keys = [*event] or words.named(free, words.EVENT)
    others = [name for name in free if name not in keys and not _is_aside(table, name)]
    if not named and not _start_alike(table, free):
        named = words.named(others, either, qualified=True) or (others if keys and len(others) == 1 else [])
    if not named:
        return None
    lists = [name for name in named if name in typed_lists or words.named([name], words.LIST, qualified=True)]
    lists += [
        name
        for name in words.named(named, words.AUTHORS)
        if name not in lists and share(table.head(name), "[;|]| and ") > 0.2
    ]
    singles = [name for name in named if name not in lists]

    # A column that is the same in all the rows of an event describes the event, and cannot hold its members.
    if keys and (len(named) > 1 or lists):
        varying = [name for name in named if evidence.varies_within(table, [*keys, *time], name)]
        long = [name for name in varying if name in singles or not _lists_some(table, name)]
        if long and not {*varying} - {*long}:
            return Description(shape="long", members=_only(table, long, time))
    if lists:
        # Bibliographies list keywords beside the authors.
        return Description(
            shape="wide", members=_only(table, words.named(lists, words.AUTHORS) or lists, time, "members")
        )
    return Description(shape="long", members=_only(table, singles, time))


def _alike_series(table: Table, names: list[str]) -> list[str]:
    """Return columns such as "Star1" and "Star2", which differ by a number and draw on the same values."""
    series: dict[str, list[str]] = {}
    for name in names:
        if re.search(r"\d", stem := words.stem(name)):
            series.setdefault(re.sub(r"\d+", "#", stem), []).append(name)
    found = [own for own in series.values() if len(own) > 1 and evidence.are_alike(table, *own[:2])]
    found = [own for own in found if evidence.as_numbers(table.head(own[0])) is None] or found
    return found[0] if len(found) == 1 else []


def _start_alike(table: Table, names: list[str]) -> bool:
    names = [name for name in names if not _is_aside(table, name)]
    return (
        len(names) > 1 and not words.named(names[:2], words.EVENT) and evidence.are_alike(table, *names[:2])
    )


def _is_aside(table: Table, name: str) -> bool:
    """Whether a column can be neither the nodes nor the event: amounts, other times, row numbers, blanks."""
    cells = table.head(name)
    is_index = words.is_unnamed(name) and evidence.counts_up(cells)
    return is_index or not len(cells) or bool(words.named([name], words.MEASURE + words.TIME))


def _lists_some(table: Table, name: str) -> bool:
    cells = table.head(name)
    return is_list(cells) or share(cells, r"[;|,\n]|^[\d ]+ \d+$|><") > 0.2


def _only(table: Table, names: list[str], time: Names, role: str = "node") -> Names:
    """Return the one column for a role. Ids are preferred, as names may repeat or hold commas."""
    if len({*map(words.stem, names)}) == 1 or role == "members":
        names = [*filter(words.is_id, names)] or names
    if len(names) > 1:
        proposed = (
            [own for own in readings(table, time) if own.get("node") in names] if role == "node" else []
        )
        raise table.refusal(
            f"{' and '.join(map(repr, names))} could each hold the {role}",
            "choose with",
            *proposed or ({role: name} for name in names),
        )
    return tuple(names)


def _event_key(table: Table, free: list[str], time: Names, node: Names) -> Names:
    """Return the columns that identify the event in a long table; none if each row is one."""
    if keys := words.named(free, words.EVENT):
        return tuple([*filter(words.is_id, keys)] or keys)
    others = [name for name in free if not _is_aside(table, name)]
    others = [name for name in others if not words.named([name], words.NODE[:1] + words.WEAK_NODE)]
    if len(qualified := words.named(others, words.EVENT, qualified=True)) == 1 and words.is_id(qualified[0]):
        return tuple(qualified)
    if len(others) == 1 or (time and not others):
        return tuple(others) or time
    if share(table.head(node[0]), "[;|]") > 0.2 or holds_lists(table.head(node[0])):
        return ()
    proposed = [{"event": own["event"]} for own in readings(table, time) if own.get("node") == node[0]]
    raise table.refusal(
        "no column is known to hold the event", "name it with", *proposed or readings(table, time)
    )


def _with_lists(table: Table, found: Description, given: Names) -> Description:
    """Find which of the members' columns list several in a cell, and how."""
    sep, members = found.options.member_sep, found.members
    if is_exact(table.names):
        return found
    if found.shape == "long":
        # A mark in a label separates members only if the rows would otherwise make no groups.
        cells = table.head(members[0])
        if is_list(cells) or (sep is None and found.event and not share(cells, "[;|]") > 0.2):
            return found
        if sep is None and (
            found.options.node or evidence.varies_within(table, [*found.event, *found.time], members[0])
        ):
            return found
        found, lists = (
            replace(found, shape="wide", event=found.event if sep or found.options.event else ()),
            [*members],
        )
    elif len(members) == 1 or sep:
        lists = [*(given or members)]
    else:
        lists = [
            name
            for name in members
            if words.named([name], words.RECIPIENT + words.LIST)
            or share(table.head(name), "<[^<>]+@[^<>]+>")
            or holds_lists(table.head(name), ";|," if name in given else "")
            or (name in given and share(table.head(name), "[;|]") > 0.2)
        ]
    # If senders are "Doe, Jane", then so are recipients.
    commas_in_names = any(
        share(table.head(name), "^[^<]*,[^<]*$") for name in words.named(members, words.SENDER)
    )
    separators = [
        (name, sep or find_separator(table, name, commas_in_names))
        for name in lists
        if is_text(table.head(name))
    ]
    return replace(
        found, separators=tuple((name, own) for name, own in separators if own not in {None, "none"})
    )


def _as_edges(
    table: Table, found: Description, free: list[str], weight: Names, wanted: Wanted
) -> Description:
    """Rows of two nodes are contacts, edges or events of two. Mail has arcs only if they are asked for."""
    options, members = found.options, found.members
    is_tij = [*map(words.stem, found.time + members)] == ["t", "i", "j"] and options.format is None
    if options.format == "contacts" or is_tij or found.shape == "contacts":
        return replace(found, shape="contacts")
    if found.shape not in {"wide", "adjlist"} or len(members) < 2:
        return found
    has_lists = bool(found.separators) or any(is_list(table.head(name)) for name in members)
    is_pair = len(members) == 2 and not (has_lists or found.event)
    weights = [*weight] or listed(found.weight) or words.named(free, words.WEIGHT)
    found = replace(found, weight=None)
    kinds = [
        name
        for name in free
        if words.stem(name) == "type" and share(table.head(name), "(?i)^(un)?directed$") == 1
    ]
    is_weighted = bool(weights) and options.weight is not False
    # Rows with times are events, and a pair's weight is its number of rows, unless they state more.
    are_ties = not found.time or is_weighted or options.directed or kinds or options.weight is False
    if is_pair and not (are_ties if wanted == "graph" else wanted is None and not found.time):
        return found
    if not (
        is_pair
        or found.shape == "adjlist"
        or (options.directed and wanted != "events" and _has_a_source(found))
    ):
        return found
    return replace(
        found,
        shape="edges" if is_pair else "adjlist",
        event=(),
        weight=weights[0] if is_weighted else None,
        direction=kinds[0] if kinds and options.directed is None else None,
    )


def _has_a_source(found: Description) -> bool:
    return (
        len(found.members) == 2
        or bool(words.named(found.members[:1], words.SOURCE, qualified=True))
        or words.words_of(found.members[0])[:1] == ["from"]
    )

"""The rules that give a table its description. docs/inputs.md states them in the same order."""

import re
from dataclasses import replace

from ..._advice import Choice
from ..description import Description
from ..options import Options, Wanted, listed
from ..table import Table, is_list, share
from . import evidence
from . import vocabulary as words
from .advice import readings
from .exports import LABEL_TYPE, find_export, is_exact
from .grids import find_grid
from .positions import by_position, check_first_row
from .separators import find_separators, holds_lists
from .times import check_no_dates_are_left, find_time, spelling_of_dates

Names = tuple[str, ...]


def infer(table: Table, options: Options, wanted: Wanted) -> Description:
    """Return the one reading of a table, or refuse with the options that choose among several."""
    if is_exact(table.names):
        roles = {"node": "node"} if table.names[0] == "event" else {"members": table.names[:2]}
        found = _infer(table, options.with_defaults({**roles, "member_sep": "none"}), wanted)
        return replace(found, label_type=next(iter(table.head(LABEL_TYPE)[:1].to_pylist()), "text"))
    if not len(table):
        raise ValueError("it has no rows of data")
    export, implied = find_export(table.names)
    return replace(_infer(table, options.with_defaults({**implied, **table.defaults}), wanted), export=export)


def _infer(table: Table, options: Options, wanted: Wanted) -> Description:
    event, node, members, time, weight = (
        table.find(listed(columns))
        for columns in (options.event, options.node, options.members, options.time, options.weight)
    )
    if not (table.has_header or node or members or event):
        check_first_row(table, options)
    found = find_grid(table, options, event + time + weight)
    if found and found.shape != "onehot":
        return replace(found, source=table.source, options=options)
    taken = {*node, *members, *weight, *(found.members if found else ())}
    if options.time is None and table.has_header:
        time = find_time(table, [name for name in table.names if name not in taken])
    free = [name for name in table.names if name not in {*taken, *event, *time}]

    if found is None and (node or members):
        found = Description(shape="wide" if members else "long", members=node + members)
    if found is None and table.has_header and options.format not in {"groups", "adjlist"}:
        found = _by_name(table, free, event, time)
    found = found or by_position(table, free, options, wanted, event, time)
    time = () if options.time is False else time or found.time
    free = [name for name in free if name not in {*found.members, *time}]

    options = options.with_defaults(spelling_of_dates(table, time, options))
    found = replace(found, time=time, source=table.source, options=options)
    found = replace(found, event=event or _event_key(table, found, free))
    found = _as_edges(table, replace(found, separators=find_separators(table, found)), free, weight, wanted)
    if not time and options.time is None and wanted != "graph" and found.shape in {"long", "wide", "onehot"}:
        check_no_dates_are_left(table, [name for name in free if name not in found.event])
    return found


def _by_name(table: Table, free: list[str], event: Names, time: Names) -> Description | None:
    """Find the members from the words in the header."""
    free = [name for name in free if not evidence.holds_dates(table.head(name))]
    if across := _across_columns(table, free):
        return Description(shape="wide", members=tuple(across))
    keys = [*event] or _named_keys(table, free)
    names = _candidates(table, free, keys, time)
    lists = [name for name in names if _holds_each_event(table, name, [*keys, *time])]
    if lists:
        # Bibliographies list keywords beside the authors. Ids are better than names, which may hold commas.
        lists = [name for name in lists if words.tier(name, words.AUTHORS) is not None] or lists
        lists = [*filter(words.is_id, lists)] or lists
        choices: list[Choice] = [{"members": name} for name in lists]
    else:
        choices = [own for own in readings(table, time) if own.get("node") in names] if len(names) > 1 else []
    if len(names := lists or names) > 1:
        cause = f"{' and '.join(map(repr, names))} could each hold the {'members' if lists else 'node'}"
        raise table.refusal(cause, "choose with", *choices or ({"node": name} for name in names))
    return Description(shape="wide" if lists else "long", members=tuple(names)) if names else None


def _named_keys(table: Table, free: list[str]) -> list[str]:
    """Return the columns that are best named as events and, without an id, those that divide them."""
    keys = words.named(free, words.EVENT)
    if any(map(words.is_id, keys)):
        return keys
    # A team recurs from match to match, and a project has many commits.
    named = [name for name in free if words.tier(name, words.EVENT) is not None]
    return [name for name in named if name in keys or evidence.varies_within(table, keys, name)]


def _across_columns(table: Table, free: list[str]) -> list[str]:
    """Return a source and its targets, or a series such as "author 1" and "author 2"."""
    sources, targets = (words.named(free, own) for own in (words.SOURCE, words.TARGET))
    series = [*filter(words.is_numbered, free)]
    targets += [name for name in series if words.named([re.sub(r"\d", "", name)], words.TARGET)]
    if sources and targets:
        return sources + targets
    if len(series) > 1:
        return [*filter(words.is_id, series)] or series
    # Names that only resemble these, as "from_user" or "Star1" do, must draw on the same values.
    sources, targets = (words.named(free, own, qualified=True) for own in (words.SOURCE, words.TARGET))
    similar = [sources + targets] if sources and targets else words.series(free)
    alike = [own for own in similar if evidence.are_alike(table, *own[:2]) and not _are_measures(table, own)]
    if len(alike) != 1 or words.named(free, words.MEMBER[:1]):
        return []
    # Two such columns before a single other are an edge list, whose weight is found by its position.
    is_edge_list = (
        len(alike[0]) == 2 and alike[0] == [own for own in free if not evidence.is_index(table, own)][:-1]
    )
    return [] if is_edge_list else alike[0]


def _are_measures(table: Table, names: list[str]) -> bool:
    """Full columns of numbers, such as Q1 and Q2, share values without being nodes."""
    if words.named([re.sub(r"\d", "", names[0])], words.MEMBER + words.SOURCE, qualified=True):
        return False
    heads = [table.head(name) for name in names]
    return len(heads[-1]) == len(heads[0]) and any(evidence.as_numbers(cells) is not None for cells in heads)


def _candidates(table: Table, free: list[str], keys: list[str], time: Names) -> list[str]:
    """Return the columns that fit the members best: by their name or type, or as the only one left."""
    names = [name for name in free if words.tier(name, words.MEMBER) is not None]
    others = [name for name in free if name not in keys and not _is_aside(table, name)]
    lists = words.named(names, words.LIST)
    typed = [name for name in free if is_list(table.chunks(name))]
    if keys and len(names + typed) > 1:
        # What is the same in all the rows of an event describes it, and cannot be its members.
        varying = [name for name in names if evidence.varies_within(table, [*keys, *time], name)]
        if varying:
            return words.named(varying, words.MEMBER)
    if typed and not lists:
        return [name for name in typed if name in names] or typed
    if lists and share(table.head(lists[0]), "[;|, ]") > 0.2 and not _lists_authors(table, names):
        return lists
    if not (keys or lists) and _start_with_ends(table, others, names):
        return []
    if names:
        return words.named(names, words.MEMBER)
    return words.named(others, words.MEMBER[:2], qualified=True) or (
        others if keys and len(others) == 1 else []
    )


def _lists_authors(table: Table, names: list[str]) -> bool:
    return any(share(table.head(name), "[;|,]| and ") > 0.2 for name in words.named(names, words.AUTHORS))


def _start_with_ends(table: Table, names: list[str], nodes: list[str]) -> bool:
    """Whether the first two columns are of one kind, as "player" and "opponent" are."""
    if len(names) < 2 or {*nodes} - {*names[:2]}:
        return False
    if nodes and evidence.as_numbers(table.head(nodes[0])) is not None:
        return bool(words.named(names[:2], words.ENDS))
    return (
        evidence.overlap(*map(table.head, names[:2])) > 0.25
        if nodes
        else evidence.are_alike(table, *names[:2])
    )


def _holds_each_event(table: Table, name: str, key: list[str]) -> bool:
    """Whether a column lists whole events. Where a key makes groups, a mark may be part of a label."""
    cells, is_plural = table.head(name), bool(words.named([name], words.LIST, qualified=True))
    marked = share(cells, r"[;|,\n]|^[\d ]+ \d+$|><" if is_plural else "[;|]|[^,] and ")
    if is_list(cells) or not (is_plural or marked > 0.2 or share(cells, ",") > 0.2):
        return is_list(cells)
    if words.named(key, words.EVENT) and evidence.varies_within(table, key, name):
        return holds_lists(cells) or (is_plural and marked > 0.8)
    if holds_lists(cells) or (is_plural and marked):
        return True
    return (is_plural or marked > 0.2) and not _others_make_groups(table, name, key)


def _others_make_groups(table: Table, name: str, key: list[str]) -> bool:
    others = [own for own in table.names if own != name and not _is_aside(table, own)]
    return len(others) == 1 and evidence.varies_within(table, [*others, *key], name)


def _is_aside(table: Table, name: str) -> bool:
    """Whether a column can be neither the nodes nor the event: amounts, other times, row numbers, blanks."""
    is_named = words.named([name], words.MEASURE + words.TIME)
    return bool(is_named) or evidence.is_index(table, name) or not len(table.head(name))


def _event_key(table: Table, found: Description, free: list[str]) -> Names:
    """Return the columns that identify the event; none if each row is one."""
    if found.shape == "wide" and len(found.members) > 1:
        # Mail is often exported with one row for each recipient.
        return tuple(filter(words.is_id, words.named(free, words.MESSAGE)))
    if found.shape != "long":
        return ()
    if keys := _named_keys(table, free):
        return tuple([*filter(words.is_id, words.named(keys, words.EVENT))] or keys)
    others = [name for name in free if not (_is_aside(table, name) or words.named([name], words.MEMBER[::2]))]
    keys = [*filter(words.is_id, words.named(others, words.EVENT, qualified=True))]
    if len(keys) == 1 or (len(others) == 1 and not words.named(others, words.THING)):
        return tuple(keys or others)
    if found.time and not others:
        return found.time
    proposed = sorted(readings(table, found.time), key=lambda own: own.get("node") != found.members[0])
    raise table.refusal("no column is known to hold the event", "name it with", *proposed)


def _as_edges(
    table: Table, found: Description, free: list[str], weight: Names, wanted: Wanted
) -> Description:
    """Rows of two nodes are contacts, edges or events. Mail has arcs only if they are asked for."""
    options, members = found.options, found.members
    is_tij = options.format is None and [*map(words.stem, found.time + members)] == ["t", "i", "j"]
    if is_tij or "contacts" in {options.format, found.shape}:
        return replace(found, shape="contacts")
    if found.shape not in {"wide", "adjlist"} or len(members) < 2:
        return found
    weights = (
        []
        if options.weight is False
        else [*weight] or listed(found.weight) or words.named(free, words.WEIGHT)
    )
    kinds = [
        name
        for name in free
        if words.stem(name) == "type" and share(table.head(name), "(?i)^(un)?directed$") == 1
    ]
    has_lists = found.separators or any(is_list(table.head(name)) for name in members)
    if is_pair := len(members) == 2 and not (has_lists or found.event):
        # Rows with times are events, and a pair's weight is its number of rows, unless they state more.
        are_ties = not found.time or weights or kinds or options.directed or options.weight is False
        is_graph = bool(are_ties) if wanted == "graph" else wanted is None and not found.time
    else:
        has_source = len(members) == 2 or words.named(members[:1], words.SOURCE, qualified=True)
        is_graph = found.shape == "adjlist" or bool(options.directed and wanted != "events" and has_source)
    if not is_graph:
        return replace(found, weight=None)
    weight_name, direction = (next(iter(own), None) for own in (weights, kinds))
    return replace(
        found, shape="edges" if is_pair else "adjlist", event=(), weight=weight_name, direction=direction
    )

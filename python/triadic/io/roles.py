"""Decides what a table's columns mean."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from .._advice import Refusal
from . import vocabulary as words
from .columns import Column, Table, is_blank, is_list, is_text, mask, matches, to_numbers
from .options import Options, Reading, listed
from .vocabulary import stem


@dataclass
class Roles:
    #: The columns that hold nodes.
    members: list[str]
    #: Those of them whose cells may each hold several.
    lists: list[str] = field(default_factory=list)
    #: Rows that agree in these columns are one event. Without any, each row is one.
    event: list[str] = field(default_factory=list)
    time: list[str] = field(default_factory=list)
    weight: str | None = None
    contacts: bool = False

    @property
    def is_edge_list(self) -> bool:
        return len(self.members) == 2 and not (self.event or self.contacts)

    def describe(self) -> str:
        roles = {
            "event": self.event,
            "members": self.members,
            "time": self.time,
            "weight": listed(self.weight),
        }
        return "columns: " + "; ".join(
            f"{role} = {', '.join(names)}" for role, names in roles.items() if names
        )


def find_roles(table: Table, reading: Reading) -> Roles:
    """Take the user's options, and settle the rest from the header or from the values."""
    options = reading.options
    event, node, members, time, weight = (
        [table.find(name) for name in listed(columns)]
        for columns in (options.event, options.node, options.members, options.time, options.weight)
    )
    free = [name for name in table.names if name not in {*event, *node, *members, *time, *weight} and name]
    if options.time is None and table.has_header:
        time = _time_columns(table, [*free, *event])
        free = [name for name in free if name not in time]

    if node or members:
        roles = Roles(node + members, lists=members)
    elif not table.has_header or (len(free) > 1 and not event and not any(map(words.is_known, free))):
        roles = _by_position(table, free, bool(time), reading)
    else:
        roles = _by_name(table, free, options)
    roles.time = time or ([] if options.time is False else roles.time)
    free = [name for name in free if name not in roles.members]
    is_long = len(roles.members) == 1 and not roles.lists and not is_list(table[roles.members[0]])
    roles.event = event or _event_columns(table, free, roles, is_long)
    if options.format == "contacts" or [stem(name) for name in roles.time + roles.members] == ["t", "i", "j"]:
        roles.contacts = options.format in {None, "contacts"}
    weights = weight or listed(roles.weight) or [name for name in free if stem(name) in words.WEIGHT]
    weights.sort(key=lambda name: stem(name) != "weight")
    roles.weight = weights[0] if weights and options.weight is not False and roles.is_edge_list else None
    return roles


def _time_columns(table: Table, names: list[str]) -> list[str]:
    found = [name for name in names if words.is_time(name) and not is_blank(table[name]).all()]
    by_stem = {stem(name): name for name in found}
    if set(by_stem) == {"date", "time"}:
        clock = table[by_stem["time"]]
        if not is_text(clock) or matches(clock[:1], r"^\d\d?:\d\d").all():
            return [by_stem["date"], by_stem["time"]]
    if "year" in by_stem and set(by_stem) in ({"year", "month"}, {"year", "month", "day"}):
        return [by_stem[part] for part in ("year", "month", "day") if part in by_stem]
    parts = {"year", "month", "day", "py", "publicationyear"}
    if "publicationyear" in by_stem:
        # In bibliographic exports the other dates are partial, or those of the export.
        return [by_stem["publicationyear"]]
    found = [name for name in found if stem(name) not in parts] or found
    if len(found) > 1:
        raise Refusal(
            f"{' and '.join(map(repr, found))} could each be the time; choose with",
            *({"time": name} for name in found),
        )
    return found


def _only(names: list[str], role: str) -> list[str]:
    """Return the one column for a role. Ids are preferred, as names may repeat or hold commas."""
    names = [name for name in names if words.is_id(name)] or names
    if len(names) > 1:
        raise Refusal(
            f"{' and '.join(map(repr, names))} could each hold the {role}; choose with",
            *({role: name} for name in names),
        )
    return names


def _by_name(table: Table, names: list[str], options: Options) -> Roles:
    def named(stems: set[str]) -> list[str]:
        found = [name for name in names if stem(name) in stems]
        ids = {stem(name) for name in found if words.is_id(name)}
        return [name for name in found if words.is_id(name) or stem(name) not in ids]

    sources, targets = named(words.SOURCE), named(words.TARGET)
    if sources and targets:
        return Roles(sources + targets, lists=named(words.RECIPIENT))
    numbered = [name for name in names if words.is_numbered(name)]
    if len(numbered) > 1:
        return Roles([name for name in numbered if words.is_id(name)] or numbered)
    lists = named(words.LIST) or [name for name in names if is_list(table[name])]
    if lists and options.event is None:
        # Bibliographic exports list keywords beside the authors.
        lists = _only([name for name in lists if stem(name) in {"authors", "au"}] or lists, "members")
        return Roles(lists, lists=lists)
    nodes = named(words.NODE) or named(words.WEAK_NODE) or lists
    nodes = nodes or [name for name in names if stem(name) not in words.EVENT]
    if not nodes or (len(nodes) > 1 and not any(map(words.is_known, nodes))):
        raise _unnamed_columns(f"no column is known to hold the nodes; {table.describe()}")
    if len({stem(name) for name in nodes}) > 1:
        raise _unnamed_columns(f"{' and '.join(map(repr, nodes))} could each hold the node")
    nodes = _only(nodes, "node")
    several = is_text(table[nodes[0]]) and matches(table[nodes[0]][:1000], r"[;|]").mean() > 0.2
    return Roles(nodes, lists=nodes if several or nodes == lists else [])


def _event_columns(table: Table, names: list[str], roles: Roles, is_long: bool) -> list[str]:
    if not is_long:
        # Mail is often exported with one row for each recipient.
        keys = {"event", "message", "msg", "email"}
        return (
            [name for name in names if stem(name) in keys and words.is_id(name)]
            if len(roles.members) > 1
            else []
        )
    known = [name for name in names if stem(name) in words.EVENT]
    known = [name for name in known if words.is_id(name)] or known
    others = [name for name in names if not words.is_known(name)]
    if known or len(others) == 1:
        return known or others
    if others or not roles.time:
        raise Refusal(
            f"no column is known to hold the event; {table.describe()}; name it with", {"event": ...}
        )
    return roles.time


def _share_in(column: Column, other: Column) -> float:
    """The share of a column's distinct values that the other column has too."""
    return float(mask(pc.is_in(column.unique(), other.unique())).mean()) if column.type == other.type else 0.0


def _could_be_time(column: Column) -> bool:
    return to_numbers(column) is not None or (
        is_text(column) and bool(matches(column, r"^\d+[-/.]\d+[-/.]\d").all())
    )


def _looks_like_contacts(columns: list[Column]) -> bool:
    """`t i j`: the second and third columns share their values, and the first has its own."""
    if len(columns) not in {3, 5} or not _could_be_time(columns[0]):
        return False
    t, i, j = columns[:3]
    return max(_share_in(t, i), _share_in(t, j)) < 0.05 and max(_share_in(i, j), _share_in(j, i)) > 0.25


def _by_position(table: Table, names: list[str], has_time: bool, reading: Reading) -> Roles:
    format, wanted = reading.options.format, reading.wanted
    columns = [table[name] for name in names]
    if len(names) < 2:
        raise Refusal("it has one column; if cells are separated by an unusual character, give", {"sep": ...})
    if format == "groups":
        return Roles(names)
    if format == "long":
        if reading.options.event is not None:
            return Roles(names[:1])
        raise _unnamed_columns(table.describe())
    if format == "contacts" or (format is None and not has_time and _looks_like_contacts(columns)):
        if format is None and (wanted == "graph" or not _is_sorted(columns[0])):
            raise _ambiguous_rows(table)
        return (
            Roles(names[:2], contacts=True) if has_time else Roles(names[1:3], time=names[:1], contacts=True)
        )

    extra = [to_numbers(column) for column in columns[2:]]
    if format is None and wanted != "graph":
        if table.has_header and len(names) == 2 and not (_share_in(*columns) or _share_in(*columns[::-1])):
            raise _unnamed_columns(table.describe())
        if extra and not has_time:
            alike = all(_share_in(column, columns[1]) > 0 for column in columns[2:])
            if not any(map(_could_be_time, columns)) and alike:
                return Roles(names)
            raise _ambiguous_rows(table)
    roles = Roles(names[:2])
    for name, column, numbers in zip(names[2:4], columns[2:4], extra, strict=False):
        # Numbers this large are Unix timestamps, not weights.
        if _could_be_time(column) and (numbers is None or np.min(numbers) > 1e8):
            roles.time = [name]
        elif name == names[2] and numbers is not None:
            roles.weight = name
        elif name == names[2] and reading.options.weight is None:
            raise Refusal(f"column {name} is not a weight; ignore it with", {"weight": False})
    return roles


def _is_sorted(column: Column) -> bool:
    numbers = to_numbers(column)
    return numbers is None or bool((np.diff(numbers) >= 0).mean() > 0.95)


def _unnamed_columns(cause: str) -> Refusal:
    return Refusal(f"{cause}; name the columns with", {"event": ..., "node": ...}, {"members": ...})


def _ambiguous_rows(table: Table) -> Refusal:
    first = " ".join(str(column[0]) for column in table.columns[:5])
    return Refusal(
        f"a row such as {first!r} could be an edge (i j weight), a contact (t i j) or a group; "
        "say which, or number the columns, with",
        *({"format": format} for format in ("edges", "contacts", "groups")),
        {"members": ..., "time": ...},
    )

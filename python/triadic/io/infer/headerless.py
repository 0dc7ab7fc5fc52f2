"""The rules for tables whose columns have no names, or none that is known."""

import pyarrow as pa
import pyarrow.compute as pc

from ..._advice import Refusal
from ..description import Description
from ..options import Options, Wanted
from ..table import HEAD_ROWS, Column, Table, is_blank, mask, share
from . import evidence
from . import vocabulary as words
from .advice import readings

Names = tuple[str, ...]


def check_first_row(table: Table, options: Options) -> None:
    """Refuse a full first row of words that occur nowhere below it: it may be a header with unknown names."""
    if table.lines is None or options.header is not None or options.format == "groups" or len(table) < 3:
        return
    first, below = table.lines[0].values, table.lines[1:]
    is_rectangle = pc.min(table.lines.value_lengths()).as_py() == len(table.names)
    if is_rectangle and not share(first, r"[\d@]|^$") and not mask(pc.is_in(below.flatten(), first)).any():
        raise Refusal(
            f"the first row, {', '.join(first.to_pylist())[:80]!r}, could be a header or data; say which with",
            {"header": True},
            {"header": False},
        )


def by_position(
    table: Table, names: list[str], options: Options, wanted: Wanted, event: Names, time: Names
) -> Description:
    """Describe columns by their order, where the format or their values allow only one reading."""
    format = options.format
    if (
        table.has_header
        and len(names) > 2
        and words.is_unnamed(names[0])
        and evidence.counts_up(table.head(names[0]))
    ):
        names = names[1:]
    if format == "groups":
        return _groups(table, names)
    if event and names and (format == "long" or len(names) == 1):
        return Description(shape="long", members=(names[0],))
    if len(names) < 2 or event or format in {"long", "wide"}:
        if (
            len(table.names) == 1
            and share(table.head(table.names[0]), r"[^\w\s.-]") > 0.5
            and not table.has_header
        ):
            raise Refusal(
                "it has one column; if an unusual character separates the cells, give", {"sep": ...}
            )
        raise _unknown(table, time)
    if format == "adjlist":
        return Description(shape="adjlist", members=(names[0], *_groups(table, names[1:]).members))
    if format == "contacts":
        return _contacts(names, time)
    if format == "edges":
        return _edges(table, names, options)
    if table.lines is not None and not _is_rectangle(table.lines):
        return _ragged(table, names, wanted)

    heads = [table.head(name) for name in names[:5]]
    if not time and _look_like_contacts(heads, len(names)):
        if wanted == "graph" or not evidence.is_sorted(heads[0]):
            raise _ambiguous_rows(table, "edges", "contacts", "groups")
        return _contacts(names, time)
    are_text = [evidence.as_numbers(cells) is None and not evidence.holds_dates(cells) for cells in heads]
    if len(names) > 2 and all(are_text[1:]) and all(evidence.overlap(heads[1], own) for own in heads[2:]):
        if (
            not are_text[0]
            or evidence.counts_up(heads[0])
            or evidence.are_alike(table, *names[:2])
            or not table.has_header
        ):
            return _ragged(table, names, wanted)
    if not evidence.are_alike(table, *names[:2]):
        # Two kinds of thing: a graph of both if one is asked for, and else groups of one kind.
        is_matching = not table.has_header and not all(map(evidence.repeats, heads[:2]))
        if (
            not (is_matching or (wanted == "graph" and not any(map(words.is_known, names[:2]))))
            or len(names) > 4
            or (are_text[0] != are_text[1]
            and len(names) > 2)
        ):
            raise _unknown(table, time, *[{"format": "edges"}] * (len(names) < 5))
    elif table.has_header and any(map(words.is_known, names[:2])):
        raise _unknown(table, time)
    # A third column of small whole numbers could be weights, times or members.
    third = evidence.as_numbers(heads[2]) if len(names) > 2 else None
    is_whole = third is not None and not evidence.holds_timestamps(heads[2]) and not (third % 1).any()
    is_named = table.has_header and (
        time or words.named(names[2:3], words.WEIGHT) or not are_text[0] < is_whole
    )
    if (
        is_whole
        and not (is_named and table.has_header and (time or words.named(names[2:3], words.WEIGHT)))
        and not are_text[0]
    ):
        has_times = len(names) == 4 and evidence.holds_timestamps(heads[3])
        if (wanted != "graph" and not has_times) or (len(names) > 4 and evidence.overlap(heads[1], heads[4])):
            raise _ambiguous_rows(table, "edges", "contacts", "groups")
    return _edges(table, names, options)


def _is_rectangle(lines: Column) -> bool:
    """Whether every line has the same number of cells, and its last is filled."""
    sizes = lines.value_lengths().to_numpy()
    return bool((sizes == sizes[0]).all()) and not is_blank(lines.flatten())[sizes[0] - 1 :: sizes[0]].any()


def _groups(table: Table, names: list[str]) -> Description:
    """Padded lines keep their columns, in some of which pandas may have saved 12 as 12.0."""
    is_rest = (
        table.lines is not None
        and names == table.names[-len(names) :]
        and not share(table.lines[:HEAD_ROWS].flatten(), "^$")
    )
    return Description(shape="groups", members=(f"{names[0]}-",) if is_rest and names else tuple(names))


def _ragged(table: Table, names: list[str], wanted: Wanted) -> Description:
    """Rows of different lengths are groups, unless their columns differ in kind, as a table's do."""
    heads = [table.head(name) for name in names[:8]]
    numeric = [evidence.as_numbers(cells) is not None for cells in heads]
    if evidence.holds_dates(heads[0]) and not any(map(evidence.holds_dates, heads[1:])):
        return Description(shape="groups", members=_groups(table, names[1:]).members, time=(names[0],))
    if (
        evidence.counts_up(heads[0])
        and not any(evidence.overlap(heads[0], cells) for cells in heads[1:])
        and not any(numeric[1:3])
    ):
        return _groups(table, names[1:])

    filled = [len(cells) / len(heads[0]) for cells in heads] if len(heads[0]) else [0.0] * len(heads)
    typed = [
        own or evidence.holds_dates(cells)
        for own, cells, part in zip(numeric, heads, filled, strict=True)
        if part > 0.5
    ]
    is_nearly_even = 3 <= sum(part > 0.95 for part in filled) <= 5 and all(
        part > 0.95 or part < 0.05 for part in filled
    )
    is_nearly_even = is_nearly_even and table.lines is not None and not _is_rectangle(table.lines)
    if is_nearly_even or (wanted == "graph" and len(names) == 3 and numeric[2]):
        raise _ambiguous_rows(table, "groups", "edges")
    if numeric[0] and len(heads[0]) > 9 and evidence.counts_up(heads[0]):
        raise table.refusal(
            "the first cells count up, so they could number the rows, or be nodes with their neighbours, or members",
            "say which with",
            {"members": names[1:] if table.lines is None else "2-"},
            {"format": "adjlist"},
            {"format": "groups"},
        )
    prose = max(share(cells, r"^.{120}|[{}<>=]|^[(\[]|[,:;]$") for cells in heads)
    if (len({*typed}) > 1 and len(heads[0]) > 4) or prose > 0.2:
        raise _unknown(table, (), {"format": "groups"})
    return _groups(table, names)


def _look_like_contacts(heads: list[Column], width: int) -> bool:
    """`t i j`: the second and third columns share their values, and the first has its own."""
    if (
        width not in {3, 5}
        or not evidence.could_be_times(heads[0])
        or (evidence.counts_up(heads[0])
        and len(heads[0]) > 2
        and not evidence.holds_timestamps(heads[0])
        and evidence.as_numbers(heads[1]) is None)
    ):
        return False
    t, i, j = heads[:3]
    distinct = t.unique()
    shared = max(
        float(mask(pc.is_in(distinct, own.unique())).mean()) if own.type == t.type else 0 for own in (i, j)
    )
    return shared < 0.05 and evidence.overlap(i, j) > 0.25


def _contacts(names: list[str], time: Names) -> Description:
    if not time and len(names) < 3:
        raise ValueError("each contact needs a time and two nodes")
    time, names = (time, names) if time else ((names[0],), names[1:])
    return Description(shape="contacts", members=tuple(names[:2]), time=time)


def _edges(table: Table, names: list[str], options: Options) -> Description:
    """Two nodes, then perhaps a weight, and perhaps a time."""
    extra = {name: table.head(name) for name in names[2:4]}
    time = [name for name, cells in extra.items() if evidence.holds_timestamps(cells)][:1]
    weight = names[2] if extra and names[2] not in time and len(extra[names[2]]) else None
    if table.has_header and (
        len(names) > 3
        or words.named(names, words.WEIGHT)
        or evidence.as_numbers(extra.get(weight or "", pa.array([]))) is None
    ):
        weight = None  # Among several named columns, only a name makes one the weight.
    return Description(shape="wide", members=tuple(names[:2]), time=tuple(time), weight=weight)


def _unknown(table: Table, time: Names, *more: dict[str, str]) -> Refusal:
    return table.refusal(
        "no column is known to hold the nodes", "name them with", *readings(table, time), *more
    )


def _ambiguous_rows(table: Table, *formats: str) -> Refusal:
    first = " ".join(str(table.first(name)[0]) for name in table.names[:5]).strip()
    kinds = {"edges": "an edge (i j weight)", "contacts": "a contact (t i j)", "groups": "a group"}
    return table.refusal(
        f"a row such as {first!r} could be {' or '.join(kinds[format] for format in formats)}",
        "say which with",
        *({"format": format} for format in formats),
    )

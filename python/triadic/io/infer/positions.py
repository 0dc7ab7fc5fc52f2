"""The rules for tables whose columns have no names, or none that is known."""

import numpy as np
import pyarrow.compute as pc

from ..._advice import Choice, Refusal
from ..description import Description
from ..options import Options, Wanted
from ..table import HEAD_ROWS, Column, Table, is_blank, mask, share
from . import evidence
from . import vocabulary as words
from .advice import readings
from .separators import holds_lists
from .two_kinds import are_two_kinds

Names = tuple[str, ...]


def check_first_row(table: Table, options: Options) -> None:
    """Refuse a full first row of words that occur nowhere below it: it may be a header with unknown names."""
    if table.lines is None or options.header is not None or options.format == "groups" or len(table) < 3:
        return
    first, below = table.lines[0].values, table.lines[1:]
    is_padded = pc.min(table.lines.value_lengths()).as_py() == len(table.names)
    if (
        is_padded
        and not share(first, r"[\d@]|^$" + "|[,;|]" * (len(first) == 1))
        and not mask(pc.is_in(below.flatten(), first)).any()
    ):
        cause = f"the first row, {', '.join(first.to_pylist())[:80]!r}, could be a header or data"
        raise Refusal(f"{cause}; say which with", {"header": True}, {"header": False})


def by_position(
    table: Table, names: list[str], options: Options, wanted: Wanted, event: Names, time: Names
) -> Description:
    """Describe columns by their order, where the format or their values allow only one reading."""
    if len(names) > 2 and evidence.is_index(table, names[0]):
        names = names[1:]
    if options.format == "groups" and names:
        return _groups(table, names)
    if event and names and (options.format == "long" or len(names) == 1):
        return Description(shape="long", members=(names[0],))
    if len(names) == 1 and not event and holds_lists(table.head(names[0])):
        return Description(shape="wide", members=(names[0],))
    if len(names) < 2 or event or options.format in {"long", "wide"}:
        raise _unknown(table, time, *[{"sep": ...}] * (len(table.names) == 1))
    if options.format == "adjlist":
        return Description(shape="adjlist", members=(names[0], *_groups(table, names[1:]).members))
    if options.format is not None:
        return _contacts(names, time) if options.format == "contacts" else _edges(table, names)

    heads = [table.head(name) for name in names[:5]]
    if table.lines is not None and not _is_full(table.lines):
        return _lines(table, names, wanted)
    if not time and len(names) in {3, 5} and _are_contacts(*heads[:3]):
        if wanted == "graph" or not evidence.is_sorted(heads[0]):
            raise _unclear_rows(table, "edges", "contacts", "groups")
        return _contacts(names, time)
    if len(names) > 2 and _are_words(heads[1:]) and (not table.has_header or evidence.overlap(*heads[:2])):
        return _lines(table, names, wanted)
    if not _are_ends(table, names, wanted):
        formats = ["edges"] * (len(names) < 5) + ["groups"] * (not table.has_header and len(names) > 2)
        if len(names) > 3 and all(evidence.as_numbers(cells) is not None for cells in heads[1:]):
            formats += ["onehot", "incidence"]
        raise _unknown(table, time, *({"format": format} for format in formats))
    found = _edges(table, names)
    if wanted != "graph" and not table.has_header and are_two_kinds(table, *names[:2]):
        cause = "its first two columns draw on different ids, so they could be users and items"
        timed = {"time": found.time[0], "several_times": "last"} if found.time else {}
        keyed = ({"event": key, "node": node, **timed} for key, node in (names[:2], names[1::-1]))
        raise table.refusal(
            cause, "say which is the event, or that they are edges, with", *keyed, {"format": "edges"}
        )
    if found.weight and found.time and wanted != "graph" and evidence.as_numbers(heads[0]) is not None:
        cause = "its rows could be timed edges, or ratings whose two columns of ids only seem alike"
        ratings = {"event": names[0], "node": names[1], "time": found.time[0], "several_times": "last"}
        raise table.refusal(cause, "say which with", {"format": "edges"}, ratings)
    if found.weight and not (time or found.time) and (third := evidence.as_numbers(heads[2])) is not None:
        # Numbers after two nodes could be weights, times or further members.
        is_clear = wanted == "graph" or (wanted is None and (third % 1).any())
        if not is_clear or (len(names) > 4 and evidence.overlap(heads[1], heads[4])):
            raise _unclear_rows(table, "edges", "contacts", "groups")
    return found


def _is_full(lines: Column) -> bool:
    """Whether every line has the same number of cells, and its last is filled."""
    sizes = lines.value_lengths().to_numpy()
    return bool((sizes == sizes[0]).all()) and not is_blank(lines.flatten())[sizes[0] - 1 :: sizes[0]].any()


def _are_contacts(t: Column, i: Column, j: Column) -> bool:
    """The second and third columns share their values, and the first has its own."""
    shared = [
        mask(pc.is_in(t.unique(), own.unique())).mean() for own in (i, j) if own.type == t.type and len(t)
    ]
    return evidence.could_be_times(t) and max(shared, default=0) < 0.05 and evidence.overlap(i, j) > 0.25


def _are_words(heads: list[Column]) -> bool:
    """Whether the columns hold text, and draw on the same values."""
    return all(not evidence.could_be_times(cells) and evidence.overlap(heads[0], cells) for cells in heads)


def _are_ends(table: Table, names: list[str], wanted: Wanted) -> bool:
    """Whether the first two columns are an edge's ends, rather than two kinds of thing, or measurements."""
    heads = [table.head(name) for name in names[:2]]
    numbers = [own for own in map(evidence.as_numbers, heads) if own is not None]
    if any((own % 1).any() for own in numbers) or any(map(evidence.holds_dates, heads)):
        return False
    if table.has_header and numbers and not words.named(names[:2], words.ENDS):
        # Unrelated columns of small numbers share values too.
        are_ids = all(map(words.is_id, names[:2])) and not words.series(names[:2])
        if (are_ids and wanted != "graph") or len(names) > 4 or any(map(words.is_known, names[:2])):
            return False
    if evidence.are_alike(table, *names[:2]):
        return True
    # Two kinds of thing are a graph only where one is asked for. Too few rows may share nothing by chance.
    both_repeat = all(map(evidence.repeats, heads)) and len(table) > 5
    is_matching = not table.has_header and len(numbers) != 1 and not both_repeat
    is_bipartite = wanted == "graph" and (
        both_repeat or not table.has_header or (len(table) < 6 and len(numbers) != 1)
    )
    return (len(names) == 2 or evidence.could_be_times(table.head(names[2]))) and (
        is_bipartite or is_matching
    )


def _lines(table: Table, names: list[str], wanted: Wanted) -> Description:
    """Lines are groups, perhaps after a date or a row number, unless their columns differ as a table's do."""
    heads = [table.head(name) for name in names[:8]]
    numeric = [evidence.could_be_times(cells) for cells in heads]
    is_apart = not any(numeric[1:3]) and not evidence.overlap(*heads[:2])
    is_dated = evidence.holds_dates(heads[0]) and not evidence.holds_dates(heads[1])
    if is_dated or (is_apart and (evidence.holds_years(heads[0]) or evidence.holds_timestamps(heads[0]))):
        return Description(shape="groups", members=_groups(table, names[1:]).members, time=(names[0],))
    if is_apart and evidence.counts_up(heads[0]):
        return _groups(table, names[1:])

    filled = np.array([len(cells) for cells in heads]) / min(len(table), HEAD_ROWS)
    is_nearly_even = 3 <= (filled > 0.95).sum() <= 5 and (abs(filled - 0.5) > 0.45).all() and filled.min() < 1
    if is_nearly_even or (wanted == "graph" and len(names) == 3 and numeric[2]):
        raise _unclear_rows(table, "groups", "edges")
    rest = {"members": _groups(table, names[1:]).members}
    if len(heads[0]) > 9 and evidence.counts_up(heads[0]):
        cause = "the first cells count up: they could number the rows, have neighbours, or be members"
        raise table.refusal(cause, "say which with", rest, {"format": "adjlist"}, {"format": "groups"})
    kinds = {own for own, part in zip(numeric, filled, strict=True) if part > 0.5}
    is_prose = (
        max(share(cells, r"^.{120}|[{}<>=]|^[(\[]|[,:;]$| \pL+ .*\p{Ll}{3}[.?!]$") for cells in heads) > 0.2
    )
    if is_prose or (len(kinds) > 1 and len(table) > 4):
        raise _unknown(table, (), *[rest] * numeric[0], {"format": "groups"})
    return _groups(table, names)


def _groups(table: Table, names: list[str]) -> Description:
    """Padded lines keep their columns, in some of which pandas may have saved 12 as 12.0."""
    is_rest = names == table.names[-len(names) :]
    if is_rest and table.lines is not None and not share(table.lines[:HEAD_ROWS].flatten(), "^$"):
        return Description(shape="groups", members=(f"{names[0]}-",))
    return Description(shape="groups", members=tuple(names))


def _contacts(names: list[str], time: Names) -> Description:
    time, names = (time, names) if time else ((names[0],), names[1:])
    return Description(shape="contacts", members=tuple(names[:2]), time=time)


def _edges(table: Table, names: list[str]) -> Description:
    """Two nodes, then perhaps a weight, and perhaps a time. Under a header, no other could be the weight."""
    time = [name for name in names[2:4] if evidence.holds_timestamps(table.head(name))][:1]
    weight = [name for name in names[2:3] if name not in time and len(table.head(name))]
    if table.has_header:
        numeric = [
            name
            for name in names[2:]
            if name not in time and evidence.as_numbers(table.head(name)) is not None
        ]
        weight = weight if weight == numeric and not words.named(names, words.WEIGHT) else []
    return Description(
        shape="wide", members=tuple(names[:2]), time=tuple(time), weight=next(iter(weight), None)
    )


def _unknown(table: Table, time: Names, *more: Choice) -> Refusal:
    return table.refusal(
        "no column is known to hold the nodes", "name them with", *readings(table, time, *more)
    )


def _unclear_rows(table: Table, *formats: str) -> Refusal:
    first = " ".join(str(table.first(name)[0]) for name in table.names[:5]).strip()
    kinds = {"edges": "an edge (i j weight)", "contacts": "a contact (t i j)", "groups": "a group"}
    cause = f"a row such as {first!r} could be {' or '.join(kinds[format] for format in formats)}"
    timed = [{"members": table.names[:2], "time": table.names[2]}] * ("contacts" in formats)
    return table.refusal(
        cause, "say which, or name the columns, with", *({"format": own} for own in formats), *timed
    )

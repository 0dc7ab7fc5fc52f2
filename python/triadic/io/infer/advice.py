"""Proposes readings of a table from its values. They are only ever offered, never applied."""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..._advice import Choice
from ..table import Table, is_list, is_text, mask, share
from . import vocabulary as words
from .evidence import as_numbers, holds_dates, holds_years, overlap, repeats
from .separators import holds_lists

MAX_CHOICES = 4
#: Pairs of columns are tried only among the first so many.
_MAX_COLUMNS = 12


def readings(table: Table, time: tuple[str, ...], *others: Choice) -> list[Choice]:
    """Return options that would give events of several members, the likeliest first, and `others`."""
    heads = {name: table.head(name) for name in table.names[:200] if name not in time}
    heads = {
        name: cells
        for name, cells in heads.items()
        if len(cells) and not (holds_dates(cells) or holds_years(cells))
    }
    lists = [name for name, cells in heads.items() if is_list(cells) or holds_lists(cells)]
    ids = [name for name, cells in heads.items() if name not in lists and _could_be_ids(name, cells)]
    ids = ids[:_MAX_COLUMNS]
    pairs = [pair for pair in combinations(ids, 2) if overlap(heads[pair[0]], heads[pair[1]]) > 0.2]
    keyed = sorted(
        (
            pair
            for pair in permutations(ids, 2)
            if repeats(heads[pair[0]]) and make_groups(table, pair[:1], pair[1])
        ),
        key=lambda pair: (
            words.tier(pair[1], words.NODE, qualified=True) is None,
            -_adjacency(heads[pair[0]]),
            not repeats(heads[pair[1]]),
            -len(heads[pair[1]].unique()),
        ),
    )
    ends = [{"members": list(pair)} for pair in pairs[:1]]
    are_numbers = bool(pairs) and as_numbers(heads[pairs[0][0]]) is not None
    choices: list[Choice] = [
        *({"members": name} for name in sorted(lists, key=lambda name: -len(heads[name]))),
        *ends * (not are_numbers),
        *({**_event(table, key, node, time), "node": node} for key, node in keyed),
    ]
    choices = [*choices[:MAX_CHOICES], *ends * are_numbers]
    return [*(choices or [{"event": ..., "node": ...}, {"members": ...}]), *others]


def _could_be_ids(name: str, cells: Any) -> bool:
    if pa.types.is_nested(cells.type) or words.tier(name, words.MEASURE) is not None:
        return False
    numbers = as_numbers(cells)
    is_whole = numbers is None or bool((numbers % 1 == 0).all())
    return is_whole and len(cells.unique()) > 1 and not (is_text(cells) and share(cells, "^.{200}") > 0.1)


def make_groups(table: Table, key: Sequence[str], *others: str) -> bool:
    """Whether some of the first rows agree in the key, and differ in the other columns."""
    rows = pa.table({name: table.first(name) for name in (*key, *others)})
    if any(pa.types.is_nested(column.type) for column in rows.columns):
        return True
    n_keys, n_all = (
        len(rows.group_by(list(own)).aggregate([])) for own in (dict.fromkeys(key), rows.column_names)
    )
    return n_all > n_keys


def _adjacency(cells: Any) -> float:
    """Return how far equal values stand together, as the rows of an event do. Few values do by chance."""
    n_runs = 1 + int(mask(pc.not_equal(cells[1:], cells[:-1])).sum())
    n_values = len(cells.unique())
    return round(n_values / n_runs, 1) + n_values / len(cells) / 100


def _event(table: Table, key: str, node: str, time: tuple[str, ...]) -> Choice:
    """A key that recurs at other times, as a customer does, needs the time in it, or one time chosen."""
    if not time or not make_groups(table, [key], *time):
        return {"event": key}
    if make_groups(table, [key, *time], node):
        return {"event": [key, *time]}
    return {"event": key, "several_times": "last"}

"""Tells a title from a group, in a file of groups that has no header and no empty row below its title."""

from itertools import chain

from ..._advice import Refusal

Cells = list[str]

MAX_TITLES = 3
#: Fewer rows than this do not show how a group is written; and with twice as many, how large it is.
MIN_GROUPS = 5


def count_titles(rows: list[Cells]) -> int:
    """Count the first rows that share no member with the groups below, and do not look like them."""
    for count in range(min(MAX_TITLES, len(rows) - MIN_GROUPS), 0, -1):
        titles, groups = rows[:count], rows[count:]
        is_apart = {*chain.from_iterable(titles)}.isdisjoint(chain.from_iterable(groups))
        if is_apart and all(_stands_out(cells, groups) for cells in titles):
            return count
    return 0


def count_sure_titles(rows: list[Cells]) -> int:
    """Count the titles, but refuse a row that stands out too little to be dropped unasked."""
    count = count_titles(rows)
    for cells in rows[:count]:
        if not _is_surely_a_title(cells, rows[count:]):
            raise Refusal(
                f"the row {', '.join(cells)[:80]!r} could be a title or a group; say which with",
                {"format": "groups", "header": True},
                {"header": False},
            )
    return count


def _is_surely_a_title(cells: Cells, groups: list[Cells]) -> bool:
    if cells[-1].endswith(":") or len({*map(len, groups)}) == 1:
        return True
    initial, initials = cells[0][:1], {label[:1] for label in chain.from_iterable(groups)}
    is_heading = len(cells) == 1 and " " in cells[0] and initial.isupper()
    return (initial.isalpha() and not any(map(str.isalpha, initials))) or (
        is_heading and not any(map(str.isupper, initials))
    )


def _stands_out(cells: Cells, groups: list[Cells]) -> bool:
    sizes = {*map(len, groups)}
    if sizes == {len(cells)}:
        return False  # Above full columns, it is data or a header.
    is_only_loner = len(cells) == 1 and 1 not in sizes and len(groups) >= 2 * MIN_GROUPS
    return is_only_loner or not {*map(_style, cells)} <= {*map(_style, chain.from_iterable(groups))}


def _style(label: str) -> tuple[object, ...]:
    """Return what a label's words start with, their number up to three, and whether a colon ends it."""
    words = label.split()
    initials = frozenset((word[0].isupper(), word[0].islower(), word[0].isdigit()) for word in words)
    return initials, min(len(words), 3), label.endswith(":")

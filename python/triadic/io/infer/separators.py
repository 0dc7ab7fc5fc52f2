"""Finds what separates the members within a column's cells."""

import numpy as np
import pyarrow.compute as pc

from ..description import Description
from ..lists import INITIALS, RUN_TOGETHER, split
from ..table import Column, Table, is_blank, is_text, mask, matches, share
from . import vocabulary as words

_ADDRESS = "<[^<>]+@[^<>]+>"
#: A column whose every cell matches one of these patterns has that separator.
_CERTAIN = {
    "list": r"""(?s)^(frozenset\(|array\(|c)?[\[{(]\s*(u?['"].*|\{.*|\[.*|[-\d,\s]*)[\]})]\)?$""",
    "brackets": r"^[\[{][^\[\]{}]*[\]}]$",
    "angle brackets": r"^(<[^<>@]*>)+$",
    "spaces": r"^[\d ]+$|^[^\s,;|<]+@[^\s,;|]+( +[^\s,;|]+@[^\s,;|]+)*$|^#[^\s,;|]+( +#[^\s,;|]+)*$",
}


def pieces_of(cells: Column, sep: str) -> tuple[Column, np.ndarray]:
    """Return the members that a separator would give, and each one's position in its cell."""
    lists = split(cells, sep)
    sizes = lists.value_lengths().to_numpy()
    pieces = pc.utf8_trim_whitespace(lists.flatten())
    filled = ~is_blank(pieces)
    return pieces.filter(filled), (np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes))[
        filled
    ]


def _trade_places(pieces: Column, first: np.ndarray) -> float:
    """Return the share of first pieces that also occur later. Members do; parts of a label do not."""
    return float(mask(pc.is_in(pieces.filter(first), pieces.filter(~first))).mean()) if first.any() else 0.0


def holds_lists(cells: Column) -> bool:
    """Whether the cells are lists, judging by their values alone."""
    if share(cells, _CERTAIN["list"]) == 1 or (
        share(cells, "^#.* #") > 0.2 and share(cells, _CERTAIN["spaces"]) == 1
    ):
        return True
    splits = (pieces_of(cells, mark) for mark in ";|," if share(cells, f"[{mark}]") > 0.2)
    return any(
        _trade_places(pieces, at == 0) > 0.1 and share(pieces, "^.{100}") < 0.1 for pieces, at in splits
    )


def find_separators(table: Table, found: Description) -> tuple[tuple[str, str], ...]:
    """Return the members' columns that list several in a cell, each with its separator."""
    given, names = found.options.member_sep, [name for name in found.members if is_text(table.head(name))]
    if given is not None:
        return tuple((name, given) for name in names if given != "none")
    if found.shape != "wide":
        return ()
    if len(found.members) > 1:
        names = [
            name for name in names if _may_list(table.head(name), name, found.options.members is not None)
        ]
    # If senders are "Doe, Jane", then so are recipients.
    senders = words.named(found.members, words.SENDER)
    commas_in_names = any(share(table.head(name), "^[^<]*,[^<]*$") for name in senders)
    return tuple((name, sep) for name in names if (sep := _separator(table, name, commas_in_names)))


def _may_list(cells: Column, name: str, is_given: bool) -> bool:
    """Of several columns, most hold one node each."""
    is_named = words.named([name], words.RECIPIENT + words.LIST) or words.words_of(name)[:1] in (
        ["to"],
        ["cc"],
    )
    has_marks = is_given and (share(cells, "[;|]") > 0 or holds_lists(cells))
    return bool(is_named or has_marks or share(cells, _ADDRESS) or share(cells, _CERTAIN["list"]) == 1)


def _separator(table: Table, name: str, commas_in_names: bool) -> str | None:
    """Return None if no cell lists several members."""
    cells = table[name]
    cells = cells.filter(~is_blank(cells))
    for sep, pattern in _CERTAIN.items():
        if share(cells[:100], pattern) == 1 and share(cells, pattern) == 1:
            return sep if sep != "spaces" or share(cells, " ") else None
    if share(cells, _ADDRESS):
        return "addresses"
    shares = {"lines": share(cells, r"(^|[^\w#]|[^&\w#]\w+|^\w+);|\n"), "|": share(cells, r"\|")}
    sep = max(shares, key=shares.__getitem__)
    if shares[sep]:
        # One stray semicolon among lists with commas does not separate them.
        if sep == "lines" and share(cells, "^[^;,]*,[^;,]*,[^;]*$") > 2 * shares[sep] and not commas_in_names:
            raise _unclear(table, cells, ";", "commas and semicolons", ";")
        return ";" if sep == "lines" and not share(cells, "\n") else sep
    return None if commas_in_names else _among_commas(table, name, cells)


def _among_commas(table: Table, name: str, cells: Column) -> str | None:
    """A comma may separate members, or a surname from the given name."""
    of_authors, joined = words.tier(name, words.AUTHORS) is not None, r"\p{Lu}\S* (and|&) \p{Lu}"
    if of_authors and share(cells, RUN_TOGETHER) > max(0.3, share(cells, ",")):
        raise _unclear(table, cells, RUN_TOGETHER, "capitals")
    if share(cells, joined) > (0 if of_authors else 0.2):
        if share(pieces_of(cells, "and")[0], r"^([^,]*|[^,\s]+,[^,]*)$") > 0.8 and of_authors:
            return "and"
        if not of_authors:
            raise _unclear(table, cells, joined, "commas and and", ",", "and")
    pieces, position = pieces_of(cells, "commas and and" if of_authors else ",")
    surnames, initials = position % 2 == 0, rf"^({INITIALS})( [JS]r\.?)?( (and|&) .*)?$"
    after, before = (share(pieces.filter(own), initials) for own in (~surnames, surnames))
    if after > 0.5 and before < 0.2 and share(pieces.filter(surnames), r"\p{Lu}") > 0.5:
        return "initials"
    if share(pieces, r"^(\p{Lu}\.[ -]?)+$") > 0.1:
        raise _unclear(table, cells, r"\.", "initials", ",")
    if of_authors and share(cells, joined):
        return "commas and and"
    if not position.any():
        return None
    if (
        share(cells, r"^[^,]+, [^,]+(,[^,]+, [^,]+)*$") > 0.9
        and share(pieces.filter(surnames), r"^\p{Lu}[\p{L}'-]*\p{Ll}$") > 0.7
        and _trade_places(pieces, surnames) < 0.1
    ):
        raise _unclear(table, cells, ",", "surname first", ",")
    return ","


def _unclear(table: Table, cells: Column, pattern: str, *separators: str) -> Exception:
    example = cells.filter(matches(cells, pattern))[0].as_py()
    return table.refusal(
        f"it is not clear what separates the members in {example[:80]!r}",
        "say what with",
        *({"member_sep": sep} for sep in separators),
    )

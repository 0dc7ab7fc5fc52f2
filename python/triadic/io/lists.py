"""The ways in which one cell lists several members."""

import ast
import re
from collections.abc import Callable
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from .table import TEXT, Column

#: Initials, alone: "J.", "J.-K.", "JK".
INITIALS = r"(\p{Lu}\p{Ll}?\.[ -]?)+\p{Lu}?|\p{Lu}{1,3}"
#: Where one name runs into the next, as in "Ann ValeBo Orr".
RUN_TOGETHER = r"\p{Ll}{3}\p{Lu}[\p{L}.-]* "
#: What follows a comma, but belongs to the name before it.
_SUFFIX = r", *([JS]r\b\.?|Inc\.|Ltd\.) *(,|;|$)", r" \1\2"


def _split(column: Column, pattern: str, *rewrites: tuple[str, str]) -> Column:
    for old, new in rewrites:
        column = pc.replace_substring_regex(column, old, new)
    return pc.split_pattern(column, pattern) if len(pattern) == 1 else pc.split_pattern_regex(column, pattern)


def _literal(cell: str | None) -> list[Any] | None:
    """Return the items of a list as JSON, Python or R spells it."""
    if not cell:
        return None
    try:
        items = msgspec.json.decode(cell)
    except msgspec.DecodeError:
        try:
            items = ast.literal_eval(
                re.sub(r"^(?:frozenset|c|array)?\((.*)\)$", r"\1", cell, flags=re.S) or "[]"
            )
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            raise ValueError(f"the cell {cell[:80]!r} is not a whole list") from None
    return list(items) if isinstance(items, list | tuple | set) else [items]


def _quoted_lists(column: Column) -> Column:
    """Only records and escaped characters need a real parser, which takes each distinct cell in turn."""
    if not pc.any(
        pc.match_substring_regex(column, r"\\|^\[\s*[\[{]|['\"],\s*[^'\"\s\])]|^\W[^'\"]+['\"]")
    ).as_py():
        opening, closing = r"""^(frozenset\(|array\(|c)?[\[{(]\s*['"]?""", r"""['"]?,?\s*[\]})]\)?$"""
        quoted = pc.any(pc.match_substring_regex(column, "['\"]")).as_py()
        return _split(
            column, r"""['"],?\s+['"]|['"],['"]""" if quoted else r"[,\s]+", (f"{opening}|{closing}", "")
        )
    cells = column.dictionary_encode()
    return pa.array([_literal(cell) for cell in cells.dictionary.to_pylist()]).take(cells.indices)


#: The separators that have a name. Any other is taken literally.
NAMED: dict[str, Callable[[Column], Column]] = {
    ",": lambda column: _split(column, ",", _SUFFIX),
    "list": _quoted_lists,
    "brackets": lambda column: _split(column, ",", (r"^[\[{]|[\]}]$", "")),
    "angle brackets": lambda column: _split(column, "><", ("^<|>$", "")),
    "spaces": lambda column: _split(column, r"\s+"),
    "lines": lambda column: _split(column, r"[;\n]"),
    "commas and semicolons": lambda column: _split(column, "[,;]", _SUFFIX),
    "commas and and": lambda column: _split(column, r",?\s+(and|&)\s+|,", _SUFFIX),
    "addresses": lambda column: _split(
        column, "[,;\n]", (r'(^|[,;])\s*("[^"]*"\s*|[^<>;"@]*|[^<>,;"]*)<([^<>]+@[^<>]+)>', r"\1\3")
    ),
    "initials": lambda column: _split(
        column, ";", _SUFFIX, (rf"(,\s*({INITIALS})( [JS]r\.?)?)\s*(,\s*(&|and\b)?|&|and\b)", r"\1;")
    ),
    "surname first": lambda column: _split(column, ";", ("([^,;]*,[^,;]*),", r"\1;")),
    "capitals": lambda column: _split(
        column, "[;,]", (r"(\p{Ll})(\p{Lu})", r"\1;\2"), (r"(^|[ ;-])(Ma?c|D[eiu]|L[aeo]|Van|Fitz);", r"\1\2")
    ),
}


def split(column: Column, sep: str) -> Column:
    """Return each cell's list of members, which may still have spaces around them."""
    if sep in NAMED:
        return NAMED[sep](column.cast(TEXT))
    if not sep:
        raise ValueError("member_sep must not be empty")
    if sep.strip().isalpha() and len(sep.strip()) > 1:
        return _split(column, rf"\s+{sep.strip()}\s+")
    return pc.split_pattern(column, sep.replace("\\t", "\t").replace("\\n", "\n"))

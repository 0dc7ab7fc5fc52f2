"""Takes the nodes out of a table's cells."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._advice import Refusal
from .columns import Column, Table, is_blank, is_list, is_text, matches, plain
from .ids import concat
from .options import Reading
from .roles import Roles
from .vocabulary import SENDER, stem

_PLACEHOLDER = r"(?i)^\[(no [^\]]* available|anonymous)\]$"


def find_members(table: Table, roles: Roles, reading: Reading) -> tuple[list[NDArray[np.int32]], Column]:
    """Return how many nodes each row has in each column, and all those nodes, column by column."""
    senders = [table[name] for name in roles.members if stem(name) in SENDER and is_text(table[name])]
    commas_in_names = any(matches(column, ",").any() for column in senders)
    counts, ids = [], []
    for name in roles.members:
        column = table[name]
        if name in roles.lists and is_text(column):
            column = _split(column, name, commas_in_names, reading)
        rows = None
        if is_list(column):
            rows = np.repeat(np.arange(len(column)), column.value_lengths().fill_null(0).to_numpy())
            column = plain(column.flatten())
        keep = ~is_blank(column)
        if name in roles.lists and is_text(column):
            keep &= ~matches(column, _PLACEHOLDER)
        counts.append(
            (keep if rows is None else np.bincount(rows[keep], minlength=len(table))).astype(np.int32)
        )
        ids.append(column if keep.all() else column.filter(keep))
    return counts, concat(ids)


def _split(column: Column, name: str, commas_in_names: bool, reading: Reading) -> Column:
    filled = column.filter(~is_blank(column))
    sep = reading.options.member_sep
    if sep is not None:
        pattern = r"\s*" + "".join(f"\\x{{{ord(character):x}}}" for character in sep) + r"\s*"
    elif matches(filled, r"^(\[(['\"\d].*)?\]|\{['\"\d].*\}|\(['\"\d].*\))$").all():
        column = pc.replace_substring_regex(column, r"""^.\s*['"]?|['"]?,?\s*.$""", "")
        pattern = r"""['"],\s*['"]""" if matches(filled, "['\"]").any() else r",\s*|\s+"
    elif matches(filled, "^<.*>$").all() and matches(filled, "><").any():
        column, pattern = pc.utf8_slice_codeunits(column, 1, -1), "><"
    elif matches(filled, r"[;\n]").any():
        pattern = r"\s*[;\n]\s*"
    elif matches(filled, r"\|").any():
        pattern = r"\s*\|\s*"
    elif commas_in_names:
        return column
    elif matches(filled, r"^[\d\s]+$|^[^\s,]+@[^\s,]+(\s+[^\s,]+@[^\s,]+)*$").all():
        pattern = r"\s+"
    else:
        initials = matches(filled, r",\s*(\p{Lu}\.[\s-]?)+(,|$)|,\s*\p{Lu}{1,3}(,|$)") & matches(
            filled, r"^\p{Lu}\p{Ll}"
        )
        unclear = initials | matches(filled, r"\p{Lu}\S* and \p{Lu}")
        if unclear.any():
            raise Refusal(
                f"it is not clear what separates the members in {filled.filter(unclear)[0].as_py()[:80]!r}; "
                "name a column of ids, or the separator, with",
                {"members": ...},
                {"member_sep": ...},
            )
        pattern = r"\s*,\s*"
    return pc.split_pattern_regex(column, pattern)

"""Cells that identify nodes or events. Each is numbered once, and all else is done to the distinct ones."""

import unicodedata
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ... import _core
from ..._advice import Refusal
from ..._checks import plural
from ...data.labels import Nodes, as_labels, sort_order
from ..options import Reading
from ..table import TEXT, Column, is_blank, is_text, mask, matches, plain, text_offsets

#: Each cell's number, or -1 for a cell that holds no id.
Numbers = NDArray[np.int32]
Numbered = tuple[Numbers, Column]

#: A spreadsheet would run such a text as a formula, so CSV files put an apostrophe before it.
FORMULA = r"'*(\s*[=+\-@]|[\t\r])"
SIGNED_NUMBER = r"'*[-+]\d+\.?\d*"
#: What a spreadsheet shows for a formula that failed.
CELL_ERRORS = ("#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#DIV/0!", "#SPILL!", "#CALC!")
#: Programs and people fill empty cells with these, but each could also be an id.
PLACEHOLDERS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "\\N", "-")
#: pandas saves 12 as 12.0 beside a blank, and R saves 100000 as 1e+05.
_INTEGER = r"^(0|-?[1-9]\d{0,17})(\.0+)?$|^\d(\.\d+)?[eE]\+?(0?\d|1[0-4])$"


def number_with_core(column: Column) -> Numbered:
    codes, firsts = _core.number_texts(
        text_offsets(column), np.frombuffer(column.buffers()[2] or b"", np.uint8)
    )
    return codes.view(np.int32), column if len(firsts) == len(column) else column.take(firsts)


def number_with_arrow(column: Column) -> Numbered:
    encoded = column.dictionary_encode(null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary


def number(column: Column) -> Numbered:
    """Number the distinct cells in the order in which they first occur, and return them too."""
    column = plain(column)
    if pa.types.is_nested(column.type):
        raise ValueError(f"ids must be text or numbers, not {column.type}")
    return (
        number_with_core(column) if is_text(column) and not column.null_count else number_with_arrow(column)
    )


def _has_bytes(labels: Column, low: str, high: str) -> bool:
    """Whether any byte is in a range. This is far quicker than a look at each label."""
    data = np.frombuffer(labels.buffers()[2] or b"", np.uint8)
    return bool((data - np.uint8(ord(low)) <= ord(high) - ord(low)).any())


def unmarked(labels: Column) -> Column:
    """Drop the apostrophe that keeps a spreadsheet from running a text as a formula."""
    if not _has_bytes(labels, "'", "'"):
        return labels
    marked = matches(labels, f"^'{FORMULA}") & ~matches(labels, f"^{SIGNED_NUMBER}$")
    return pc.if_else(marked, pc.utf8_slice_codeunits(labels, 1), labels)


def tidied(labels: Column) -> Column:
    """Undo what systems do to a label unseen: odd spaces, and accents split from their letters."""
    if _has_bytes(labels, "\x80", "\xff"):
        labels = pc.replace_substring_regex(labels, r"[\x{a0}\x{2007}\x{202f}]", " ")
        labels = pc.replace_substring_regex(labels, r"^[\x{feff}\x{200b} ]+|[\x{feff}\x{200b} ]+$", "")
        # Older releases of Arrow do not compose a letter with its accent.
        labels = pa.array(map(partial(unicodedata.normalize, "NFC"), labels.fill_null("").to_pylist()), TEXT)
    return labels


def look_alikes(labels: Column, reading: Reading, loosely: bool = True) -> Numbers | None:
    """Number the labels so that those which differ only in how they are written agree, if any do."""
    is_ascii = not _has_bytes(labels, "\x80", "\xff")
    mixes_cases = _has_bytes(labels, "A", "Z") and _has_bytes(labels, "a", "z")
    loosely = loosely and (_has_bytes(labels, " ", " ") or _has_bytes(labels, ".", "."))
    if reading.options.ignore_case is False or (is_ascii and not mixes_cases and not loosely):
        return None
    folded = pc.ascii_lower(labels) if is_ascii else pc.utf8_lower(pc.utf8_normalize(labels, "NFKC"))
    if loosely:
        folded = pc.replace_substring_regex(folded, r"( ) +|(\pL\pL\pM*)\.$", r"\1\2")
    kinds, distinct = number(folded)
    if len(distinct) == len(labels):
        return None
    shared = np.flatnonzero(np.bincount(kinds)[kinds] > 1)
    if not reading.options.ignore_case and not matches(labels.take(shared), r"^\S+@\S+\.\S+$").all():
        first, second = labels.filter(kinds == kinds[shared[0]])[:2].to_pylist()
        raise Refusal(
            f"{first!r} and {second!r} differ only in how they are written; "
            "say whether they are the same with",
            {"ignore_case": True},
            {"ignore_case": False},
        )
    merged = plural(len(labels) - len(distinct), "id")
    reading.notes.append(f"merged {merged} with another that differs only in how it is written")
    return kinds


def to_keys(column: Column, typed: bool, reading: Reading, no_keys: Sequence[str] = ()) -> Numbers:
    """Number the events that a column names. Blanks, and the texts in `no_keys`, get -1."""
    codes, labels = number(column)
    merged = None
    if is_text(labels) and (not typed or reading.options.ignore_case):
        if (tidy := tidied(labels)) is not labels:
            merged, labels = number(tidy)
            codes = merged[codes]
        merged = look_alikes(labels, reading, loosely=False)
    blank = is_blank(labels)
    if no_keys and is_text(labels):
        blank |= mask(pc.is_in(labels, pa.array(no_keys, TEXT)))
    if blank.any():
        merged = np.where(blank, -1, np.arange(len(labels), dtype=np.int32) if merged is None else merged)
    return codes if merged is None else merged[codes]


def _as_integers(labels: Column) -> Column | None:
    """Return a column's distinct labels as integers, if all spell one and no two the same one."""
    if not is_text(labels):
        is_whole = pa.types.is_floating(labels.type) and are_whole(labels.to_numpy(zero_copy_only=False))
        return labels.cast(pa.int64(), safe=False) if is_whole else None
    if not (matches(labels[:9], _INTEGER).all() and matches(labels, _INTEGER).all()):
        return None
    exponents = matches(labels, "[eE]")
    values = pc.if_else(exponents, labels, "0").cast(pa.float64()).to_numpy()
    if (values % 1).any() or (exponents.any() and not matches(labels, r"\+|\.").any()):
        return None
    digits = pc.replace_substring_regex(pc.if_else(exponents, "0", labels), r"\.0+$", "").cast(pa.int64())
    integers = pa.array(digits.to_numpy() + values.astype(np.int64))
    return integers if len(integers.unique()) == len(labels.unique()) else None


def are_whole(values: NDArray[np.floating]) -> bool:
    return bool((np.abs(values, dtype=np.float64) < 2**63).all() and (values % 1 == 0).all())


def _joined(columns: list[Column], typed: bool) -> Column:
    """Join several columns' labels, as integers if all can be. A blank cell makes pandas store floats."""
    columns = [column for column in columns if len(column)] or [pa.array([], TEXT)]
    integers = [None if typed and is_text(column) else _as_integers(column) for column in columns]
    if typed or all(column is not None for column in integers):
        columns = [column if own is None else own for column, own in zip(columns, integers, strict=True)]
    if len({column.type for column in columns}) > 1:
        are_integers = all(pa.types.is_integer(column.type) for column in columns)
        columns = [column.cast(pa.int64() if are_integers else TEXT) for column in columns]
    return pa.concat_arrays(columns)


def to_nodes(columns: Sequence[Numbered], typed: bool, reading: Reading) -> tuple[list[Numbers], Nodes]:
    """Return, for each numbered column, its cells' indices into the sorted labels. Blanks get -1."""
    filled = [~is_blank(labels) for _, labels in columns]
    own = [labels.filter(keep) for (_, labels), keep in zip(columns, filled, strict=True)]
    node, labels = number(_joined(own, typed))

    def by_cell(node: Numbers) -> list[Numbers]:
        found = []
        for (codes, _), keep, part in zip(
            columns, filled, np.split(node, np.cumsum([*map(len, own)])), strict=False
        ):
            of_label = np.full(len(keep), -1, np.int32)
            of_label[keep] = part
            found.append(of_label[codes])
        return found

    may_fold = is_text(labels) and (not typed or reading.options.ignore_case)
    if may_fold and (kinds := look_alikes(labels, reading)) is not None:
        # Merged ids take their most frequent spelling as the label.
        counts = np.bincount(np.concatenate(by_cell(node)) + 1, minlength=len(labels) + 1)[1:]
        order = np.lexsort((pc.rank(labels, sort_keys="descending").to_numpy(), -counts, kinds))
        node, labels = kinds[node], labels.take(order[np.unique(kinds[order], return_index=True)[1]])
    values = as_labels(labels.to_numpy(zero_copy_only=False))
    order = pc.sort_indices(labels).to_numpy() if is_text(labels) else sort_order(values)
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order))
    return by_cell(position[node]), Nodes(values[order])


def in_their_order(column: Column, typed: bool, reading: Reading) -> Nodes:
    """Return a column of distinct labels, such as a matrix's header, as nodes in that order."""
    codes, labels = number(column)
    (codes,), nodes = to_nodes([(codes, labels if typed else tidied(labels))], typed, reading)
    if (codes < 0).any() or len(nodes) < len(codes):
        name = column[int(np.argmax((codes < 0) | (np.bincount(codes + 1)[codes + 1] > 1)))].as_py()
        raise ValueError(f"the name {name!r} is blank or repeated, but each node needs its own")
    return Nodes(nodes.labels[codes])

"""Cells that identify nodes or events."""

import unicodedata
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .. import _core
from .._advice import Refusal
from .._checks import plural
from ..data.labels import Nodes, as_labels, sort_codes
from .columns import TEXT, Column, is_text, mask, matches, plain, text_offsets
from .options import Reading

Numbered = tuple[NDArray[np.int32], Column]


#: With more distinct ids than this, Arrow's one hash table outgrows the cache, and the core's many
#: small ones are as fast or faster. With fewer, Arrow is faster (benches/peers/numbering.py).
MANY_IDS = 300_000
SAMPLE_ROWS = 4000


def number_with_core(column: Column) -> Numbered:
    codes, firsts = _core.number_texts(
        text_offsets(column), np.frombuffer(column.buffers()[2] or b"", np.uint8)
    )
    return codes.view(np.int32), column if len(firsts) == len(column) else column.take(firsts)


def number_with_arrow(column: Column) -> Numbered:
    encoded = column.dictionary_encode(null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary


def has_many_ids(column: Column) -> bool:
    """A sample of s rows from d equally common ids repeats about s² / 2d of them."""
    if len(column) <= MANY_IDS:
        return False
    sample = column.take(np.random.default_rng(0).choice(len(column), SAMPLE_ROWS, replace=False))
    return SAMPLE_ROWS - len(sample.unique()) < SAMPLE_ROWS**2 / (2 * MANY_IDS)


def _number(column: Column) -> Numbered:
    if pa.types.is_nested(column.type):
        raise ValueError(f"ids must be text or numbers, not {column.type}")
    use_core = is_text(column) and not column.null_count and has_many_ids(column)
    return number_with_core(column) if use_core else number_with_arrow(column)


def _renumber(codes: NDArray[np.int32], labels: Column) -> Numbered:
    merged, labels = _number(labels)
    return merged[codes], labels


def to_codes(column: Column, typed: bool, reading: Reading) -> Numbered:
    """Number the distinct ids in the order in which they first occur, and return them too."""
    codes, labels = _number(column)
    ignore_case = reading.options.ignore_case
    if not is_text(labels) or (typed and not ignore_case):
        return codes, labels
    is_ascii = mask(pc.string_is_ascii(labels)).all()
    if not is_ascii:
        # Unicode can spell é as one character or as two; NFC normalisation makes it one.
        # Python does it here because older releases of Arrow do not compose the two.
        composed = map(partial(unicodedata.normalize, "NFC"), labels.to_pylist())
        codes, labels = _renumber(codes, pa.array(composed, TEXT))
    if ignore_case is False:
        return codes, labels
    folded = pc.ascii_lower(labels) if is_ascii else pc.utf8_lower(pc.utf8_normalize(labels, "NFKC"))
    if folded.equals(labels) or len((alike := _number(folded))[1]) == len(labels):
        return codes, labels
    kinds = alike[0]
    shared = np.flatnonzero(np.bincount(kinds)[kinds] > 1)
    if not ignore_case and not matches(labels.take(shared), r"^\S+@\S+\.\S+$").all():
        first, second = labels.filter(kinds == kinds[shared[0]])[:2].to_pylist()
        raise Refusal(
            f"{first!r} and {second!r} differ only in how their letters are written; "
            "say whether they are the same with",
            {"ignore_case": True},
            {"ignore_case": False},
        )
    reading.notes.append(
        f"merged {plural(len(labels) - len(alike[1]), 'id')} with another that differs only in case"
    )
    # Merged ids take their most frequent spelling as the label.
    order = np.lexsort((pc.rank(labels).to_numpy(), -np.bincount(codes), kinds))
    return kinds[codes], labels.take(order[np.unique(kinds[order], return_index=True)[1]])


def _are_whole(values: NDArray[np.floating]) -> bool:
    return bool((np.abs(values, dtype=np.float64) < 2**63).all() and (values % 1 == 0).all())


def concat(columns: list[Column]) -> Column:
    """Join columns of ids. Whole floats become integers: a blank cell makes pandas store floats."""
    for position, column in enumerate(columns):
        if pa.types.is_floating(column.type) and _are_whole(column.to_numpy(zero_copy_only=False)):
            columns[position] = column.cast(pa.int64(), safe=False)
    columns = [plain(column) for column in columns if len(column)] or [pa.array([], TEXT)]
    if len({column.type for column in columns}) > 1:
        integers = all(pa.types.is_integer(column.type) for column in columns)
        columns = [column.cast(pa.int64() if integers else TEXT) for column in columns]
    return pa.concat_arrays(columns) if len(columns) > 1 else columns[0]


def to_nodes(ids: Column, typed: bool, reading: Reading) -> tuple[NDArray[np.uint32], Nodes]:
    """Return each id's index into the sorted labels."""
    codes, labels = to_codes(ids, typed, reading)
    # pandas saves 12 as 12.0 beside a blank, and R saves 100000 as 1e+05.
    if (
        not typed
        and is_text(labels)
        and matches(labels, r"^(0|-?[1-9]\d{0,17})(\.0+)?$|^\d(\.\d+)?[eE]\+?(0?\d|1[0-4])$").all()
    ):
        exponents = matches(labels, "[eE]")
        values = pc.if_else(exponents, labels, "0").cast(pa.float64()).to_numpy()
        if (values % 1 == 0).all() and (not exponents.any() or matches(labels, r"\+|\.").any()):
            digits = pc.replace_substring_regex(pc.if_else(exponents, "0", labels), r"\.0+$", "").cast(
                pa.int64()
            )
            codes, labels = _renumber(codes, pa.array(digits.to_numpy() + values.astype(np.int64)))
    sorted_codes, sorted_labels = sort_codes(codes, as_labels(labels.to_numpy(zero_copy_only=False)))
    return sorted_codes, Nodes(sorted_labels)

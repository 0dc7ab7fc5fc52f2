"""Takes the nodes out of a table's cells."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...data.labels import Codes, Nodes
from ..description import Description
from ..lists import split
from ..options import Reading, listed_values
from ..table import TEXT, Column, Table, is_blank, is_list, is_text, mask, matches, plain
from .ids import CELL_ERRORS, PLACEHOLDERS, Numbered, number, tidied, to_nodes, unmarked

_NO_AUTHOR = r"(?i)^(\[(no [^\]]* available|anonymous)\]|et\.? al\.?|others|\.\.+|…)$"
#: The fields that identify a record, such as an author, in order of preference.
_IDENTITIES = (
    "author",
    "name",
    "display_name",
    "family",
    "literal",
    "address",
    "email",
    "login",
    "text",
    "id",
)


@dataclass(frozen=True)
class Rows:
    """A table's rows with their nodes."""

    table: Table
    nodes: Nodes
    #: The nodes of all rows, one row after the other.
    codes: Codes
    #: The number of nodes in each row, and in its first column.
    sizes: NDArray[np.int32]
    leads: NDArray[np.int32]

    def filter(self, keep: NDArray[np.bool_], drop_nodes: bool = True) -> Self:
        """Return some rows, and by default only their nodes."""
        if keep.all():
            return self
        codes, nodes = self.codes[np.repeat(keep, self.sizes)], self.nodes
        if drop_nodes and len(codes) < len(self.codes):
            codes, nodes = nodes.reduced_to(codes)
        return type(self)(self.table.filter(keep), nodes, codes, self.sizes[keep], self.leads[keep])


def find_members(table: Table, description: Description, reading: Reading) -> Rows:
    """Return the nodes that the members' columns hold."""
    separators, n_rows = dict(description.separators), len(table)
    rows_of_cells, numbered = [], []
    for name in description.members:
        column, rows = table.chunks(name), None
        if name in separators:
            column = _without_full_stops(split(plain(column), separators[name]))
        if is_list(column):
            column = plain(column)
            rows = np.repeat(np.arange(n_rows), column.value_lengths().fill_null(0).to_numpy())
            column = _identities(plain(column.flatten()), name)
        rows_of_cells.append(rows)
        numbered.append(_number(column, rows is not None, table, description, reading))
    if len(numbered) > 2 or description.shape == "groups":
        numbered = _without_padding(numbered, rows_of_cells, table, description, reading)
    codes, nodes = to_nodes(numbered, table.typed or bool(description.label_type), reading)

    if len(codes) == 1 and rows_of_cells[0] is None and len(codes[0]) and codes[0].min() >= 0:
        ones = np.broadcast_to(np.int32(1), n_rows)
        return Rows(table, nodes, codes[0].view(np.uint32), ones, ones)
    counts = [
        (own >= 0).astype(np.int32)
        if rows is None
        else np.bincount(rows[own >= 0], minlength=n_rows).astype(np.int32)
        for own, rows in zip(codes, rows_of_cells, strict=True)
    ]
    codes = [own if own.min(initial=0) >= 0 else own[own >= 0] for own in codes]
    sizes = sum(counts[1:], counts[0])
    return Rows(table, nodes, _row_by_row(codes, counts, sizes).view(np.uint32), sizes, counts[0])


def _row_by_row(
    codes: list[NDArray[np.int32]], counts: list[NDArray[np.int32]], sizes: Any
) -> NDArray[np.int32]:
    """Interleave the columns' nodes, so that each row's stand together."""
    if len(codes) == 1:
        return codes[0]
    joined, next_place = np.empty(sizes.sum(), np.int32), np.cumsum(sizes) - sizes
    for own, count in zip(codes, counts, strict=True):
        joined[np.repeat(next_place - (np.cumsum(count) - count), count) + np.arange(len(own))] = own
        next_place += count
    return joined


def _without_full_stops(lists: Column) -> Column:
    """Some programs end each list with a full stop, which the members before the last do not have."""
    if not is_list(lists) or not is_text(items := plain(lists.flatten())):
        return lists
    sizes = lists.value_lengths().fill_null(0).to_numpy()
    is_last = np.zeros(len(items), bool)
    is_last[np.cumsum(sizes)[sizes > 0] - 1] = True
    stops, filled = mask(pc.ends_with(items, ".")), ~is_blank(items)
    last, others = stops[is_last & filled], stops[~is_last & filled]
    if not (len(last) and len(others) and last.mean() > 0.9 and others.mean() < 0.5):
        return lists
    items = pc.if_else(is_last & stops, pc.utf8_slice_codeunits(items, 0, -1), items)
    return pa.LargeListArray.from_arrays(np.concatenate([[0], np.cumsum(sizes)]), items)


def _identities(items: Column, name: str) -> Column:
    """Return what identifies each item of a list, if the items are records."""
    if not pa.types.is_struct(items.type):
        return items
    fields = {field.name: plain(own) for field, own in zip(items.type, items.flatten(), strict=True)}
    for key in (key for key in _IDENTITIES if key in fields and fields[key].null_count < len(items)):
        if key == "family" and "given" in fields:
            return _full_names(fields)
        return _identities(fields[key], name)
    raise ValueError(f"the records in {name!r} have no name or id, only {', '.join(fields)}")


def _full_names(fields: dict[str, Column]) -> Column:
    parts = (fields[part].fill_null("") for part in ("family", "given", "literal", "name") if part in fields)
    return pc.utf8_trim(pc.binary_join_element_wise(*parts, pa.scalar(", ", TEXT)), ", ")


def _number(
    column: Column, in_lists: bool, table: Table, description: Description, reading: Reading
) -> Numbered:
    """Number a column's cells, and blank the labels that stand for no node."""
    codes, labels = number(column)
    if description.label_type:
        kind = pa.int64() if description.label_type == "integer" else TEXT
        labels = unmarked(labels) if table.marks_formulas else labels
        return codes, pc.if_else(is_blank(labels), None, labels).cast(kind)
    if is_text(labels) and in_lists:
        labels = pc.utf8_trim_whitespace(labels)
    if is_text(labels) and not table.typed:
        labels = tidied(unmarked(labels) if table.marks_formulas else labels)
    absent = np.zeros(len(labels), bool)
    if missing := listed_values(description.options.missing):
        absent |= mask(pc.is_in(labels.cast(TEXT), pa.array(missing, TEXT)))
    if is_text(labels) and not table.typed:
        absent |= mask(pc.is_in(labels, pa.array(CELL_ERRORS, TEXT)))
    if is_text(labels) and in_lists and description.separators:
        absent |= matches(labels, _NO_AUTHOR)
    return _without(codes, labels, absent & ~is_blank(labels), reading)


def _without(
    codes: NDArray[np.int32], labels: Column, absent: NDArray[np.bool_], reading: Reading
) -> Numbered:
    if not absent.any():
        return codes, labels
    reading.skipped(absent[codes].sum(), "placeholder", f"such as {labels.filter(absent)[0].as_py()!r}")
    return codes, pc.if_else(absent, None, labels)


def _without_padding(
    numbered: list[Numbered],
    rows_of_cells: list[Any],
    table: Table,
    description: Description,
    reading: Reading,
) -> list[Numbered]:
    """NA can be a node. But no node is twice in one row, or only ever in the columns that can be blank."""
    if description.options.missing is not None or not all(is_text(labels) for _, labels in numbered):
        return numbered
    for text in PLACEHOLDERS:
        found = [mask(pc.equal(labels, text)) for _, labels in numbered]
        if not any(own.any() for own in found):
            continue
        rows = [
            np.flatnonzero(own[codes]) if rows is None else rows[own[codes]]
            for own, (codes, _), rows in zip(found, numbered, rows_of_cells, strict=True)
        ]
        if np.bincount(np.concatenate(rows)).max() > 1:
            count = sum(map(len, rows))
            reading.skipped(count, "placeholder", f"such as {text!r}")
            numbered = [
                (codes, pc.if_else(own, None, labels))
                for own, (codes, labels) in zip(found, numbered, strict=True)
            ]
        elif table.has_header and not len(rows[0]) + len(rows[1]):
            raise table.refusal(
                f"{text!r} could be a node or an empty cell",
                "say which is empty with",
                {"missing": text},
                {"missing": ""},
            )
    return numbered

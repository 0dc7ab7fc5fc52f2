"""Adjacency and incidence matrices, as arrays and as tables."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from ..._advice import Refusal
from ...data import Events, Graph
from ...data.graph import check_node_count
from ...data.internal import events_from_codes
from ...data.labels import Nodes
from ...data.times import Times
from ..description import Description, Summary
from ..infer.evidence import NO, YES, holds_dates, holds_years
from ..options import Reading, listed_values
from ..table import TEXT, Column, Table, bare_name, is_text, matches, to_numbers
from .ids import in_their_order, number, to_nodes
from .members import Rows
from .times import to_times

#: Surveys code a missing answer so.
_MISSING_CODES = {9, 10, 11, 99}


def from_matrix(matrix: Any, reading: Reading) -> Events | Graph:
    """A square matrix is a graph unless events are wanted; any other is nodes × events."""
    if matrix.ndim != 2:
        raise ValueError(f"a matrix must have two dimensions, not {matrix.ndim}")
    check_node_count(max(matrix.shape))
    format = reading.options.format
    if format in {"onehot", "incidence"}:
        return from_incidence(matrix.T if format == "onehot" else matrix)
    if (
        format == "matrix"
        or reading.wanted == "graph"
        or (matrix.shape[0] == matrix.shape[1] and not reading.wanted)
    ):
        return from_adjacency(matrix, reading)
    reading.notes.append(Summary("an incidence matrix: rows are nodes and columns are events"))
    return from_incidence(matrix)


def from_adjacency(matrix: Any, reading: Reading, nodes: Any = None) -> Graph:
    options = reading.options
    return Graph.from_adjacency(matrix != 0 if options.weight is False else matrix, nodes, options.directed)


def from_incidence(matrix: Any, nodes: Nodes | None = None, times: Times | None = None) -> Events:
    incidence = sparse.csc_array(matrix, dtype=np.float64, copy=True)
    incidence.check_format()
    if not (incidence.data >= 0).all():
        raise ValueError("an incidence matrix must hold no negative or missing values")
    incidence.eliminate_zeros()
    nodes = Nodes(np.arange(matrix.shape[0])) if nodes is None else nodes
    return events_from_codes(incidence.indices.astype(np.uint32), nodes, np.diff(incidence.indptr), times)


def _cells(table: Table, description: Description, reading: Reading) -> sparse.csc_array:
    """Return a grid's cells as numbers. A tick is 1, and a blank or a missing answer is 0."""
    missing = [
        float(own) for own in listed_values(description.options.missing) if re.fullmatch(r"-?[\d.]+", own)
    ]
    used = {*description.members, *description.event, *description.time, table.names[0]}
    if unused := [name for name in table.names if name not in used]:
        reading.skipped(len(unused), "column", f"without ticks, such as {unused[0]!r}")
    rows, values = [], []
    for name in description.members:
        numbers = _numbers(table, name, listed_values(description.options.missing))
        rows.append(np.flatnonzero(np.nan_to_num(numbers, posinf=1) * ~np.isin(numbers, missing)))
        values.append(numbers[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    shape = len(table), len(description.members)
    return sparse.csc_array(
        (np.concatenate([[], *values]), np.concatenate([np.zeros(0, int), *rows]), starts), shape
    )


def _numbers(table: Table, name: str, missing: list[str]) -> NDArray[Any]:
    column = table[name]
    if (numbers := to_numbers(column)) is None and is_text(column):
        column = pc.if_else(pc.is_in(column, pa.array(missing, TEXT)), "0", column)
        for pattern, digit in ((YES, "1"), (NO, "0")):
            column = pc.replace_substring_regex(column, f"(?i)^({pattern})$", digit)
        numbers = to_numbers(column)
    if numbers is None:
        row = int((~matches(column, r"^[-+.,\deE]*$")).argmax()) if is_text(column) else 0
        raise table.refusal(
            f"in {table.place(row)} the column {name!r} holds {column[row].as_py()!r}, not a "
            "number or a tick",
            "if that stands for nothing, give",
            {"missing": column[row].as_py()},
        )
    return numbers


def _column_names(table: Table, description: Description) -> Column:
    return pa.array([bare_name(name) for name in description.members], TEXT)


def from_square_table(table: Table, description: Description, reading: Reading) -> Graph:
    if len(description.members) != len(table):
        raise ValueError(
            f"it is not square: it has {len(table):,} rows and {len(description.members):,} columns"
        )
    matrix, nodes = _cells(table, description, reading), None
    if description.row_names is not None:
        names = table[description.row_names]
        nodes = in_their_order(names, table.typed, reading).labels
        # The columns may be in another order than the rows, or in capitals.
        spellings = names.cast(TEXT), _column_names(table, description)
        for order in (pc.index_in(*spellings), pc.index_in(*map(pc.utf8_lower, spellings))):
            if not order.null_count:
                matrix = matrix[:, order.to_numpy()]
                break
    elif table.has_header:
        nodes = in_their_order(_column_names(table, description), table.typed, reading).labels
    codes = set(np.unique(matrix.data)) - {1}
    if description.options.missing is None and codes and codes <= _MISSING_CODES:
        raise Refusal(
            f"beside 0 and 1 it holds {min(codes):g}, a common code for a missing answer; "
            "say whether it is that or a weight with",
            {"missing": sorted(map(int, codes)) if len(codes) > 1 else int(min(codes))},
            {"missing": 0},
        )
    if (
        negatives := np.unique(matrix.data[matrix.data < 0])
    ).size and description.options.weight is not False:
        is_code = len(negatives) == 1 and negatives[0] % 1 == 0
        raise Refusal(
            f"it holds {negatives[0]:g}, but no weight can be negative; go on with",
            *([{"missing": int(negatives[0])}] if is_code else []),
            {"weight": False},
        )
    reading.skipped(np.count_nonzero(matrix.diagonal()), "self-loop")
    return from_adjacency(matrix, reading, nodes)


def from_incidence_table(table: Table, description: Description, reading: Reading) -> Events:
    """Columns that are headed by dates or years have those as their times."""
    header, nodes, times = _column_names(table, description), None, None
    if description.row_names is not None:
        nodes = in_their_order(table[description.row_names], table.typed, reading)
    if (
        table.has_header
        and description.options.time is not False
        and (holds_dates(header) or holds_years(header))
    ):
        times, dated = to_times([header], description.options)
        if not dated.all():
            raise Refusal(
                f"the column {header[int(dated.argmin())]} has no date; use the columns' order with",
                {"time": False},
            )
        reading.notes.append(Summary("times are the names of the columns"))
    return from_incidence(_cells(table, description, reading), nodes, times)


def ticked_members(table: Table, description: Description, reading: Reading) -> Rows:
    """Return the nodes of a one-hot table's rows."""
    ticks = _cells(table, description, reading).tocsr()
    if (ticks.data < 0).any():
        raise Refusal(
            "a cell is negative; if it stands for nothing, give", {"missing": float(ticks.data.min())}
        )
    (codes,), nodes = to_nodes([number(_column_names(table, description))], table.typed, reading)
    if (codes < 0).any():
        raise ValueError(f"the column {description.members[int(codes.argmin())]!r} has no name")
    sizes = np.diff(ticks.indptr).astype(np.int32)
    return Rows(table, nodes, codes[ticks.indices].view(np.uint32), sizes, sizes)

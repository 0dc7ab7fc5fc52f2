"""Adjacency and incidence matrices, as objects and as text."""

import io
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.io
from scipy import sparse

from .._advice import Refusal
from ..data import Events, Graph
from ..data.graph import check_node_count
from ..data.internal import events_from_codes, with_nodes
from ..data.labels import Nodes
from .columns import TEXT, Table, to_numbers
from .ids import to_nodes
from .options import Reading


def from_matrix(matrix: Any, reading: Reading, nodes: Any = None) -> Events | Graph:
    """A square matrix is a graph unless events are wanted; any other is nodes × events."""
    if matrix.ndim != 2:
        raise ValueError(f"a matrix must have two dimensions, not {matrix.ndim}")
    check_node_count(max(matrix.shape))
    if matrix.shape[0] == matrix.shape[1] and reading.wanted != "events":
        return Graph.from_adjacency(
            matrix != 0 if reading.options.weight is False else matrix, nodes, reading.options.directed
        )
    if reading.wanted == "graph":
        raise ValueError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    incidence = sparse.csc_array(matrix, dtype=np.float64, copy=True)
    incidence.check_format()
    if not (incidence.data >= 0).all():
        raise ValueError("an incidence matrix must hold no negative or missing values")
    incidence.eliminate_zeros()
    reading.notes.append("an incidence matrix: rows are nodes and columns are events")
    labels = Nodes(np.arange(matrix.shape[0]))
    return events_from_codes(incidence.indices.astype(np.uint32), labels, np.diff(incidence.indptr), None)


def _with_scipy(parser: Callable[..., Any], content: bytes, **options: Any) -> Any:
    try:
        return parser(io.BytesIO(content), **options)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"it is not valid Matrix Market: {error}") from error


def parse_matrix_market(text: str, reading: Reading) -> Events | Graph:
    content = "\n".join(filter(str.strip, text.splitlines())).encode() + b"\n"
    n_rows, n_columns, n_entries, *_ = _with_scipy(scipy.io.mminfo, content)
    check_node_count(max(n_rows, n_columns))
    if n_entries > len(content):
        raise ValueError(f"it declares {n_entries:,} entries, more than it can hold")
    reading.notes.append("Matrix Market; nodes are numbered from 1")
    matrix = _with_scipy(scipy.io.mmread, content, spmatrix=False)
    if n_rows == n_columns:
        reading.wanted = "graph"
    data = from_matrix(matrix, reading)
    return with_nodes(data, Nodes(data.nodes + 1))


def from_square(table: Table, reading: Reading) -> Graph | None:
    """Return the graph, if the table is a square matrix, with or without names."""
    options, n = reading.options, len(table)
    declared = options.format == "matrix"
    if not declared and (options.format or options.members or options.node):
        return None
    columns, nodes = table.columns, None
    if (
        table.has_header
        and len(columns) == n + 1
        and table.names[1:] == list(map(str, columns[0].to_pylist()))
    ):
        columns, nodes = columns[1:], to_nodes(columns[0], table.typed, reading)
    elif table.has_header and len(columns) == n and (declared or n > 4):
        nodes = to_nodes(pa.array(table.names, TEXT), table.typed, reading)
    elif table.has_header and not declared:
        return None
    numbers = [to_numbers(column) for column in columns] if len(columns) == n else [None]
    if any(column is None for column in numbers):
        if declared:
            raise ValueError(
                f"it is not a square matrix of numbers: it has {n:,} rows and {len(columns):,} columns"
            )
        return None
    matrix = np.nan_to_num(np.array(numbers, dtype=np.float64).T, posinf=np.inf)
    # Three groups of three ids, or three weighted edges, are square too. So a small table without
    # names is a matrix only if it is symmetric or has a zero diagonal.
    if (
        not declared
        and nodes is None
        and n < 6
        and matrix.diagonal().any()
        and not (matrix == matrix.T).all()
    ):
        return None
    if options.missing is not None:
        matrix[np.isin(matrix, options.missing)] = 0
    elif (codes := set(np.unique(matrix)) - {0, 1}) and codes <= {9, 10, 11, 99}:
        raise Refusal(
            f"beside 0 and 1 it holds {min(codes):g}, a common code for a missing answer; "
            "say whether it is that or a weight with",
            {"missing": sorted(map(int, codes)) if len(codes) > 1 else int(min(codes))},
            {"missing": 0},
        )
    reading.notes.append("a square matrix")
    reading.wanted = "graph"
    graph = from_matrix(matrix, reading, None if nodes is None else nodes[1].labels[nodes[0]])
    return graph if isinstance(graph, Graph) else None


def is_matrix_market(text: str) -> bool:
    return re.match(r"\s*%%MatrixMarket", text, re.IGNORECASE) is not None

"""Reads a second table that says something about each node, such as its team."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .._advice import Refusal
from ..data import Events, Graph
from ..data.internal import nodes_of
from ..data.labels import Nodes
from .build.ids import tidied, unmarked
from .options import Options, Reading
from .reader import PathLike, read_table
from .table import TEXT, Table


def read_attributes(path: PathLike, data: Events | Graph) -> pd.DataFrame:
    """Read a table with a row for each node, and return it indexed by the data's nodes, in their order.

    The nodes are in the column that names most of them, whose name the index takes. A node without
    a row has missing values, and rows about other nodes are ignored. A column of numbers holds numbers.
    Values that differ only in letter case get their most frequent spelling.
    """
    return _by_node(path, nodes_of(data))


def read_attribute(path: PathLike, nodes: Nodes, column: str | None = None) -> dict[Hashable, Any]:
    """Return each listed node's value in `column`, which may be left out if there is only one."""
    frame = _by_node(path, nodes)
    chosen = [name for name in frame if column is None or name.casefold() == column.casefold()]
    if len(chosen) != 1:
        raise Refusal(
            "name one of its columns with", *({"across_column": name} for name in frame), filename=str(path)
        )
    return dict(frame[chosen[0]].dropna().items())


def _by_node(path: PathLike, nodes: Nodes) -> pd.DataFrame:
    table = read_table(path, Reading(Options(), None))
    cells = [_texts(table, name) for name in table.names]
    if not cells or not len(table):
        raise Refusal("it has no rows of data", filename=str(path))
    found = [nodes.positions_of_texts(own) for own in cells]
    key = max(range(len(cells)), key=lambda index: len(set(found[index]) - {-1}))
    known = found[key] >= 0
    if not known.any():
        raise Refusal("none of its cells is a node of the data", filename=str(path))
    if len(cells) < 2:
        raise Refusal("it needs a column of nodes and a column of their values", filename=str(path))
    # A header of unfamiliar names is read as the first row.
    names = table.names if table.has_header or known[0] else [own[0] for own in cells]
    columns = {name: _values(own[known]) for name, own in zip(names, cells, strict=True)}
    del columns[names[key]]
    rows = pd.DataFrame(columns).set_axis(found[key][known])
    rows = rows[~rows.reset_index(names=[None]).duplicated().to_numpy()]
    if rows.index.has_duplicates:
        node = nodes.labels[rows.index[rows.index.duplicated()]].tolist()[0]
        raise Refusal(f"the node {node!r} has several rows that differ; keep one", filename=str(path))
    return rows.reindex(np.arange(len(nodes))).set_axis(nodes.index.rename(names[key]))


def _texts(table: Table, name: str) -> "pd.Series[Any]":
    column = table[name]
    column = pa.array(map(str, column.to_pylist())) if pa.types.is_nested(column.type) else column
    column = tidied(column.cast(TEXT).fill_null(""))
    return (unmarked(column) if table.marks_formulas else column).to_pandas().str.strip()


def _values(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    cells = cells.where(cells != "")
    if cells.dropna().str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?").all():
        return pd.to_numeric(cells)
    spellings = cells.value_counts().index.to_series()
    return cells.map(spellings.groupby(spellings.str.casefold()).transform("first"))

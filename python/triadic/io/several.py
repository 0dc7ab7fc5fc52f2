"""Joins what several files hold."""

from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..data import Events, Graph
from ..data.internal import adjacency_of, graph_from_codes, nodes_of, with_notes
from ..data.labels import join_nodes
from .infer.exports import is_exact
from .infer.grids import is_square
from .options import Reading
from .table import TEXT, Table


def join_tables(parts: dict[Path, tuple[Any, Reading]]) -> tuple[Table, Reading] | None:
    """Return the files as one table, if all are tables with the same columns.

    An event may then go on in the next file, and ids and dates are read alike in all.
    """
    tables = [parsed for parsed, _ in parts.values()]
    first, reading = next(iter(parts.values()))
    if not all(isinstance(table, Table) and not table.faults and not is_square(table) for table in tables):
        return None
    if len(set(map(_kind, tables))) > 1 or is_exact(first.names):
        return None
    numbers = [table.numbering() for table in tables]
    before = np.cumsum([0, *(own.max(initial=0) for own in numbers)])
    table = replace(
        first,
        columns=[
            pa.chunked_array([own[name] for own in tables]) for name in first.names if first.lines is None
        ],
        lines=None
        if first.lines is None
        else pa.concat_arrays([own.lines.cast(pa.large_list(TEXT)) for own in tables]),
        numbers=np.concatenate([own + start for own, start in zip(numbers, before, strict=False)]),
        parts=dict(zip(map(str, parts), before.tolist(), strict=False)),
        source=f"{len(tables)} files of {first.source}",
    )
    notes = [type(note)(f"{note} in {path.name}") for path, (_, own) in parts.items() for note in own.notes]
    return table, replace(reading, notes=notes)


def _kind(table: Table) -> tuple[Any, ...]:
    columns = frozenset((name, table.first(name).type) for name in table.names)
    return columns, table.has_header, table.typed, table.marks_formulas


def join_data(parts: list[Events | Graph]) -> Events | Graph:
    """Return the sum of events, or of graphs, whose weights add up."""
    events = [part for part in parts if isinstance(part, Events)]
    graphs = [part for part in parts if isinstance(part, Graph)]
    if events and graphs:
        raise ValueError("some of the files hold events, and others a graph")
    return sum(events[1:], events[0]) if events else reduce(_add_graphs, graphs)


def _add_graphs(first: Graph, second: Graph) -> Graph:
    nodes, *codes = join_nodes(nodes_of(first), nodes_of(second))
    arcs = [adjacency_of(graph).tocoo() for graph in (first, second)]
    ends = np.concatenate([own[np.column_stack(part.coords)] for own, part in zip(codes, arcs, strict=True)])
    weights = np.concatenate([part.data for part in arcs]) if first.weighted or second.weighted else None
    graph = graph_from_codes(ends, nodes, weights, first.directed or second.directed)
    return with_notes(graph, *dict.fromkeys([*first.notes, *second.notes]))

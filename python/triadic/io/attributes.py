"""Reads a second table that says something about each node, such as its team."""

from collections.abc import Hashable

from .._advice import Refusal
from ..data.labels import Nodes
from .columns import TEXT
from .reader import PathLike, read_table


def read_attribute(path: PathLike, nodes: Nodes, column: str | None = None) -> dict[Hashable, str]:
    """Return each listed node's value in `column`, which may be left out if there is only one other.

    The nodes are in the column that names most of them. Rows about other nodes are ignored.
    """
    table = read_table(path)
    cells = [[(cell or "").strip() for cell in own.cast(TEXT).to_pylist()] for own in table.columns]
    found = [list(map(nodes.match, own)) for own in cells]
    key = max(range(len(cells)), key=lambda index: len(set(found[index]) - {None}))
    if not set(found[key]) - {None}:
        raise Refusal("none of its cells is a node of the events", filename=str(path))
    # A header of unfamiliar names is read as the first row.
    names = table.names if table.has_header else [own[0] for own in cells]
    others = [index for index in range(len(cells)) if index != key]
    chosen = [index for index in others if column is None or names[index].casefold() == column.casefold()]
    if not others:
        raise Refusal("it needs a column of nodes and a column of their values", filename=str(path))
    if len(chosen) != 1:
        listed = ", ".join(repr(names[index]) for index in others)
        raise Refusal(
            f"its other columns are {listed}; name one with", {"across_column": ...}, filename=str(path)
        )
    pairs = zip(found[key], cells[chosen[0]], strict=True)
    return {node: value.casefold() for node, value in pairs if node is not None and value}

"""Turns the sets and restrictions that users give into the codes that the core takes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_hashable

from ..counting import Cliques
from ..data.internal import NEVER
from ..data.labels import MEMBER_COLUMNS, Codes, Nodes, as_labels, flatten
from ..data.query import Restriction
from ..data.sets import SetList


def to_sets(sets: Any, nodes: Nodes) -> SetList:
    """Take sets of labels, of any sizes; a table such as that of `top`; or `Cliques`."""
    if isinstance(sets, pd.DataFrame) and "members" in sets:
        sets = sets["members"]
    if isinstance(sets, Cliques | pd.DataFrame):
        return SetList.of_rows(to_rows(sets, nodes))
    members, sizes = flatten(sets, "sets")
    return SetList.of_sizes(sizes, nodes.find(members))


def to_rows(sets: Any, nodes: Nodes) -> Codes:
    """As `to_sets`, for sets of one size: a row for each."""
    if isinstance(sets, Cliques):
        rows = sets.indices.view(np.uint32)
        if sets.nodes is nodes.labels or np.array_equal(sets.nodes, nodes.labels):
            return rows
        used = np.zeros(len(sets.nodes), bool)
        used[rows] = True
        translated = np.zeros(len(used), np.uint32)
        translated[used] = nodes.find(sets.nodes[used])
        return translated[rows]
    if isinstance(sets, pd.DataFrame) and "members" not in sets:
        if not (names := [name for name in MEMBER_COLUMNS if name in sets] or list(sets)):
            raise ValueError("the table of sets has no columns")
        return np.column_stack([nodes.find(as_labels(sets[name])) for name in names])
    listed = to_sets(sets, nodes)
    if ((sizes := listed.sizes) != sizes[:1]).any():
        raise ValueError("all sets must have the same number of nodes")
    return listed.members.reshape(len(sizes), sizes[0] if len(sizes) else 3)


def to_restriction(nodes: Nodes, containing: Any, among: Any, across: Any, size: int | None) -> Restriction:
    """Check the arguments of `top`, for sets of this size."""
    required = None if containing is None else to_members(containing, nodes, "containing")
    if required is not None and size is not None and len(required) > size:
        raise ValueError(f"containing names {len(required)} nodes, but the sets have only {size}")
    return Restriction(
        required,
        None if among is None else nodes.find(as_labels(among, "among")),
        None if across is None else _label_codes(across, nodes),
    )


def to_allowed(among: Any, nodes: Nodes) -> NDArray[np.bool_]:
    """Return whether each node is among these. Some of them may be unknown, but not all."""
    labels = as_labels(among, "among")
    codes = nodes.positions(labels)
    if (codes < 0).all():
        # Then they are probably spelt in another way, and the error shows how.
        nodes.find(labels)
    return np.bincount(codes[codes >= 0], minlength=len(nodes)) > 0


def to_members(value: Any, nodes: Nodes, name: str) -> Codes:
    """Take one node or several."""
    is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    # A tuple may be one node's label.
    is_one = is_one or (isinstance(value, tuple | frozenset) and is_hashable(value) and value in nodes.index)
    return np.unique(nodes.find(as_labels([value] if is_one else value, name)))


def _label_codes(across: Any, nodes: Nodes) -> Codes:
    """Number the nodes' attributes. A node without one spans nothing."""
    if not isinstance(across, Mapping | pd.Series):
        raise TypeError(f"across must map nodes to an attribute, not be a {type(across).__name__}")
    attributes = dict(across.items())
    codes, values = pd.factorize(
        as_labels([attributes.get(node) for node in nodes.labels.tolist()], "across")
    )
    if len(values) < 2:
        examples = ", ".join(map(repr, nodes.labels[:3].tolist()))
        raise ValueError(
            f"across must give the nodes at least two different values; the nodes are {examples}, ..."
        )
    return np.where(codes < 0, NEVER, codes).astype(np.uint32)

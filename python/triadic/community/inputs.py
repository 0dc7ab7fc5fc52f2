"""Reads what is to be clustered as `as_graph` would, but forms no pairs of large events."""

from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..data import Events, Graph
from ..io import as_data, as_graph

#: A row of three cells may be a group, an edge with a weight, or a contact with a time. Contacts
#: form larger groups too, but few, and none of dozens.
MAX_EDGE_CELLS = 3
MAX_CONTACT_MEAN, MAX_CONTACT_SIZE = 2.5, 25


def events_or_graph(
    read_either: Callable[[], Events | Graph], read_graph: Callable[[], Graph]
) -> Events | Graph:
    """Return the source's events if they are groups beyond doubt, and else its graph.

    A graph that was made of small events still knows them.
    """
    with suppress(ValueError):
        data = read_either()
        if isinstance(data, Graph) or _are_groups(data.sizes):
            return data
    return read_graph()


def _are_groups(sizes: NDArray[np.int64]) -> bool:
    largest = sizes.max(initial=0)
    return bool(largest > MAX_CONTACT_SIZE or (largest > MAX_EDGE_CELLS and sizes.mean() > MAX_CONTACT_MEAN))


def as_clusterable(data: Any) -> Events | Graph:
    if isinstance(data, Events | Graph):
        return data
    if isinstance(data, Iterator):
        data = list(data)
    if _may_be_edges_or_matrix(data):
        return as_graph(data)
    return events_or_graph(lambda: as_data(data), lambda: as_graph(data))


def _may_be_edges_or_matrix(data: Any) -> bool:
    if sparse.issparse(data) or (isinstance(data, np.ndarray) and data.ndim == 2):
        return data.shape[-1] in {2, data.shape[0]}
    if not isinstance(data, list | tuple) or not all(isinstance(row, Sized) for row in data[:1]):
        return False
    with suppress(TypeError):
        return set(map(len, data)) in ({2}, {len(data)})
    return True

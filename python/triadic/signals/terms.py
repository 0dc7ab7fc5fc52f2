"""The candidate terms of the model, and which nodes may use each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, combinations, combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..counting import MAX_SIZE, cliques
from ..data import Graph
from ..data.internal import project
from ..data.labels import Nodes, flatten
from ..data.query import Query
from ..io import as_graph
from .scaling import Matrix

Combine = Callable[..., NDArray[Any]]
COMBINERS: dict[str, Combine] = {"product": np.prod, "min": np.min, "max": np.max}

#: The most values in the terms × samples design (2 GB), and in the nodes × terms table.
MAX_CELLS = 500_000_000
MAX_TERMS = 1_000_000


@dataclass(frozen=True)
class Term:
    """The signals of `nodes`, taken `lag` rows earlier and combined by g. A node may occur repeatedly."""

    nodes: tuple[int, ...]
    lag: int


@dataclass(frozen=True)
class Candidates:
    terms: list[Term]
    #: Nodes × terms.
    allowed: NDArray[np.bool_]
    #: The terms in which no node is repeated.
    distinct: NDArray[np.bool_]


def _check_count(count: int, n_nodes: int, n_samples: int) -> None:
    if count > MAX_TERMS or count * max(n_nodes, n_samples) > MAX_CELLS:
        raise ValueError(
            f"there would be {count:,} candidate terms for {n_nodes:,} nodes and {n_samples:,} samples, "
            f"past the limit of {MAX_TERMS:,} terms or {MAX_CELLS:,} values; "
            "lower the order, or give a graph or sets as candidates"
        )


def find_candidates(
    candidates: Any, nodes: Nodes, order: int, lags: list[int], n_samples: int, *, powers: bool
) -> Candidates:
    """A node may use a term if the two together form a candidate set. At lag 0 it is never in it.

    With `powers`, a term may hold a node more than once.
    """
    n, sets, sizes = len(nodes), None, range(1, order + 1)
    if candidates is None:
        count = sum(math.comb(n + (size - 1) * powers, size) for size in sizes)
        _check_count(len(lags) * count, n, n_samples)
        choose = combinations_with_replacement if powers else combinations
        members = [term for size in sizes for term in choose(range(n), size)]
    else:
        sets = _given_sets(candidates, nodes, order + 1, n_samples) | {(i,) for i in range(n)}
        spare = {own: (order - len(own)) * powers for own in sets if len(own) <= order}
        count = sum(math.comb(len(own) + extra, extra) for own, extra in spare.items())
        _check_count(len(lags) * count, n, n_samples)
        members = [
            tuple(sorted(own + repeated))
            for own, extra in spare.items()
            for size in range(extra + 1)
            for repeated in combinations_with_replacement(own, size)
        ]
        members.sort(key=lambda own: (len(own), own))

    contains = np.zeros((n, len(members)), bool)
    contains[
        list(chain.from_iterable(members)), np.repeat(np.arange(len(members)), list(map(len, members)))
    ] = True
    others = ~contains
    if sets is not None:
        others[:] = False
        columns: dict[tuple[int, ...], list[int]] = {}
        for index, term in enumerate(members):
            columns.setdefault(tuple(dict.fromkeys(term)), []).append(index)
        for own in (own for own in sets if len(own) > 1):
            for position, i in enumerate(own):
                others[i, columns[own[:position] + own[position + 1 :]]] = True
    allowed = np.hstack([others | contains if lag else others for lag in lags])
    distinct = np.tile(contains.sum(axis=0) == list(map(len, members)), len(lags))
    return Candidates([Term(term, lag) for lag in lags for term in members], allowed, distinct)


def _given_sets(candidates: Any, nodes: Nodes, max_size: int, n_samples: int) -> set[tuple[int, ...]]:
    """Return the sets with all their subsets of two or more, which the hierarchy needs."""
    if isinstance(candidates, list | tuple | set):
        labels, sizes = flatten(candidates, "candidates")
        given = [sorted(set(own.tolist())) for own in np.split(nodes.find(labels), np.cumsum(sizes))]
        _check_count(sum(math.comb(len(own), min(max_size - 1, len(own) // 2)) for own in given), 1, 1)
        return {
            subset for own in given for size in range(2, max_size + 1) for subset in combinations(own, size)
        }
    graph = as_graph(candidates)
    is_matrix = (
        hasattr(candidates, "shape") and not hasattr(candidates, "columns") and len(graph) == len(nodes)
    )
    position = np.arange(len(nodes)) if is_matrix else nodes.find(graph.nodes)
    return _cliques_of(graph.to_undirected(), position, max_size, n_samples)


def _cliques_of(graph: Graph, position: NDArray[Any], max_size: int, n_samples: int) -> set[tuple[int, ...]]:
    projection = project(graph)
    rows = [projection.ends()]
    for size in range(3, min(max_size, MAX_SIZE) + 1):
        _check_count(len(rows[-1]), len(graph), n_samples)
        _check_count(projection.count_sets(Query(size, "all"), 2**62, None) // 10, 1, 1)
        rows.append(cliques(graph, size).indices.view(np.uint32))
    sets = {tuple(own) for part in rows for own in np.sort(position[part], axis=1).tolist()}
    # The enumeration ends at six nodes. A larger clique is two smaller ones whose last nodes are joined.
    for size in range(MAX_SIZE + 1, max_size + 1):
        endings: dict[tuple[int, ...], list[int]] = {}
        for own in sorted(own for own in sets if len(own) == size - 1):
            endings.setdefault(own[:-1], []).append(own[-1])
        _check_count(sum(map(len, endings.values())), len(graph), n_samples)
        sets |= {
            start + pair for start, ends in endings.items() for pair in combinations(ends, 2) if pair in sets
        }
    return sets


def evaluate(
    terms: list[Term],
    signals: NDArray[np.float64],
    rows: NDArray[np.intp],
    g: Combine,
    dtype: Any,
    bounds: tuple[Matrix, Matrix] | None = None,
) -> NDArray[Any]:
    """Return terms × rows, for signals that are nodes × time. Higher orders see them within `bounds`."""
    values = np.empty((len(terms), len(rows)), dtype)
    by_kind: dict[tuple[int, int], list[int]] = {}
    for index, term in enumerate(terms):
        by_kind.setdefault((len(term.nodes), term.lag), []).append(index)
    block = max(1, 2**18 // max(1, len(rows)))
    for (size, lag), indices in by_kind.items():
        members = np.array([terms[index].nodes for index in indices])
        needed = np.unique(members)
        lagged = signals[needed].take(rows - lag, axis=1)
        if bounds is not None and size > 1:
            lagged = lagged.clip(bounds[0][needed], bounds[1][needed])
        for start in range(0, len(indices), block):
            part = indices[start : start + block]
            stacked = lagged[needed.searchsorted(members[start : start + block]).T]
            combined = stacked[0] if size == 1 else np.asarray(g(stacked, axis=0))
            if combined.shape != stacked.shape[1:]:
                raise ValueError("g(values, axis=0) must reduce that axis, as numpy.prod does")
            values[part] = combined
    return values

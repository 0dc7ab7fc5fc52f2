"""The candidate terms of the model, and which nodes may use each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..counting import Query, cliques
from ..data import Graph
from ..data.internal import project
from ..data.labels import Nodes, flatten
from ..io import as_graph

Combine = Callable[..., NDArray[Any]]
COMBINERS: dict[str, Combine] = {"product": np.prod, "min": np.min, "max": np.max}

#: The most values in the terms × samples design (2 GB), and in the nodes × terms table.
MAX_CELLS = 500_000_000
MAX_TERMS = 1_000_000


@dataclass(frozen=True)
class Term:
    """The signals of `nodes`, taken `lag` rows earlier and combined by g."""

    nodes: tuple[int, ...]
    lag: int


@dataclass(frozen=True)
class Candidates:
    terms: list[Term]
    #: Nodes × terms.
    allowed: NDArray[np.bool_]


def _check_count(count: int, n_nodes: int, n_samples: int) -> None:
    if count > MAX_TERMS or count * max(n_nodes, n_samples) > MAX_CELLS:
        raise ValueError(
            f"there would be {count:,} candidate terms for {n_nodes:,} nodes and {n_samples:,} "
            "samples, past the limit "
            f"of {MAX_TERMS:,} terms or {MAX_CELLS:,} values; lower the order, or give a graph "
            "or sets as candidates"
        )


def find_candidates(candidates: Any, nodes: Nodes, order: int, lags: list[int], n_samples: int) -> Candidates:
    """A node may use a term if the two together form a candidate set. At lag 0 it is never in it."""
    n, sets = len(nodes), None
    if candidates is None:
        _check_count(len(lags) * sum(math.comb(n, size) for size in range(1, order + 1)), n, n_samples)
        members = [term for size in range(1, order + 1) for term in combinations(range(n), size)]
    else:
        sets = _given_sets(candidates, nodes, order + 1, n_samples) | {(i,) for i in range(n)}
        members = sorted((own for own in sets if len(own) <= order), key=lambda own: (len(own), own))
        _check_count(len(lags) * len(members), n, n_samples)

    contains = np.zeros((n, len(members)), bool)
    contains[
        list(chain.from_iterable(members)), np.repeat(np.arange(len(members)), list(map(len, members)))
    ] = True
    others = ~contains
    if sets is not None:
        others[:] = False
        column = {term: index for index, term in enumerate(members)}
        for own in (own for own in sets if len(own) > 1):
            for position, i in enumerate(own):
                others[i, column[own[:position] + own[position + 1 :]]] = True
    allowed = np.hstack([others | contains if lag else others for lag in lags])
    return Candidates([Term(term, lag) for lag in lags for term in members], allowed)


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
    for size in range(3, min(max_size, 4) + 1):
        _check_count(len(rows[-1]), len(graph), n_samples)
        _check_count(projection.count_sets(Query(size, "all"), 2**62, None) // 10, 1, 1)
        rows.append(cliques(graph, size)._rows)
    sets = {tuple(own) for part in rows for own in np.sort(position[part], axis=1).tolist()}
    # The enumeration ends at four nodes. A larger clique is two smaller ones whose last nodes are joined.
    for size in range(5, max_size + 1):
        endings: dict[tuple[int, ...], list[int]] = {}
        for own in sorted(own for own in sets if len(own) == size - 1):
            endings.setdefault(own[:-1], []).append(own[-1])
        _check_count(sum(map(len, endings.values())), len(graph), n_samples)
        sets |= {
            start + pair for start, ends in endings.items() for pair in combinations(ends, 2) if pair in sets
        }
    return sets


def evaluate(
    terms: list[Term], signals: NDArray[np.float64], rows: NDArray[np.intp], g: Combine, dtype: Any
) -> NDArray[Any]:
    """Return terms × rows, for signals that are nodes × time."""
    values = np.empty((len(terms), len(rows)), dtype)
    by_kind: dict[tuple[int, int], list[int]] = {}
    for index, term in enumerate(terms):
        by_kind.setdefault((len(term.nodes), term.lag), []).append(index)
    block = max(1, 2**18 // max(1, len(rows)))
    for (size, lag), indices in by_kind.items():
        lagged = np.ascontiguousarray(signals[:, rows - lag])
        for start in range(0, len(indices), block):
            part = indices[start : start + block]
            stacked = lagged[np.array([terms[index].nodes for index in part]).T]
            combined = stacked[0] if size == 1 else np.asarray(g(stacked, axis=0))
            if combined.shape != stacked.shape[1:]:
                raise ValueError("g(values, axis=0) must reduce that axis, as numpy.prod does")
            values[part] = combined
    return values

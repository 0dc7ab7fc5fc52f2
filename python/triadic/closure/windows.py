"""Labelled examples from inside the past: the candidates at a cut, and which of them closed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..counting import Query
from ..data.labels import Codes


@dataclass(frozen=True)
class Examples:
    """A sample of the candidates, closures first, weighted to stand for all of them."""

    rows: Codes
    closed: NDArray[np.bool_]
    weights: NDArray[np.float64]
    #: For each sampled closure, how many candidates its event closed.
    siblings: NDArray[np.int64]
    n_candidates: int
    n_closures: int
    n_closing_events: int


def _keys(rows: Codes) -> NDArray[np.void]:
    return np.ascontiguousarray(rows).view(f"V{4 * rows.shape[1]}").ravel()


def sample_candidates(
    past: _core.Projection, query: Query, limit: int, n_jobs: int | None
) -> tuple[Codes, int]:
    """Return up to `limit` candidates, drawn uniformly, and the number of all."""
    rows, _, count = _core.lottery(past).top(query, limit, n_jobs)
    return rows, count


def draw_examples(
    past: _core.Projection,
    n_past: int,
    whole: _core.Projection,
    query: Query,
    limits: tuple[int, int],
    n_jobs: int | None,
) -> Examples:
    """`whole` continues the `n_past` events of `past`. `limits` bounds closures and other candidates."""
    closures, groups, _ = whole.closures(n_past, query, n_jobs)
    _, event, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    others, n_candidates = sample_candidates(past, query, limits[1], n_jobs)
    others = others[~np.isin(_keys(others), _keys(closures))]
    drawn = np.argsort(_core.lottery(past).score(closures, n_jobs)[:, 0], kind="stable")[: limits[0]]
    closed = np.arange(len(drawn) + len(others)) < len(drawn)
    stand_for = len(closures) / max(len(drawn), 1), (n_candidates - len(closures)) / max(len(others), 1)
    rows = np.concatenate([closures[drawn], others])
    return Examples(
        rows,
        closed,
        np.where(closed, *stand_for),
        sizes[event[drawn]],
        n_candidates,
        len(closures),
        len(sizes),
    )

"""Counts and samples the triples of sharded events, piece by piece."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..data.query import Query, Top, best_of
from .colours import Block, Colouring, Palette, project_piece
from .shards import Keys
from .tasks import Task, task


class ShardedProjection:
    """Stands in for the core's projection of the first events. Its methods ignore `n_jobs`."""

    def __init__(self, colouring: Callable[[], Colouring], count: int) -> None:
        self.colouring, self._n_events = colouring, count

    @property
    def _keys(self) -> Task:
        return self.colouring().shards.sampling_keys(self._n_events)

    def count(self) -> tuple[int, int]:
        """Return the numbers of all triangles, and of the closed ones."""
        colouring = self.colouring()
        shards, pieces = colouring.shards, colouring.pieces()
        stamp = shards.cut(self._n_events).stamp
        counts = shards.cluster.get(
            task(_count, blocks, palette=palette, stamp=stamp) for palette, blocks in pieces
        )
        # A piece also counts the triangles of fewer colours, which inclusion and exclusion takes out.
        spare = [
            (colouring.n_colours - len(palette.colours), 3 - len(palette.colours)) for palette, _ in pieces
        ]
        factors = [sum((-1) ** added * math.comb(n, added) for added in range(most + 1)) for n, most in spare]
        total, closed = np.array(factors, object) @ np.array(counts, object)
        return total, closed

    def count_sets(self, query: Query, limit: int, n_jobs: int | None) -> int:
        return self.sample(query, 0, n_jobs)[2]

    def sample(self, query: Query, limit: int, n_jobs: int | None) -> Top:
        return self.best(query, limit, _sample, lambda _: [self._keys])

    def closures(self, n_past: int, query: Query, limit: int, n_jobs: int | None) -> Top:
        """Each row ends in the stamp of the event that closed it."""
        since = self.colouring().shards.cut(n_past).stamp
        return self.best(query, limit, partial(_closures, since=since), lambda _: [self._keys])

    def best(
        self, query: Query, k: int, find: Callable[..., Top], inputs: Callable[[Palette], list[Task]]
    ) -> Top:
        """Merge what `find(blocks, *inputs(palette), palette=, stamp=, query=, k=)` gives for each piece."""
        colouring = self.colouring()
        cluster, stamp = colouring.shards.cluster, colouring.shards.cut(self._n_events).stamp
        shared = cluster.share(query)
        tops = [
            task(_in_ids, shared, blocks, *inputs(palette), find=find, palette=palette, stamp=stamp, k=k)
            for palette, blocks in colouring.pieces(query.restriction.containing)
        ]
        return cluster.fold(tops, partial(best_of, k=k))


def _count(blocks: list[Block], palette: Palette, stamp: int) -> tuple[int, int]:
    return project_piece(blocks, palette, stamp)[0].count((0, 1), 1)


def _in_ids(query: Query, *inputs: Any, find: Callable[..., Top], palette: Palette, **values: Any) -> Top:
    rows, scores, n_sets = find(*inputs, palette=palette, query=palette.narrow(query), **values)
    rows[:, :-1] = palette.ids[rows[:, :-1]]
    return rows, scores, n_sets


def _sample(blocks: list[Block], keys: Keys, palette: Palette, stamp: int, query: Query, k: int) -> Top:
    return project_piece(blocks, palette, stamp)[0].sample(query, k, 1, keys[palette.ids])


def _closures(
    blocks: list[Block], keys: Keys, palette: Palette, stamp: int, query: Query, k: int, since: int
) -> Top:
    projection, stamps = project_piece(blocks, palette, stamp)
    rows, scores, n_sets = projection.closures(
        int(stamps.searchsorted(since)), query, k, 1, keys[palette.ids]
    )
    return np.column_stack([rows[:, :-1], stamps[rows[:, -1]]]), scores, n_sets

"""The history of sharded events. The nodes' part is here, and the shards are asked for the rest."""

from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..data.internal import Sets
from ..data.labels import Codes
from .shards import Cut, Decay, Shards
from .tasks import Task, reduced

Rows = NDArray[np.float32]


class NodeRows(NamedTuple):
    """The core's `Nodes`, by id."""

    rows: Rows
    totals: NDArray[np.float64]
    max_degree: int
    decay: Decay

    def of(self, ids: Codes) -> Self:
        return self._replace(rows=self.rows[ids])


class ShardedHistory:
    def __init__(self, shards: Shards, cut: Cut) -> None:
        self.shards, self.cut, self.cluster = shards, cut, shards.cluster
        rows, degrees, totals = zip(*self.cluster.get(shards.ask(cut, "nodes")), strict=True)
        by_id = np.empty((shards.n_nodes, rows[0].shape[1]), np.float32)
        for index, own in enumerate(rows):
            by_id[index :: len(rows)] = own
        all_degrees = np.concatenate(degrees)
        self.n_pairs = int(all_degrees.sum(dtype=np.int64)) // 2
        self.nodes = NodeRows(by_id, np.sum(totals, axis=0), int(all_degrees.max(initial=0)), cut.decay)

    def as_core(self) -> _core.History:
        """Return a history that the pipeline uses as any other. It calls `answer` and `look_up`."""
        return _core.History.of_shards(self.nodes, self)

    @cached_property
    def shared_nodes(self) -> Task:
        return self.cluster.share(self.nodes)

    @cached_property
    def _strongest(self) -> Task:
        return self.cluster.keep(
            [reduced(self.shards.ask(self.cut, "strongest", self.shared_nodes), concatenated)]
        )[0]

    def answer(self, question: bytes, limit: int, needs_strongest: bool) -> bytes:
        inputs = self.shared_nodes, self.cluster.share(question), self._strongest if needs_strongest else None
        return self.cluster.fold(
            self.shards.ask(self.cut, "answer", *inputs), partial(_core.merge_answers, limit=limit)
        )

    def look_up(self, sets: Sets, full: bool) -> list[Rows]:
        terms = self.shards.ask(self.cut, "look_up", self.shared_nodes, self.cluster.share(sets), full=full)
        return self.cluster.fold(terms, _added)


def concatenated(parts: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Join tuples of arrays, place by place."""
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _added(terms: list[list[Rows]]) -> list[Rows]:
    return [sum(others, first) for first, *others in zip(*terms, strict=True)]

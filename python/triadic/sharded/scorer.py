"""Scores all candidate triples of sharded events. Pairs are described once, in blocks of two colours."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..data.labels import Codes
from ..data.query import Query, Top
from ..data.sets import SetList
from .colours import Block, Colouring, Colours, Palette, choices, project_piece
from .events import ShardedEvents
from .history import NodeRows, Rows, ShardedHistory, concatenated
from .tasks import Task, exchange, reduced, task

#: Pairs of ids, and a row of numbers for each.
Pairs = tuple[Codes, Rows]


class ShardedScorer:
    """Stands in for the core's scorer of `features @ weights + intercept`. Its methods ignore `n_jobs`."""

    def __init__(
        self, history: ShardedHistory, events: ShardedEvents, weights: list[float], intercept: float
    ) -> None:
        self._history, self._events = history, events
        self._weights, self._intercept = weights, intercept

    def score(self, rows: Codes, n_jobs: int | None) -> NDArray[np.float64]:
        features = self._history.as_core().describe(SetList.of_rows(rows).arrays, False, n_jobs)
        return features @ np.c_[self._weights] + self._intercept

    def top(self, query: Query, k: int, n_jobs: int | None) -> Top:
        def inputs(palette: Palette) -> list[Any]:
            pairs = [self._features[own] for own in choices(palette.colours, 2)]
            return [pairs, self._history.shared_nodes, self._weights, self._intercept]

        return self._events.projection(self._history.cut.n_events).best(query, k, _top, inputs)

    @cached_property
    def _features(self) -> dict[Colours, Task]:
        return _describe_pairs(self._history, self._events.colouring())


def _describe_pairs(history: ShardedHistory, colouring: Colouring) -> dict[Colours, Task]:
    n_colours, nodes = colouring.n_colours, history.shared_nodes
    blocks = choices(tuple(range(n_colours)), 2)
    sent = [task(_by_colours, own, blocks=blocks) for own in history.shards.ask(history.cut, "pairs")]
    sums = dict(zip(blocks, (task(concatenated, own) for own in exchange(sent, len(blocks))), strict=True))

    def through(colours: Colours, third: int) -> Task:
        ties = [sums[tuple(sorted({own, third}))] for own in colours]
        palette = colouring.palette(tuple(sorted({*colours, third})))
        return task(_overlaps, nodes, sums[colours], ties, palette=palette, third=third)

    features = (
        task(
            _features,
            nodes,
            sums[own],
            reduced([through(own, third) for third in range(n_colours)], sum),
            palette=colouring.palette(own),
        )
        for own in blocks
    )
    return dict(zip(blocks, history.cluster.keep(features), strict=True))


def _by_colours(pairs: Pairs, blocks: list[Colours]) -> dict[int, Pairs]:
    n_colours = max(map(max, blocks)) + 1
    places = np.empty((n_colours, n_colours), np.intp)
    for place, colours in enumerate(blocks):
        places[colours[0], colours[-1]] = places[colours[-1], colours[0]] = place
    ends, sums = pairs
    found = places[*(ends % n_colours).T]
    order = np.argsort(found, kind="stable")
    chosen = np.split(order, found[order].searchsorted(range(1, len(blocks))))
    return {place: (ends[own], sums[own]) for place, own in enumerate(chosen)}


def _overlaps(nodes: NodeRows, pairs: Pairs, ties: list[Pairs], palette: Palette, third: int) -> Rows:
    ends, sums = concatenated(ties)
    colour = palette.colours.index(third), len(palette.colours)
    return _core.overlaps_through(
        nodes.of(palette.ids), palette.numbers(pairs[0]), (palette.numbers(ends), sums), colour
    )


def _features(nodes: NodeRows, pairs: Pairs, overlaps: Rows, palette: Palette) -> Pairs:
    ends, sums = pairs
    return ends, _core.describe_pairs(nodes.of(palette.ids), (palette.numbers(ends), sums), overlaps)


def _top(
    blocks: list[Block],
    pairs: list[Pairs],
    nodes: NodeRows,
    weights: list[float],
    intercept: float,
    palette: Palette,
    stamp: int,
    query: Query,
    k: int,
) -> Top:
    numbered = [(palette.numbers(ends), rows) for ends, rows in pairs]
    features = _core.piece_features(project_piece(blocks, palette, stamp)[0], nodes.of(palette.ids), numbered)
    return features.linear(weights, intercept).top(query, k, 1)

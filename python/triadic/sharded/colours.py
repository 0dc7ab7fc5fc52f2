"""Colours the nodes, so that each triple is found in exactly one piece: that of its own colours.

A *block* holds the groups that have every one of up to three colours, cut down to those. A *piece*
is the blocks of some colours and of their subsets. It has every pair and every closure among its
nodes.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..data.labels import Codes
from ..data.query import Query, Restriction
from ..data.sets import SetList
from .shards import Cut, Held, Shards
from .tasks import Task, exchange, task
from .times import Positions

#: A piece has about this many pairs and groups, and takes a GB or two to work on.
PAIRS_PER_PIECE = 5_000_000

Colours = tuple[int, ...]


def choices(colours: Colours, most: int = 3) -> list[Colours]:
    return [chosen for size in range(1, most + 1) for chosen in combinations(colours, size)]


@dataclass(frozen=True)
class Palette:
    """The nodes of some colours, numbered anew in order. A node's colour is its id modulo `n_colours`."""

    colours: Colours
    n_colours: int
    n_nodes: int

    @cached_property
    def ids(self) -> Codes:
        ids = np.add.outer(np.arange(0, self.n_nodes, self.n_colours), self.colours).ravel()
        return ids[ids < self.n_nodes].astype(np.uint32)

    def numbers(self, ids: Codes) -> Codes:
        by_id = np.zeros(self.n_nodes, np.uint32)
        by_id[self.ids] = np.arange(len(self.ids))
        return by_id[ids]

    def has(self, ids: Codes | None) -> bool:
        return ids is None or bool(np.isin(ids % self.n_colours, self.colours).all())

    def narrow(self, query: Query) -> Query:
        """Return the query for the sets that have all of these colours and no other."""
        containing, among, across, _ = query.restriction
        restriction = Restriction(
            None if containing is None else self.numbers(containing),
            None if among is None else self.numbers(np.intersect1d(among, self.ids)),
            None if across is None else across[self.ids],
            len(self.colours),
        )
        return query._replace(restriction=restriction)


class Block(NamedTuple):
    """Distinct groups, in the order of the stamps at which they first met."""

    offsets: NDArray[np.uintp]
    members: Codes
    stamps: Positions

    def before(self, stamp: int) -> tuple[SetList, Positions]:
        n_groups = self.stamps.searchsorted(stamp)
        offsets = self.offsets[: n_groups + 1]
        return SetList(offsets, self.members[: offsets[-1]]), self.stamps[:n_groups]


class Colouring:
    def __init__(self, shards: Shards, n_pairs: int) -> None:
        self.shards, self.n_pairs, cut = shards, n_pairs, shards.cut(len(shards.times))
        sizes = np.concatenate(shards.cluster.get(task(_sizes, held) for held in shards.held))
        # With fewer than four colours, one piece would hold everything.
        self.n_colours = next(
            n
            for n in count(4)
            if n >= shards.n_nodes
            or (
                math.comb(n, 3) >= shards.cluster.n_threads
                and _load(3 / n, n_pairs, *sizes.T) <= PAIRS_PER_PIECE
            )
        )
        self.choices = choices(tuple(range(self.n_colours)))
        places = {colours: place for place, colours in enumerate(self.choices)}
        sent = [task(_cut, held, cut=cut, n_colours=self.n_colours, places=places) for held in shards.held]
        blocks = shards.cluster.keep(task(_block, packets) for packets in exchange(sent, len(places)))
        self._blocks = dict(zip(self.choices, blocks, strict=True))

    def palette(self, colours: Colours) -> Palette:
        return Palette(colours, self.n_colours, self.shards.n_nodes)

    def pieces(self, containing: Codes | None = None) -> list[tuple[Palette, list[Task]]]:
        """Return each piece that has the given nodes, with its blocks."""
        palettes = (palette for palette in map(self.palette, self.choices) if palette.has(containing))
        return [(palette, [self._blocks[own] for own in choices(palette.colours)]) for palette in palettes]


def project_piece(blocks: list[Block], palette: Palette, stamp: int) -> tuple[_core.Projection, Positions]:
    """Return the projection of the groups that first met before a stamp, and the stamps of its events."""
    groups, all_stamps = zip(*(block.before(stamp) for block in blocks), strict=True)
    joined, stamps = SetList.concat(groups), np.concatenate(all_stamps)
    events, order = _core.Events.sort(
        len(palette.ids), joined.offsets, palette.numbers(joined.members), stamps, 1
    )
    return events.project(len(stamps), 1), stamps[order]


def _sizes(held: Held) -> Positions:
    """Return rows of a size, and the number of distinct groups of that size that are at home here."""
    sizes = SetList(held.offsets, held.members).sizes[held.is_home(slice(None))]
    return np.column_stack(np.unique(sizes, return_counts=True))


def _load(share: float, n_pairs: int, sizes: Positions, counts: Positions) -> float:
    """The pairs among a share of the nodes. Four members of larger groups there count as one more."""
    has_two_more = np.minimum((sizes - 1.0) * (sizes - 2) / 2 * share**2, 1)
    return float(n_pairs * share**2 + counts @ (sizes * share * has_two_more) / 4)


def _cut(held: Held, cut: Cut, n_colours: int, places: dict[Colours, int]) -> dict[int, Block]:
    blocks = cut.open(held).cut(n_colours)
    return {
        places[tuple(own)]: Block(*groups, held.stamps[held.firsts[sources]])
        for own, (groups, sources) in blocks
    }


def _block(packets: list[Block]) -> Block:
    groups = SetList.concat([SetList(own.offsets, own.members) for own in packets])
    stamps = np.concatenate([np.empty(0, np.int64), *(own.stamps for own in packets)])
    distinct, sources = _core.first_groups(groups.arrays, np.argsort(stamps, kind="stable").astype(np.uint32))
    return Block(*distinct, stamps[sources])

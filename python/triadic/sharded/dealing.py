"""Deals events, which come in any parts, to the shards of their members."""

import math
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from .. import _core
from .._advice import Refusal
from .._parallel import Shard
from ..data.sets import SetList
from ..data.times import Times
from .shards import Held, Keys, Part, Shards, ages_of, n_low_bits, node_keys
from .tasks import Cluster, Task, exchange, task
from .times import Positions, sort_times

#: A shard holds about this many members of events, and takes some hundred MB to work on.
MEMBERS_PER_SHARD = 6_000_000
#: But at least this many for each of all nodes, since every task also goes through those.
MEMBERS_PER_NODE = 4
SHARDS_PER_THREAD = 2


def make_shards(
    cluster: Cluster, parts: Sequence[Task], n_nodes: int, sizes: Positions, sample: Times
) -> Shards:
    """Take parts that are not empty, the number of their events of each size, and a sample of their times."""
    # The core would refuse such an event too, but only after it had been copied to every shard.
    if (largest := len(sizes) - 1) > (limit := _core.MAX_MEMBERS):
        raise Refusal(
            f"an event has {largest:,} members, past the limit of {limit:,}; leave out large events with",
            {"max_size": 25},
        )
    times, ends, has_ties = sort_times(cluster, [task(attrgetter("times"), part) for part in parts], sample)
    n_events, ended = len(times), list(zip(parts, ends, strict=True))
    if has_ties:
        keys = node_keys(
            cluster,
            lambda last: [task(_refine, *own, last, n_nodes=n_nodes, n_events=n_events) for own in ended],
        )
    else:
        keys = cluster.share(np.zeros(n_nodes, np.uint64))
    # An event goes to the shard of each of its members.
    n_members = float(sizes @ np.arange(len(sizes), dtype=float) ** 2)
    per_shard = max(MEMBERS_PER_SHARD, MEMBERS_PER_NODE * n_nodes)
    n_shards = max(math.ceil(n_members / per_shard), SHARDS_PER_THREAD * cluster.n_threads)
    n_shards = max(1, min(n_shards, n_nodes))
    dealt = exchange([task(_deal, *own, n_shards=n_shards) for own in ended], n_shards)
    held = cluster.keep(
        task(_hold, packets, keys, place=(index, n_shards), n_events=n_events)
        for index, packets in enumerate(dealt)
    )
    cluster.get(task(len, own) for own in held)  # Errors show now, and the parts can go.
    return Shards(cluster, n_nodes, times, held)


def _refine(part: Part, ends: Positions, last: Keys | None, n_nodes: int, n_events: int) -> Keys:
    return _core.refine_keys(n_nodes, (part.offsets, part.members), ages_of(ends, n_events), last)


def _deal(part: Part, ends: Positions, n_shards: int) -> dict[int, tuple[SetList, Positions, Times]]:
    dealt = enumerate(_core.deal((part.offsets, part.members), n_shards))
    return {index: (SetList(*events), ends[chosen], part.times[chosen]) for index, (events, chosen) in dealt}


def _hold(packets: list[tuple[SetList, Positions, Times]], keys: Keys, place: Shard, n_events: int) -> Held:
    events, all_ends, times = zip(*packets, strict=True)
    ends, bits = np.concatenate(all_ends), n_low_bits(n_events)
    order, low, (groups, firsts), of_event = _core.arrange(
        SetList.concat(events).arrays, ages_of(ends, n_events), keys
    )
    stamps = ends[order] << bits | (low >> np.uint64(64 - bits)).astype(np.int64)
    return Held(place, *groups, firsts, of_event, stamps, times[0].append(list(times[1:]))[order])

"""Joins events that were read in parts, each with its own labels, into sharded events."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from .._checks import plural
from ..data import Events
from ..data.internal import members_of, nodes_of, times_of
from ..data.labels import Labels, Nodes, join_nodes
from ..data.sets import SetList
from ..data.times import Times, join_times
from .dealing import make_shards
from .events import ShardedEvents
from .shards import Part
from .tasks import Cluster, Task, task
from .times import Positions

#: Times that each part gives, by which all are split evenly.
SAMPLED_TIMES = 50


class Read(NamedTuple):
    """A part, whose members are indices into its own labels."""

    part: Part
    labels: Labels
    notes: tuple[str, ...]


class Survey(NamedTuple):
    #: The number of events of each size.
    sizes: Positions
    times: Times
    notes: tuple[str, ...]


def join_parts(
    cluster: Cluster, parts: Sequence[Task], has_times: bool, notes: Iterable[str]
) -> ShardedEvents:
    """Each part gives `Events` with times. Unless they `has_times`, those only put them in order."""
    read = cluster.keep(task(_to_arrays, part) for part in parts)
    surveys: list[Survey] = cluster.get(task(_survey, own) for own in read)
    filled = [index for index, survey in enumerate(surveys) if len(survey.times)]
    if not filled:
        raise ValueError("it has no events")
    nodes = cluster.fold([task(_nodes, own) for own in read], _all_nodes)
    sample = reduce(join_times, (surveys[index].times for index in filled))
    sizes = np.zeros(max(len(survey.sizes) for survey in surveys), np.int64)
    for survey in surveys:
        sizes[: len(survey.sizes)] += survey.sizes
    shared = cluster.share(nodes)
    coded = cluster.keep(task(_recode, read[index], shared, time_type=sample.dtype) for index in filled)
    del read
    notes = (*notes, *_added_up(note for survey in surveys for note in survey.notes))
    return ShardedEvents(
        make_shards(cluster, coded, len(nodes), sizes, sample), nodes, sizes, has_times, notes
    )


def _to_arrays(events: Events) -> Read:
    groups = SetList.of_sizes(events.sizes, members_of(events))
    return Read(Part(*groups.arrays, times_of(events)), nodes_of(events).labels, events.notes)


def _survey(read: Read) -> Survey:
    offsets, members, times = read.part
    sample = times[:: len(times) // SAMPLED_TIMES + 1].copy(deep=True)
    return Survey(np.bincount(SetList(offsets, members).sizes), sample, read.notes)


def _nodes(read: Read) -> Nodes:
    return Nodes(read.labels)


def _all_nodes(parts: list[Nodes]) -> Nodes:
    filled = [nodes for nodes in parts if len(nodes)] or parts[:1]
    return reduce(lambda first, second: join_nodes(first, second)[0], filled)


def _recode(read: Read, nodes: Nodes, time_type: Any) -> Part:
    codes = nodes.positions(read.labels)
    if (codes < 0).any():
        # A part whose ids all happen to be numbers may stand beside one that has them as text.
        codes = nodes.positions(read.labels.astype(str).astype(object))
    offsets, members, times = read.part
    return Part(offsets, codes.astype(np.uint32)[members], times.astype(time_type))


def _added_up(notes: Iterable[str]) -> list[str]:
    """Make one note of those that differ only in a count, such as "skipped 3 rows without a time"."""
    counts: Counter[tuple[str, ...]] = Counter()
    first: dict[tuple[str, ...], str] = {}
    for note in notes:
        match = re.fullmatch(r"(\D*) (\d[\d,]*) (\w+?)s?( .*|)", note)
        key = match.group(1, 3, 4) if match else (note,)
        first.setdefault(key, note)
        counts[key] += int(match[2].replace(",", "")) if match else 0
    return [
        type(note)(f"{key[0]} {plural(counts[key], key[1])}{key[2]}") if len(key) > 1 else note
        for key, note in first.items()
    ]

"""Events from edges that carry their members and their attributes."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._advice import Refusal
from ...data import Events
from ...data.internal import events_from_codes
from ...data.labels import Labels, as_labels, encode, flatten, sort_order
from ...data.times import Times
from ..description import Summary
from ..options import Reading, listed
from ..table import from_pandas
from .times import to_times

TIME_KEYS = ("timestamp", "date", "time", "year", "start")

#: Returns each edge's value of an attribute, or None for an edge without it.
Attribute = Callable[[str], Any]


def attribute_times(
    attribute: Attribute, n_edges: int, reading: Reading
) -> tuple[Times | None, NDArray[np.bool_]]:
    """Return the times of the edges that have one, if any has, and which edges to keep."""
    options = reading.options
    for key in [] if options.time is False else listed(options.time) or TIME_KEYS:
        values = pd.Series(attribute(key), dtype=object)
        if values.isna().all():
            continue
        times, dated = to_times([from_pandas(values)], options)
        if not dated.all() and (options.undated is None or not dated.any()):
            raise Refusal(
                f"edge {int(dated.argmin()) + 1:,} has no {key} that is a time; go on with",
                *[{"undated": "skip"}] * bool(dated.any()),
                {"time": False},
            )
        reading.skipped(np.count_nonzero(~dated), "edge", "without a time")
        reading.notes.append(Summary(f"times are the attribute {key!r}"))
        return times, dated
    if options.time and n_edges:
        raise ValueError(f"no edge has the attribute {options.time!r}")
    return None, np.ones(n_edges, bool)


def lookup(attributes: Iterable[Mapping[str, Any] | None]) -> Attribute:
    """Return the `Attribute` of edges that each have a dictionary, or none."""
    own = list(attributes)
    keys = set().union(*filter(None, own))
    return lambda key: [values.get(key) if values else None for values in own] if key in keys else []


def from_members(
    groups: Iterable[Iterable[Hashable]], attribute: Attribute, nodes: Iterable[Hashable], reading: Reading
) -> Events:
    """Build events from each edge's members. `nodes` adds those in no edge."""
    return from_flat_members(*flatten(groups, "edges"), attribute, nodes, reading)


def from_flat_members(
    members: Labels,
    sizes: NDArray[np.integer],
    attribute: Attribute,
    nodes: Iterable[Hashable],
    reading: Reading,
) -> Events:
    times, dated = attribute_times(attribute, len(sizes), reading)
    labels = pd.unique(as_labels([*nodes, *pd.unique(members).tolist()]))
    codes, known = encode(members[np.repeat(dated, sizes)], labels[sort_order(labels)])
    return events_from_codes(codes, known, sizes[dated], times)


def from_incidences(
    edges: NDArray[np.integer],
    members: Labels,
    n_edges: int,
    attribute: Attribute,
    nodes: Iterable[Hashable],
    reading: Reading,
) -> Events:
    """Build events from pairs of an edge's number and a member."""
    members = members[np.argsort(edges, kind="stable")]
    return from_flat_members(members, np.bincount(edges, minlength=n_edges), attribute, nodes, reading)

"""Hypergraphs as JSON: the Hypergraph Interchange Format (HIF), and xgi-data's older one."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from operator import attrgetter
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd

from .._advice import Refusal
from ..data import Events
from ..data.internal import events_from_codes, members_of
from ..data.labels import Labels, as_labels, encode, flatten, sort_order
from ..data.times import as_times
from .options import Reading, listed

Id = str | int
Attributes = dict[str, Any]
TIME_KEYS = ("timestamp", "date", "time")


# A file may hold millions of records. They form no cycles, so the garbage collector need not track them.
class _Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True, gc=False):
    weight: float = 1.0
    attrs: Attributes | msgspec.UnsetType = msgspec.UNSET


class _Node(_Record):
    node: Id


class _Edge(_Record):
    edge: Id


class _Incidence(_Record):
    edge: Id
    node: Id
    direction: Literal["head", "tail"] = "head"


class _Hif(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    incidences: list[_Incidence]
    network_type: Literal["undirected", "directed", "asc"] = "undirected"
    metadata: Attributes = {}
    nodes: list[_Node] = []
    edges: list[_Edge] = []


class _XgiData(msgspec.Struct, rename="kebab"):
    edge_dict: dict[str, list[Id]]
    node_data: dict[str, Attributes] = {}
    edge_data: dict[str, Attributes] = {}


def from_members(
    members: Mapping[Any, Iterable[Hashable]],
    attributes: Mapping[Any, Attributes],
    nodes: Iterable[Hashable],
    reading: Reading,
) -> Events:
    """Build events from each edge's members and attributes. `nodes` adds those in no edge."""
    own = [attributes.get(edge) for edge in members]
    return _from_edges(list(members), own, *flatten(members.values(), "edges"), nodes, reading)


def _from_edges(
    edges: list[Any],
    attributes: list[Any],
    ids: Labels,
    sizes: Any,
    nodes: Iterable[Hashable],
    reading: Reading,
) -> Events:
    labels = pd.unique(as_labels([*nodes, *pd.unique(ids).tolist()]))
    keys = [] if reading.options.time is False else listed(reading.options.time) or TIME_KEYS
    times = None
    for key in keys:
        values = [own.get(key) if own else None for own in attributes]
        if any(value is not None for value in values):
            if None in values:
                edge = edges[values.index(None)]
                raise Refusal(f"the edge {edge!r} has no {key}; use the edges' order with", {"time": False})
            reading.notes.append(f"times are the edges' {key!r}")
            times = as_times(values, reading.options.dayfirst)
            break
    if times is None and reading.options.time:
        raise ValueError(f"no edge has the attribute {reading.options.time!r}")
    return events_from_codes(*encode(ids, labels[sort_order(labels)]), sizes, times)


def parse_json(text: str, reading: Reading) -> Events | list[Any]:
    """Return the events of a hypergraph, or the items of a plain JSON array."""
    try:
        if text.lstrip().startswith("["):
            return msgspec.json.decode(text, type=list)
        if reading.options.format != "hif" and "edge-dict" in msgspec.json.decode(
            text, type=dict[str, msgspec.Raw]
        ):
            return _from_xgi_data(msgspec.json.decode(text, type=_XgiData), reading)
        hif = msgspec.json.decode(text, type=_Hif)
    except msgspec.ValidationError as error:
        raise ValueError(f"it is not valid HIF: {error}") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from error
    reading.notes.append("HIF" + ("; directions are ignored" if hif.network_type == "directed" else ""))
    codes, edges = pd.factorize(as_labels(map(attrgetter("edge"), chain(hif.edges, hif.incidences))))
    declared, codes = np.split(codes, [len(hif.edges)])
    attributes = np.full(len(edges), None)
    attributes[declared] = list(map(attrgetter("attrs"), hif.edges))
    ids = as_labels(map(attrgetter("node"), hif.incidences))[np.argsort(codes, kind="stable")]
    sizes, nodes = np.bincount(codes, minlength=len(edges)), map(attrgetter("node"), hif.nodes)
    return _from_edges(edges.tolist(), attributes.tolist(), ids, sizes, nodes, reading)


def _from_xgi_data(data: _XgiData, reading: Reading) -> Events:
    reading.notes.append("xgi-data JSON")
    # JSON turns every key into text, so members are compared as text too.
    members = {edge: list(map(str, nodes)) for edge, nodes in data.edge_dict.items()}
    if all(edge.isdecimal() for edge in members):
        members = dict(sorted(members.items(), key=lambda edge: int(edge[0])))
    return from_members(members, data.edge_data, data.node_data, reading)


def timestamps(events: Events) -> list[Any] | None:
    """Return the times as JSON can hold them."""
    if isinstance(events.times, pd.DatetimeIndex):
        return [time.isoformat() for time in events.times]
    return None if events.times is None else events.times.tolist()


def encode_hif(events: Events) -> bytes:
    labels = [label if isinstance(label, str | int) else str(label) for label in events.nodes.tolist()]
    if len(set(labels)) < len(labels):
        raise ValueError("HIF takes text or integers as labels, and two of these are the same as text")
    times = timestamps(events)
    edge_of_member = np.repeat(np.arange(len(events)), events.sizes).tolist()
    members = members_of(events).tolist()
    hif = _Hif(
        nodes=[_Node(node=label) for label in labels],
        edges=[
            _Edge(edge=i, attrs=msgspec.UNSET if times is None else {"timestamp": times[i]})
            for i in range(len(events))
        ],
        incidences=[
            _Incidence(edge=edge, node=labels[node])
            for edge, node in zip(edge_of_member, members, strict=True)
        ],
    )
    return msgspec.json.encode(hif)

"""Hypergraphs as JSON: the Hypergraph Interchange Format (HIF), and xgi-data's older one."""

from itertools import chain
from operator import attrgetter
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd

from ...data import Events
from ...data.internal import members_of
from ...data.labels import as_labels
from ..build.hypergraphs import from_incidences, from_members, lookup
from ..description import Summary
from ..options import Reading

Id = str | int
Attributes = dict[str, Any]
HIF_KEYS = {"incidences", "network-type", "nodes", "edges"}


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


def _decode(text: str, schema: Any, name: str) -> Any:
    try:
        return msgspec.json.decode(text, type=schema)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid {name}: {error}") from error


def parse_hif(text: str, reading: Reading) -> Events:
    hif = _decode(text, _Hif, "HIF")
    reading.notes.append(
        Summary("HIF" + ("; directions are ignored" if hif.network_type == "directed" else ""))
    )
    codes, edges = pd.factorize(as_labels(map(attrgetter("edge"), chain(hif.edges, hif.incidences))))
    declared, codes = np.split(codes, [len(hif.edges)])
    attributes = np.full(len(edges), None)
    attributes[declared] = list(map(attrgetter("attrs"), hif.edges))
    members, nodes = as_labels(map(attrgetter("node"), hif.incidences)), map(attrgetter("node"), hif.nodes)
    return from_incidences(codes, members, len(edges), lookup(attributes), nodes, reading)


def parse_xgi_data(text: str, reading: Reading) -> Events:
    data = _decode(text, _XgiData, "xgi-data JSON")
    reading.notes.append(Summary("xgi-data JSON"))
    edges = sorted(data.edge_dict, key=int) if all(map(str.isdecimal, data.edge_dict)) else data.edge_dict
    # JSON turns every key into text, so members are compared as text too.
    groups = [map(str, data.edge_dict[edge]) for edge in edges]
    return from_members(groups, lookup(map(data.edge_data.get, edges)), data.node_data, reading)


def timestamps(events: Events) -> list[Any] | None:
    """Return the times as JSON can hold them."""
    if isinstance(events.times, pd.DatetimeIndex):
        return [time.isoformat() for time in events.times]
    return None if events.times is None else events.times.tolist()


def encode_hif(events: Events) -> bytes:
    labels = events.nodes.tolist()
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

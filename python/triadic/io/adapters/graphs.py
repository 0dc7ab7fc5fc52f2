"""The graphs of networkx and igraph."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from ...data.labels import Nodes, as_labels, encode
from ..build.edges import Network
from ..build.hypergraphs import Attribute, lookup


def as_nodes(labels: Any) -> Nodes:
    return encode(np.empty(0), labels)[1]


def _modes(values: list[Any]) -> Any:
    return np.array(values, object) if len({*map(str, values)}) == 2 and None not in values else None


def networkx_network(graph: Any) -> Network:
    """networkx keeps dictionaries and offers no arrays, so its edges are listed once."""
    sources, targets, attributes = [*zip(*graph.edges(data=True), strict=True)] or [(), (), ()]
    position: dict[Hashable, int] = {node: index for index, node in enumerate(graph)}
    ends = np.column_stack(
        [np.fromiter(map(position.__getitem__, own), np.int64) for own in (sources, targets)]
    )
    of_nodes = lookup(graph.nodes.values())
    return Network(
        as_nodes(list(graph)),
        ends,
        graph.is_directed(),
        lookup(attributes),
        of_nodes,
        _modes(of_nodes("bipartite")),
    )


def igraph_network(graph: Any, label_keys: tuple[str, ...] = ("name",)) -> Network:
    def attribute(sequence: Any) -> Attribute:
        return lambda key: sequence[key] if key in sequence.attributes() else []

    of_nodes, labels = attribute(graph.vs), np.arange(graph.vcount())
    for names in map(of_nodes, label_keys):
        if names and len({*names} - {None, ""}) == len(names):
            labels = as_labels(
                int(name) if isinstance(name, float) and name.is_integer() else name for name in names
            )
            break
    kinds = of_nodes("type")
    modes = _modes(
        kinds if all(isinstance(kind, bool) for kind in kinds) and kinds else of_nodes("bipartite")
    )
    ends = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)
    return Network(as_nodes(labels), ends, graph.is_directed(), attribute(graph.es), of_nodes, modes)

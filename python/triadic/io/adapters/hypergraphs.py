"""The hypergraphs of XGI, HyperNetX and HypergraphX."""

from typing import Any

import numpy as np
import pandas as pd

from ...data import Events
from ...data.labels import as_labels
from ..build.hypergraphs import from_incidences, from_members, lookup
from ..options import Reading


def from_xgi(hypergraph: Any, reading: Reading) -> Events:
    members, attributes = hypergraph.edges.members(dtype=dict), hypergraph.edges.attrs.asdict()
    return from_members(members.values(), lookup(map(attributes.get, members)), hypergraph.nodes, reading)


def from_hypernetx(hypergraph: Any, reading: Reading) -> Events:
    """Only iteration gives the edges' order. Their properties are columns, or entries of a dictionary."""
    edges = hypergraph.edges.to_dataframe.reindex(pd.Index(list(hypergraph.edges), tupleize_cols=False))
    incidences, others = hypergraph.incidences.incidence_store.data, lookup(edges["misc_properties"])
    return from_incidences(
        edges.index.get_indexer(incidences["edges"]),
        as_labels(incidences["nodes"]),
        len(edges),
        lambda key: edges[key].tolist() if key in edges else others(key),
        as_labels(hypergraph.nodes).tolist(),
        reading,
    )


def from_hypergraphx(hypergraph: Any, reading: Reading) -> Events:
    """HypergraphX stores a repeated group once, with its count as the weight; expand those again."""
    repeats = np.array(hypergraph.get_weights(), dtype=np.float64)
    if ((repeats < 1) | (repeats % 1 != 0)).any() or repeats.sum() > 1e9:
        raise ValueError("the hypergraph's weights must be numbers of repeats")
    edges = pd.Series(hypergraph.get_edges(), dtype=object).repeat(repeats.astype(np.int64)).tolist()
    kinds, times = {kind.__name__ for kind in type(hypergraph).__mro__}, []
    if "DirectedHypergraph" in kinds:
        edges = [(*sources, *targets) for sources, targets in edges]
    elif edges and kinds & {"TemporalHypergraph", "MultiplexHypergraph"}:
        # Each edge is a pair of its time or its layer, and its members.
        tags, edges = map(
            list, zip(*(edges if isinstance(edges[0][1], tuple) else map(reversed, edges)), strict=True)
        )
        times = tags if "TemporalHypergraph" in kinds else []
    return from_members(edges, lambda key: times if key == "time" else [], hypergraph.get_nodes(), reading)

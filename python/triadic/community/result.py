"""What a clustering method returns, before the estimator numbers the communities."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._checks import separator
from .network import Network
from .spectral.slices import Block

#: The label of a node that is in no community.
UNASSIGNED = -1
#: Embeddings are dense, nodes × communities.
MAX_CLUSTERS = 2000
MAX_EMBEDDING = 1e9


def most_clusters(n_nodes: int) -> int:
    """Return the largest number of communities that this many nodes may be put into."""
    return min(n_nodes, MAX_CLUSTERS, int(MAX_EMBEDDING // n_nodes))


@dataclass(frozen=True, kw_only=True)
class Clustering:
    """Each node's label and row of the embedding. A method adds its own fields in a subclass."""

    labels: NDArray[np.integer]
    embedding: Block
    converged: bool = True
    #: How sure each node's label is. None leaves that to the block model of the ties.
    confidence: NDArray[np.floating] | None = None
    #: The network of the data's ties, if the method built it.
    network: Network | None = None

    def spread(self, nodes: NDArray[np.intp], n_nodes: int) -> Self:
        """Place this clustering of some `nodes` among `n_nodes`; the others are unassigned."""
        labels, embedding = np.full(n_nodes, UNASSIGNED), np.zeros((n_nodes, self.embedding.shape[1]))
        labels[nodes], embedding[nodes] = self.labels, self.embedding
        confidence = None
        if self.confidence is not None:
            confidence = np.zeros(n_nodes)
            confidence[nodes] = self.confidence
        return replace(self, labels=labels, embedding=embedding, confidence=confidence)


def count_communities(count: int) -> str:
    return "1 community" if count == 1 else f"{count:,} communities"


def join_names(table: pd.DataFrame) -> "pd.Series[str]":
    """Return each `community`'s `node`s as one text."""
    names = table["node"].map(str)
    return names.groupby(table["community"]).agg(separator(names).join)

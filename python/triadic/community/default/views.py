"""The views of a graph. Each proposes a partition in its own way, for the block model to refine."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...data.labels import Codes
from ..components import by_size
from ..motifs import motif_slices
from ..network import Network
from ..spectral.decomposition import decompose
from ..spectral.eigen import Eigen, leading, random_block
from ..spectral.kmeans import k_means, unit_rows
from ..spectral.slices import Block, Slices, inverse_roots
from ..tuning import TUNING
from .hierarchy import Hierarchy


@dataclass(frozen=True)
class Context:
    """What the views of one network share."""

    network: Network
    rng: np.random.Generator
    #: The stopping rule of the eigenvectors and the decomposition. None leaves each its own limit.
    tol: float
    max_iter: int | None

    @property
    def max_products(self) -> int:
        return self.max_iter or TUNING.max_products

    def k_means(self, embedding: Block, k: int) -> Codes:
        return k_means(embedding, k, self.rng, self.network.n_jobs)

    def dimension(self, k: int) -> int:
        return min(k + TUNING.extra_dimensions, self.network.n_nodes)

    def embed(self, slices: Slices, k: int) -> Block:
        """Return the unit rows of the synchronized decomposition, with strong columns counting more."""
        result = decompose(slices, self.dimension(k), self.tol, self.max_iter or TUNING.max_sweeps, self.rng)
        return unit_rows(result.basis * np.sqrt(np.abs(result.energy.diagonal()), dtype=np.float32))


class Sketch(NamedTuple):
    """A view's partition before refinement, the runs that it came from, and its embedding."""

    labels: Codes
    #: Runs × nodes.
    runs: Codes
    #: None stands for that of the edges.
    embedding: Block | None


class View(ABC):
    """A way to partition the nodes. To add one, subclass this and list it in `Search`."""

    #: The text of `SynSD.view_`.
    name: str
    #: Whether triangles take part in the moves of the refinement.
    moves_by_triangles = True

    def __init__(self, context: Context) -> None:
        self.context = context

    @abstractmethod
    def propose(self, k: int) -> Sketch:
        """Return a partition into exactly `k` groups."""

    def _clustered(self, embedding: Block, k: int) -> Sketch:
        runs = self.context.k_means(embedding, k)
        return Sketch(runs[0], runs, embedding)


class Edges(View):
    """Regularised spectral clustering (Qin and Rohe, 2013).

    Eigenvectors are taken by the magnitude of their eigenvalues, since groups that avoid their own
    kind have negative ones, and each counts in proportion to that magnitude.
    """

    name = "edges"
    moves_by_triangles = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._ties, self._eigen = context.network.ties, Eigen(np.empty(0), np.empty((0, 0)), True)
        self._scales = inverse_roots(self._ties.degrees, TUNING.regularization).astype(np.float32)

    def _leading(self, k: int) -> tuple[NDArray[np.float32], Block]:
        """Return the magnitudes of the eigenvalues for `k` groups, and their vectors."""
        context, dimension = self.context, self.context.dimension(k)
        if len(self._eigen.values) < dimension:
            times = partial(self._ties.times, scales=self._scales)
            start = random_block(self._ties.n_nodes, dimension, np.float32, context.rng)
            self._eigen = leading(times, start, dimension, "magnitude", context.tol, context.max_products)
        return np.abs(self._eigen.values[:dimension]).astype(np.float32), self._eigen.vectors[:, :dimension]

    def embedding(self, k: int) -> Block:
        """Return the unit rows of the eigenvectors for `k` groups."""
        magnitudes, vectors = self._leading(k)
        return unit_rows(vectors * magnitudes)

    def signal(self, k: int) -> float:
        """Return the `k`-th eigenvalue over the largest that random ties would have, by Wigner's law."""
        ties = self._ties
        variance = ties.dispersion * np.square(ties.degrees * self._scales**2).sum() / ties.degrees.sum()
        return float(self._leading(k)[0][k - 1] / (2 * np.sqrt(variance)))

    def propose(self, k: int) -> Sketch:
        return self._clustered(self.embedding(k), k)._replace(embedding=None)


class DenseGroups(View):
    """The consensus of runs of Louvain, each merged down to `k`. It finds groups of unequal sizes."""

    name = "dense groups"
    moves_by_triangles = False

    def __init__(self, context: Context, hierarchy: Hierarchy) -> None:
        super().__init__(context)
        self.hierarchy = hierarchy

    def propose(self, k: int) -> Sketch:
        return Sketch(*self.hierarchy.cut(k), None)


class TriangleCounts(View):
    """Spectral clustering on each edge's number of triangles (Benson, Gleich and Leskovec, 2016).

    It finds communities under many noise edges, which are in few triangles.
    """

    name = "triangle counts"

    def propose(self, k: int) -> Sketch:
        context, network = self.context, self.context.network
        eigen = network.eigenvectors(
            network.triangles,
            k,
            context.rng,
            spectrum="largest",
            regularization=TUNING.regularization,
            tol=context.tol,
            max_iter=context.max_products,
        )
        return self._clustered(unit_rows(eigen.vectors), k)


class MotifSlices(View):
    """The published method, on slices that are normalised by their degrees."""

    def __init__(self, context: Context, motif: str, groups: Codes) -> None:
        """`groups` define the slices."""
        super().__init__(context)
        self.motif, self.groups = motif, groups
        self.name = "triangle slices" if motif == "triangle" else motif

    def propose(self, k: int) -> Sketch:
        context = self.context
        slices = motif_slices(context.network, self.groups, self.motif, TUNING.regularization, np.float32)
        return self._clustered(context.embed(slices, k), k)


class ResidualSlices(View):
    """The synchronized decomposition of the edges and of the slices' residuals. It finds roles.

    An edge's residual in slice l is its number of common neighbours in group l, less the number
    that is usual for an edge between the groups of its ends. It is what the edges cannot show.
    """

    name = "residual slices"

    def __init__(self, context: Context, groups: Codes) -> None:
        """`groups` define the slices. The smallest share one slice, if there are too many."""
        super().__init__(context)
        self.groups = np.minimum(by_size(groups), TUNING.max_spectral_groups - 1).astype(np.uint32)

    def propose(self, k: int) -> Sketch:
        context = self.context
        return self._clustered(context.embed(context.network.slices(self._values()), k), k)

    def _values(self) -> NDArray[np.float32]:
        """Return edges × slices: the normalised adjacency, then residual slices of the same mean energy."""
        network, weights = self.context.network, self.context.network.tie_weights
        edges = (weights * network.scales(weights, TUNING.regularization)).astype(np.float32)
        closed = np.flatnonzero(network.triangles)
        sums = network.slice_sums(self.groups, np.float32)[closed]
        totals = network.triangles[closed, None].astype(np.float32)
        k, (a, b) = sums.shape[1], self.groups[network.ends[closed]].T
        pair = np.minimum(a, b) * k + np.maximum(a, b)
        by_pair = sparse.csc_array(
            (np.ones(len(pair), np.float32), pair, np.arange(len(pair) + 1)), shape=(k * k, len(pair))
        )
        shares = (by_pair @ sums).toarray()
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        scales = edges[closed, None] / np.sqrt(totals)

        # Mixing slices by an orthogonal matrix leaves the objective as it is, so the principal
        # components stand for them all. Every k-th edge is enough to find those.
        rows = slice(None, None, k)
        sample = (sums[rows].toarray() - totals[rows] * shares[pair[rows]]) * scales[rows]
        count = min(k - 1, TUNING.max_slices)
        mixing = np.linalg.eigh(sample.T @ sample)[1][:, k - count :]
        mixed = (sums @ mixing - totals * (shares @ mixing)[pair]) * scales
        values = np.zeros((1 + count, len(edges)), np.float32)
        values[0] = edges
        energy = np.einsum("ij,ij", mixed, mixed, dtype=np.float64)
        values[1:, closed] = mixed.T * np.sqrt(count * (edges @ edges) / max(energy, 1e-6))
        return values.T

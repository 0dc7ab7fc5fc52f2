"""The default method: several views of the graph each propose a partition, and a block model chooses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .. import _core
from ..data.labels import Codes
from .eigen import Eigen
from .embedding import decompose, k_means, normalized_eigenvectors, unit_rows
from .hierarchy import MAX_GROUPS, merge_groups
from .motifs import motif_slices
from .network import Network
from .slices import Block, Slices

#: This share of the mean degree is added to every degree, so that no whisker takes an eigenvector.
REGULARIZATION = 0.25
#: Tolerance and most products. Refinement mends what these loose limits leave.
LIMITS = (2e-2, 60)
SYNCHRONIZED_LIMITS = (1e-2, 12)
MAX_SWEEPS = 20
#: These views claim groups that are dense inside. They are only tidied: with more sweeps, a wrong
#: claim drifts to a split by degree, which scores well and says little.
SWEEPS = {"dense groups": 2, "triangle counts": 2}
#: Two unrelated methods do not split a group alike by chance. Where the edges and the dense groups
#: overlap this much in every group, the edges have settled the matter, and triangles are not tried.
AGREEMENT = 0.8
#: The residual slices are mixed down to at most this many.
MAX_SLICES = 4
#: The mix is chosen on at most this many edges.
MIXING_SAMPLE = 50_000
#: Triangles are used up to this many groups, if there are this many edges for each triple of them.
MAX_TRIANGLE_GROUPS = 64
EDGES_PER_CELL = 10
#: The block model gains from splitting any large group evenly. So merged dense groups are
#: preferred where they keep this share of the best gain, and lose less than this many nats for
#: each that their labels save.
KEPT_GAIN = 0.8
LABEL_PRICE = 6.0
#: They also win a tie, if they are denser inside. Gains tie within these nats, or within this share.
NEGLIGIBLE = 3.0
MARGIN = 0.03
#: Another view must beat that of the edges by this share, since it was refined on the score itself.
HEAD_START = 0.01


@dataclass(frozen=True)
class Proposal:
    """A refined partition; the gains are log-likelihoods over a model without groups."""

    view: str
    embedding: Block
    labels: Codes
    edge_gain: float
    triangle_gain: float
    planted_gain: float
    entropy: float

    @property
    def gain(self) -> float:
        return self.edge_gain + self.triangle_gain


def tempered(weights: NDArray[np.float64]) -> NDArray[np.float32]:
    """Counts of meetings have heavy tails; unchecked, a few pairs would decide everything."""
    weights = np.log1p(weights / np.median(weights))
    return np.maximum(weights / weights.mean(), 1e-6).astype(np.float32)


class Search:
    def __init__(
        self, network: Network, motif: str | None, init: Codes | None, rng: np.random.Generator
    ) -> None:
        self.network, self.motif, self.init, self.rng = network, motif, init, rng
        self.weights, self.seed = tempered(network.weights), int(rng.integers(2**63))
        #: Kept, since the same dense groups can be merged down to any smaller number.
        self.dense: Codes | None = None
        self.eigen: Eigen | None = None
        self.ties = _core.Ties(network.projection, self.weights, network.triangles, self.seed, network.n_jobs)

    def propose(self, k: int) -> list[Proposal]:
        """Return the proposals that need no view of the triangles, or that of another motif."""
        network, dimension = self.network, min(k + 1, self.network.n_nodes)
        embedding = self._edge_embedding(dimension)
        edges = k_means(embedding, k, 2, self.rng)
        if self.motif not in {"triangle", None}:
            start = edges if self.init is None else self.init
            embedding = self._embed(
                motif_slices(network, start, str(self.motif), REGULARIZATION, np.float32),
                dimension,
                (1e-4, 60),
            )
            return [Proposal(str(self.motif), embedding, k_means(embedding, k, 4, self.rng), *[np.nan] * 4)]

        starts = [("edges", embedding, edges)]
        if self.dense is None or self.dense.max() + 1 < k:
            self.dense = self.ties.dense_groups(k, self.seed, network.n_jobs)
        if k <= self.dense.max() + 1 <= MAX_GROUPS:
            starts.append(
                ("dense groups", embedding, merge_groups(self.dense, network.ends, self.weights, k))
            )
        return self._refine(starts, k)

    def propose_by_triangles(self, k: int, first: list[Proposal]) -> list[Proposal]:
        """Return what the triangles add to the result of `propose`; nothing if that settles it."""
        settled = self.init is None and len(first) > 1 and _agree(first[0].labels, first[1].labels, k)
        if settled or k == 1 or not self._supports_triangles(k):
            return []
        views = self._triangle_views(first[0].labels, min(k + 1, self.network.n_nodes))
        return self._refine([(view, own, k_means(own, k, 1, self.rng)) for view, own in views.items()], k)

    def _edge_embedding(self, dimension: int) -> Block:
        if self.eigen is None or len(self.eigen.values) < dimension:
            # A second call means a scan over the numbers of groups, so the next ones are found too.
            count = min(dimension + 7 * (self.eigen is not None), self.network.n_nodes)
            # By magnitude, since groups that avoid their own kind have negative eigenvalues.
            self.eigen = normalized_eigenvectors(
                self.network, self.weights, count, REGULARIZATION, "magnitude", LIMITS, self.rng
            )
        values, vectors, _ = self.eigen
        return unit_rows(vectors[:, :dimension] * np.abs(values[:dimension]).astype(np.float32))

    def _supports_triangles(self, k: int) -> bool:
        """A table of triples with few edges for each cell fits only noise."""
        enough = k <= MAX_TRIANGLE_GROUPS and len(self.network.ends) >= EDGES_PER_CELL * k**3 / 6
        return self.motif == "triangle" and enough and bool(self.network.triangles.any())

    def _refine(self, starts: list[tuple[str, Block, Codes]], k: int) -> list[Proposal]:
        fits = self.ties.refine(
            [(labels, view != "edges", SWEEPS.get(view, MAX_SWEEPS)) for view, _, labels in starts],
            k,
            self._supports_triangles(k),
            self.network.n_jobs,
        )
        return [
            Proposal(view, embedding, *fit) for (view, embedding, _), fit in zip(starts, fits, strict=True)
        ]

    def _embed(self, slices: Slices, dimension: int, limits: tuple[float, int]) -> Block:
        result = decompose(slices, dimension, *limits, self.rng)
        return unit_rows(result.basis * np.sqrt(np.abs(result.energy.diagonal()), dtype=np.float32))

    def _triangle_views(self, labels: Codes, dimension: int) -> dict[str, Block]:
        network = self.network
        residuals = network.slices(self._residuals(labels if self.init is None else self.init))
        views = {"residual slices": self._embed(residuals, dimension, SYNCHRONIZED_LIMITS)}
        if self.init is None:
            eigen = normalized_eigenvectors(
                network, network.triangles, dimension - 1, 1.0, "largest", LIMITS, self.rng
            )
            return views | {"triangle counts": unit_rows(eigen.vectors)}
        counts = motif_slices(network, self.init, "triangle", REGULARIZATION, np.float32)
        return views | {"triangle slices": self._embed(counts, dimension, (1e-3, 30))}

    def _residuals(self, labels: Codes) -> NDArray[np.float32]:
        """The normalised edges, and what the slices show beyond the groups of each edge's ends."""
        network = self.network
        # Rare labels of a user's start share one slice.
        by_size = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
        labels = np.minimum(by_size, MAX_TRIANGLE_GROUPS - 1).astype(np.uint32)[labels]
        edges = (self.weights * network.scales(self.weights, REGULARIZATION)).astype(np.float32)
        closed = np.flatnonzero(network.triangles)
        sums = network.slice_sums(labels, np.float32)[closed]
        totals = network.triangles[closed, None].astype(np.float32)
        k, (a, b) = sums.shape[1], labels[network.ends[closed]].T
        pair = np.minimum(a, b) * k + np.maximum(a, b)
        by_pair = sparse.csc_array(
            (np.ones(len(pair), np.float32), pair, np.arange(len(pair) + 1)), shape=(k * k, len(pair))
        )
        shares = (by_pair @ sums).toarray()
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        scales = edges[closed, None] / np.sqrt(totals)

        # Mixing slices by an orthogonal matrix leaves the objective as it is; keep the strongest.
        rows = slice(None, None, -(-len(closed) // MIXING_SAMPLE))
        sample = (sums[rows].toarray() - totals[rows] * shares[pair[rows]]) * scales[rows]
        count = min(k - 1, MAX_SLICES)
        mixing = np.linalg.eigh(sample.T @ sample)[1][:, k - count :]
        mixed = (sums @ mixing - totals * (shares @ mixing)[pair]) * scales
        values = np.zeros((1 + count, len(edges)), np.float32)
        values[0] = edges
        energy = np.einsum("ij,ij", mixed, mixed, dtype=np.float64)
        values[1:, closed] = mixed.T * np.sqrt(count * (edges @ edges) / max(energy, 1e-6))
        return values.T


def _agree(first: Codes, second: Codes, k: int) -> bool:
    """Whether each group of one partition is nearly a group of the other."""
    shared = np.bincount(first * k + second, minlength=k * k).reshape(k, k)
    either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
    return bool(((shared / either).max(axis=1) >= AGREEMENT).all())


def choose(proposals: list[Proposal]) -> Proposal:
    best = max(
        proposals,
        key=lambda proposal: proposal.gain * (1 + HEAD_START * (proposal.view == "edges")) - proposal.entropy,
    )
    for dense in (proposal for proposal in proposals if proposal.view == "dense groups"):
        lost, saved = best.gain - dense.gain, best.entropy - dense.entropy
        is_tie = lost < max(NEGLIGIBLE, MARGIN * best.gain) and dense.planted_gain >= best.planted_gain
        if is_tie or (dense.gain >= KEPT_GAIN * best.gain and lost < LABEL_PRICE * saved):
            return dense
    return best

"""The best partition into a given number of groups: each view proposes one, and the likeliest wins."""

from typing import NamedTuple

import numpy as np

from ...data.labels import Codes
from ..network import Network
from ..options import Options
from ..spectral.slices import Block
from ..tuning import TUNING
from .block_model import BlockModel, Fit, Start, label_cost
from .evidence import Criterion, Evidence
from .hierarchy import Hierarchy
from .views import Context, DenseGroups, Edges, MotifSlices, ResidualSlices, TriangleCounts, View
from .weights import damped, levelled


class Proposal(NamedTuple):
    """A view's partition after refinement, and the view's own embedding, if it has one."""

    view: View
    fit: Fit
    embedding: Block | None


class Search:
    """The views of one network. They keep what can serve for another number of groups."""

    def __init__(self, network: Network, options: Options, rng: np.random.Generator) -> None:
        self.network, self.options = network, options
        self._model = BlockModel(network, damped(levelled(network)), int(rng.integers(2**63)))
        self._criterion = Criterion(self._model)
        self.hierarchy = Hierarchy(self._model)
        tol = TUNING.tol if options.tol is None else options.tol
        self._context = Context(network, self._model.weights, rng, tol, options.max_iter)
        self.edges, self.dense = Edges(self._context), DenseGroups(self._context, self.hierarchy)

    def by_edges(self, k: int, *, spectral: bool = True) -> list[Proposal]:
        """Return the proposals of the views that need no triangles; with `spectral`, `Edges` is first."""
        return self._refine([self.edges, self.dense] if spectral and k > 1 else [self.dense], k)

    def by_triangles(self, k: int, by_edges: list[Proposal]) -> list[Proposal]:
        """Return what the triangles add to the result of `by_edges`; nothing if that settles it."""
        context, init = self._context, self.options.init
        if not self._uses_triangles(k):
            return []
        if init is not None:
            return self._refine([ResidualSlices(context, init), MotifSlices(context, "triangle", init)], k)
        first, last = by_edges[0].fit.labels, by_edges[-1].fit.labels
        if _agree(first, last, k):
            return []
        residuals, counts = self._refine([ResidualSlices(context, first), TriangleCounts(context)], k)
        if not residuals.fit.rests_on_triangles:
            return [residuals, counts]
        # Roles that were half found give slices that show the other half.
        return [residuals, counts, *self._refine([ResidualSlices(context, residuals.fit.labels)], k)]

    def by_motif(self, k: int, motif: str) -> Proposal:
        """Return the proposal of another motif's slices. The block model knows none, and is not used."""
        groups = self.edges.propose(k).labels if self.options.init is None else self.options.init
        view = MotifSlices(self._context, motif, groups)
        labels, embedding = view.propose(k)
        return Proposal(view, Fit(labels, np.nan, np.nan), embedding)

    def choose(self, proposals: list[Proposal]) -> Proposal:
        """Return the proposal with the highest gain less the cost of its labels.

        Where triangles show the groups best, the edges are mere sides of triangles, and their gain
        would only mislead. Elsewhere the dense groups also win if they gain nearly as much as the
        best, with far cheaper labels.
        """
        fits, dispersion = [proposal.fit for proposal in proposals], self._model.pair_dispersion
        gains = np.array([fit.gain for fit in fits]) / dispersion
        costs = np.array([label_cost(fit.labels) for fit in fits])
        best = int(np.argmax(gains - costs))
        if fits[best].rests_on_triangles:
            gains = np.array([fit.triangle_gain for fit in fits]) / dispersion
            return proposals[int(np.argmax(gains - costs))]
        for proposal, gain, cost in zip(proposals, gains, costs, strict=True):
            cheap = gains[best] - gain < TUNING.label_price * (costs[best] - cost)
            if proposal.view is self.dense and cheap and gain > TUNING.kept_gain * gains[best]:
                return proposal
        return proposals[best]

    def evidence(self, proposal: Proposal) -> Evidence:
        return self._criterion.weigh(proposal.fit)

    def _uses_triangles(self, k: int) -> bool:
        """A table of triples of groups with more cells than there are edges would fit only noise."""
        fits = 1 < k <= TUNING.max_spectral_groups and k**3 <= len(self.network.ends)
        return self.options.motif == "triangle" and fits and bool(self.network.triangles.any())

    def _refine(self, views: list[View], k: int) -> list[Proposal]:
        sketches = [view.propose(k) for view in views]
        starts = [
            Start(sketch.labels, view.moves_by_triangles, 1 if view.is_assortative else TUNING.max_sweeps)
            for view, sketch in zip(views, sketches, strict=True)
        ]
        fits = self._model.refine(starts, k, self._uses_triangles(k))
        return list(map(Proposal, views, fits, (sketch.embedding for sketch in sketches)))


def _agree(first: Codes, second: Codes, k: int) -> bool:
    """Whether each group of one partition is nearly a group of the other, by their Jaccard index."""
    shared = np.bincount(first * k + second, minlength=k * k).reshape(k, k)
    either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
    return bool(((shared / either).max(axis=1) >= TUNING.agreement).all())

"""The best partition into a given number of groups: each view proposes one, and the likeliest wins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ..network import Network
from ..options import Options
from ..tuning import TUNING
from .block_model import BlockModel, Fit, Start, label_cost
from .evidence import Criterion, Evidence
from .hierarchy import Hierarchy
from .views import Context, DenseGroups, Edges, MotifSlices, ResidualSlices, Sketch, TriangleCounts, View


class Proposal(NamedTuple):
    """A view's partition before and after refinement."""

    view: View
    sketch: Sketch
    fit: Fit


class Search:
    """The views of one network. They keep what can serve for another number of groups."""

    def __init__(self, network: Network, options: Options, rng: np.random.Generator) -> None:
        self.network, self.options = network, options
        self._model = BlockModel(network, int(rng.integers(2**63)))
        self._criterion = Criterion(self._model)
        self.hierarchy = Hierarchy(self._model, 1 if options.is_rough else TUNING.louvain_runs)
        tol = TUNING.tol if options.tol is None else options.tol
        self._context = Context(network, rng, tol, options.max_iter)
        self.edges, self.dense = Edges(self._context), DenseGroups(self._context, self.hierarchy)

    def by_edges(self, k: int, *, spectral: bool = True) -> list[Proposal]:
        """Return the proposals of the views that need no triangles; with `spectral`, `Edges` is first."""
        return self._refine([self.edges, self.dense] if spectral and k > 1 else [self.dense], k, False)

    def with_triangles(self, k: int, by_edges: list[Proposal]) -> list[Proposal]:
        """Return the result of `by_edges` and what triangles add, all scored on the triangles too.

        Return nothing if the edges settle it.
        """
        context, init = self._context, self.options.init
        if not self._needs_triangles(k, by_edges):
            return []
        scored = [own._replace(fit=self._model.score(own.fit.labels, True)) for own in by_edges]
        if init is not None:
            views = [ResidualSlices(context, init), MotifSlices(context, "triangle", init)]
            return scored + self._refine(views, k, True)
        views = [ResidualSlices(context, by_edges[0].fit.labels), TriangleCounts(context)]
        residuals, counts = self._refine(views, k, True)
        # Roles that were half found give slices that show the other half.
        again = [ResidualSlices(context, residuals.fit.labels)] if residuals.fit.rests_on_triangles else []
        return [*scored, residuals, counts, *self._refine(again, k, True)]

    def by_motif(self, k: int, motif: str) -> Proposal:
        """Return the proposal of another motif's slices. The block model knows none, and is not used."""
        groups = self.edges.propose(k).labels if self.options.init is None else self.options.init
        view = MotifSlices(self._context, motif, groups)
        sketch = view.propose(k)
        return Proposal(view, sketch, Fit(sketch.labels, np.nan, np.nan, np.empty((0, 2))))

    def choose(self, proposals: list[Proposal]) -> Proposal:
        """Return the proposal with the highest gain less the cost of its labels.

        Where triangles show the groups best, the edges are mere sides of triangles, and their gain
        would only mislead. Elsewhere the dense groups also win if they gain nearly as much as the
        best, with far cheaper labels.
        """
        fits, dispersion = [proposal.fit for proposal in proposals], self.network.ties.dispersion
        gains = np.array([fit.gain for fit in fits]) / dispersion
        costs = np.array([label_cost(fit.labels) for fit in fits])
        best = int(np.argmax(gains - costs))
        if fits[best].rests_on_triangles:
            gains = np.array([fit.triangle_gain for fit in fits]) / dispersion
            return proposals[int(np.argmax(gains - costs))]
        dense = next((at for at, own in enumerate(proposals) if own.view is self.dense), best)
        if costs[dense] >= costs[best] or fits[dense].edge_gain <= TUNING.kept_gain * fits[best].edge_gain:
            return proposals[best]
        lost = (fits[best].edge_gain - fits[dense].edge_gain) / dispersion
        signal = self.edges.signal(len(fits[best].inside))
        return proposals[dense if lost * signal < TUNING.label_price * (costs[best] - costs[dense]) else best]

    def evidence(self, proposal: Proposal) -> Evidence:
        return self._criterion.weigh(proposal.fit)

    def confidence(self, proposal: Proposal) -> NDArray[np.float32]:
        """For each node, the lower of its probability under the block model and its share of the runs.

        The first doubts nodes whose own ties are few or divided. The second doubts whole clumps that
        could as well lie elsewhere.
        """
        labels = proposal.fit.labels
        votes = _core.support(proposal.sketch.runs, labels, int(labels.max()) + 1)
        if np.isnan(proposal.fit.gain):
            return votes
        # The runs knew nothing of what the refinement saw.
        votes[labels != proposal.sketch.labels] = 1
        return np.minimum(votes, self._model.posteriors(labels, proposal.view.moves_by_triangles))

    def _needs_triangles(self, k: int, by_edges: list[Proposal]) -> bool:
        ties = self.network.ties
        # A table of triples of groups with more cells than there are edges would fit only noise.
        fits = 1 < k <= TUNING.max_spectral_groups and k**3 <= ties.pairs.nnz / 2
        # The model of triangles knows no periods.
        if self.options.motif != "triangle" or not fits or ties.n_periods > 1:
            return False
        if self.options.init is not None:
            return bool(self.network.triangles.any())
        if self.edges.signal(k) >= TUNING.clear_signal or _agree(by_edges[0].fit, by_edges[1].fit, k):
            return False
        return bool(self.network.triangles.any() and self.network.triangles.mean() <= TUNING.max_triangles)

    def _refine(self, views: Sequence[View], k: int, use_triangles: bool) -> list[Proposal]:
        sketches = [view.propose(k) for view in views]
        starts = [
            Start(sketch.labels, view.moves_by_triangles, TUNING.max_sweeps)
            for view, sketch in zip(views, sketches, strict=True)
        ]
        return list(map(Proposal, views, sketches, self._model.refine(starts, k, use_triangles)))


def _agree(first: Fit, second: Fit, k: int) -> bool:
    """Whether each group of one partition is nearly a group of the other, by their Jaccard index."""
    shared = np.bincount(first.labels * k + second.labels, minlength=k * k).reshape(k, k)
    either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
    return bool(((shared / either).max(axis=1) >= TUNING.agreement).all())

"""The self-driven graph Volterra model, as a predictor of closures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._checks import flag, number, one_of, whole_number
from .._estimator import warn_unconverged
from .._parallel import WHOLE, Shard, map_shards
from ..data import Events
from ..data.arrays import as_array
from ..data.internal import nodes_of, project
from ..data.labels import MEMBER_COLUMNS
from ..data.query import Query
from .learning.logistic import Standardizer
from .predictor import CliquePredictor, candidate_query

#: Kernels are fitted up to the third order.
MAX_SIZE = 4
#: `solver="auto"` fits exactly up to these sizes: about a minute on two cores, and 2 GB.
MAX_AUTO_ENTRIES = 2e9
MAX_AUTO_KERNELS = 5e7


class Weighting(NamedTuple):
    half_lives: list[float]
    damp: bool
    event_weights: NDArray[np.float64] | None


class Settings(NamedTuple):
    order: int
    l1: float
    ridge: float
    step: float | None
    tol: float
    max_iter: int


@dataclass(frozen=True)
class VolterraFit:
    query: Query
    weighting: Weighting
    #: None for the pairwise solver.
    kernels: _core.Kernels | None
    #: Of each half-life's log kernels over the candidates; None where the largest kernel ranks.
    scale: Standardizer | None

    def scorer(self, events: Events, n_jobs: int | None) -> _core.Scorer:
        projection = project(events, n_jobs)
        if self.scale is None and self.kernels is not None:
            return self.kernels.largest(projection)
        return self.summed(_core.log_kernels(projection, self.weighting, self.kernels, n_jobs))

    def summed(self, logs: _core.Scorer) -> _core.Scorer:
        assert self.scale is not None
        return logs.linear(*self.scale.unscale(np.ones(len(self.weighting.half_lives))))


class VolterraClosure(CliquePredictor[VolterraFit]):
    """Ranks open sets by how much each member was expected when the others met.

    Each node's presence in an event is a logistic function of which of its neighbours, and which
    pairs of them, are present. The defaults weigh recent events more and fit to convergence;
    `VolterraClosure.paper()` is the published algorithm.

    Parameters
    ----------
    half_lives
        One model is fitted for each. An event weighs 0.5 ** (age / half_life), where its age is
        the share of events that came later.
    damp
        Whether a group that met repeatedly weighs log(1 + w) instead of w.
    l1, ridge
        The penalty is `l1 * |h| + ridge * h**2 / 2` on every kernel, intercepts included.
    solver
        "newton" converges. "gradient" takes fixed steps of length `step`. "pairwise" estimates
        the default penalty's kernels from pair weights, and stores nothing for a triangle. "auto"
        is "newton", or "pairwise" for data that would take minutes; `solver_` says which.
    tol, max_iter
        "newton" stops when no optimality condition is violated by more than `tol`; "gradient"
        when all kernels together move less than `tol`.
    ranking
        "log_sum" adds the log magnitudes of a set's kernels, standardised for each half-life.
        "largest" takes the largest magnitude.
    size
        3, or 4 for open 4-cliques and third-order kernels.
    candidates
        "open", or "wedges" to add the triples of which only two pairs have met.
    n_jobs
        Threads; by default, all usable cores.

    References
    ----------
    Coutino, Karanikolas, Leus and Giannakis (2020), "Self-driven graph Volterra models for
    higher-order link prediction".

    Examples
    --------
    >>> events = [["a", "b"], ["b", "c"], ["a", "c"], ["c", "d"]]
    >>> VolterraClosure().fit(events).top(1)[["a", "b", "c"]].to_numpy().tolist()
    [['a', 'b', 'c']]
    """

    solver_: str
    n_iter_: int

    def __init__(
        self,
        *,
        half_lives: Sequence[float] = (math.inf, 0.25, 0.06),
        damp: bool = True,
        l1: float = 0.0,
        ridge: float = 1.0,
        solver: str = "auto",
        step: float = 1e-4,
        tol: float = 1e-4,
        max_iter: int = 200,
        ranking: str = "log_sum",
        size: int = 3,
        candidates: str = "open",
        n_jobs: int | None = None,
    ) -> None:
        self.half_lives = half_lives
        self.damp = damp
        self.l1 = l1
        self.ridge = ridge
        self.solver = solver
        self.step = step
        self.tol = tol
        self.max_iter = max_iter
        self.ranking = ranking
        self.size = size
        self.candidates = candidates
        self.n_jobs = n_jobs

    @classmethod
    def paper(
        cls, l1: float = 1e-3, step: float = 1e-4, tol: float = 0.0, max_iter: int = 500, **options: Any
    ) -> Self:
        """Algorithm 1 of Coutino et al. (2020), whose λ, η, ε and k_max are the four arguments."""
        published: dict[str, Any] = {
            "half_lives": (math.inf,),
            "damp": False,
            "ridge": 0.0,
            "solver": "gradient",
            "ranking": "largest",
        }
        return cls(l1=l1, step=step, tol=tol, max_iter=max_iter, **published | options)

    def fit(
        self, events: Any, sample_weight: ArrayLike | None = None, *, y: Any = None, client: Any = None
    ) -> Self:
        """Fit every node's kernels. `sample_weight` weighs each event, in time order; `y` is ignored."""
        query, events = candidate_query(self.size, self.candidates, MAX_SIZE), self._prepare(events)
        weighting = self._check_weighting(len(events), sample_weight)
        solver = self._choose_solver(events)
        settings = Settings(
            self.size - 1,
            number("l1", self.l1),
            number("ridge", self.ridge),
            number("step", self.step, positive=True) if solver == "gradient" else None,
            number("tol", self.tol),
            whole_number("max_iter", self.max_iter, 1, 100_000),
        )
        kernels = None
        if solver != "pairwise":
            if client is not None and solver == "gradient" and settings.tol > 0:
                raise ValueError(
                    "the gradient solver's stopping rule couples all nodes; on a cluster use tol=0"
                )
            kernels, *others = map_shards(
                _fit_shard, events, weighting, settings, client=client, n_jobs=self.n_jobs
            )
            kernels = kernels.merged(others) if others else kernels
            if not kernels.converged and (solver == "newton" or settings.tol > 0):
                message = f"the fit did not reach tol={self.tol} in max_iter={self.max_iter} steps"
                warn_unconverged(message)

        if kernels is not None and self.ranking == "largest":
            self._keep(events, VolterraFit(query, weighting, kernels, None))
        else:
            logs = _core.log_kernels(project(events), weighting, kernels, self.n_jobs)
            scale = Standardizer.of_moments(*np.transpose(logs.moments(query, self.n_jobs)))
            fit = VolterraFit(query, weighting, kernels, scale)
            self._keep(events, fit, fit.summed(logs))
        self.solver_, self.n_iter_ = solver, kernels.n_steps if kernels else 0
        return self

    def _check_weighting(self, n_events: int, sample_weight: ArrayLike | None) -> Weighting:
        given = np.atleast_1d(np.asarray(self.half_lives, dtype=object)).tolist()
        half_lives = [number("half_lives", value, positive=True, high=math.inf) for value in given]
        if not 1 <= len(half_lives) <= 16:
            raise ValueError("half_lives must hold 1 to 16 numbers")
        weights = (
            None if sample_weight is None else as_array("sample_weight", sample_weight, np.float64).copy()
        )
        if weights is not None and (
            weights.shape != (n_events,) or not ((weights >= 0) & (weights <= 1e9)).all()
        ):
            raise ValueError(
                f"sample_weight must hold a number from 0 to 1e9 for each of the {n_events:,} events"
            )
        return Weighting(half_lives, flag("damp", self.damp), weights)

    def _choose_solver(self, events: Events) -> str:
        solver = one_of("solver", self.solver, ("auto", "newton", "gradient", "pairwise"))
        ranking = one_of("ranking", self.ranking, ("log_sum", "largest"))
        can_estimate = (ranking, number("l1", self.l1), number("ridge", self.ridge)) == ("log_sum", 0, 1)
        if solver == "pairwise" and not can_estimate:
            raise ValueError("solver='pairwise' needs the default l1, ridge and ranking")
        if solver != "auto":
            return solver
        projection = project(events)
        entries = _core.design_entries(projection, self.size - 1)
        too_large = entries > MAX_AUTO_ENTRIES or (
            entries > MAX_AUTO_KERNELS
            and self.size * projection.count(WHOLE, self.n_jobs)[0] > MAX_AUTO_KERNELS
        )
        return "pairwise" if too_large and can_estimate else "newton"

    def kernels(self, order: int, half_life: float | None = None) -> pd.DataFrame:
        """Return the kernels of one order, for one half-life (by default the first).

        The columns are `node`, then the term's members `a`, `b`, ..., then `value`.
        """
        fit, events = self._fitted(), self.events_
        order = whole_number("order", order, 0, fit.query.size - 1)
        half_lives = fit.weighting.half_lives
        if fit.kernels is None:
            raise ValueError("the pairwise solver stores no kernels; fit with solver='newton'")
        if half_life is not None and half_life not in half_lives:
            raise ValueError(f"half_life must be one of {half_lives}, not {half_life!r}")
        rows, values = fit.kernels.table(project(events), order, half_lives.index(half_life or half_lives[0]))
        return nodes_of(events).frame(rows, ["node", *MEMBER_COLUMNS]).assign(value=values)


def _fit_shard(
    events: Events, shard: Shard, n_jobs: int | None, weighting: Weighting, settings: Settings
) -> _core.Kernels:
    return _core.Kernels.fit(project(events, n_jobs), weighting, settings, shard, n_jobs)

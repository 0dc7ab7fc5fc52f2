"""Ranking metrics, from the closures' scores and a count of all candidates against them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Vector = NDArray[np.float64]

N_REPLICATES = 400
#: Resampling merges neighbouring scores into at most this many steps, finest at the top.
MAX_STEPS = 1000
#: With fewer closing events there is nothing to resample.
MIN_EVENTS = 3


@dataclass(frozen=True)
class Ranking:
    """One entry for each distinct score of a closure, the highest first.

    Candidates with equal scores are one step of every curve, so that their order cannot matter.
    """

    #: Closures and candidates with exactly this score.
    closures: Vector
    tied: Vector
    #: Candidates with this score or a higher one.
    reached: Vector
    n_candidates: int
    #: Each closure's entry.
    steps: NDArray[np.intp]

    @classmethod
    def from_tally(cls, levels: NDArray[np.intp], counts: NDArray[np.uint64]) -> Self:
        """Take each closure's position among the ascending distinct scores, and their tally."""
        falling = counts[::-1].astype(np.float64)
        steps = len(counts) // 2 - 1 - levels
        closures = np.bincount(steps).astype(np.float64)
        return cls(closures, falling[1::2], np.cumsum(falling)[1::2], int(counts.sum()), steps)

    @property
    def others_reached(self) -> Vector:
        return self.reached - np.cumsum(self.closures)

    @property
    def n_others(self) -> int:
        return self.n_candidates - len(self.steps)

    @property
    def average_precision(self) -> float:
        return float(self.closures @ (np.cumsum(self.closures) / self.reached)) / len(self.steps)

    @property
    def lift(self) -> float:
        return self.average_precision * self.n_candidates / len(self.steps)

    @property
    def roc_auc(self) -> float:
        beaten = self.n_others - self.others_reached + (self.tied - self.closures) / 2
        return float(self.closures @ beaten) / (len(self.steps) * self.n_others) if self.n_others else np.nan

    def precision_at(self, k: int) -> float:
        """The expected share of closures among the best `k`, if ties are broken at random."""
        k = min(k, self.n_candidates)
        return float(self.closures @ np.clip((k - self.reached + self.tied) / self.tied, 0, 1)) / k

    def curve(self) -> pd.DataFrame:
        """The points just before and after each step, so that straight lines between them are exact."""
        found = np.cumsum(self.closures)
        found = np.column_stack([found - self.closures, found]).ravel()
        picked = np.column_stack([self.reached - self.tied, self.reached]).ravel()
        found, picked = found[picked > 0], picked[picked > 0]
        rates = {"recall": found / len(self.steps), "precision": found / picked}
        return pd.DataFrame(rates | {"false_positive_rate": (picked - found) / max(self.n_others, 1)})

    def resampled_lifts(self, events: NDArray[np.intp], seed: int) -> Vector:
        """A Bayesian bootstrap of the closing events, since each may close many candidates."""
        n_events = int(events.max()) + 1
        if n_events < MIN_EVENTS:
            return np.full(N_REPLICATES, np.nan)
        n = len(self.closures)
        ends = (
            np.arange(n)
            if n <= MAX_STEPS
            else np.unique(np.geomspace(1, n, MAX_STEPS).round().astype(int)) - 1
        )
        entries = np.ones(len(events)), (np.searchsorted(ends, self.steps), events)
        closed_by = sparse.csr_array(entries, shape=(len(ends), n_events))
        others = self.others_reached[ends, None]

        def lifts(weights: Vector) -> Vector:
            closures = closed_by @ weights
            found = np.cumsum(closures, axis=0)
            precision = (closures * found / (found + others)).sum(axis=0) / found[-1]
            return np.asarray(precision * (found[-1] + self.n_others) / found[-1])

        rng = np.random.default_rng(seed)
        draws = np.concatenate(
            [lifts(rng.standard_exponential((n_events, 20))) for _ in range(N_REPLICATES // 20)]
        )
        return np.asarray(draws * self.lift / lifts(np.ones((n_events, 1))))

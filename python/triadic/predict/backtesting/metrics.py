"""Ranking metrics, from the closures' scores and a count of all candidates against them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Vector = NDArray[np.float64]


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
    n_candidates: float
    #: For each known closure: its entry, the event that made it, and how many closures it stands for.
    steps: NDArray[np.intp]
    events: NDArray[np.intp]
    stand_for: Vector
    #: The closures that the method did not list, which tie at the bottom and are the last known ones.
    n_missed: int = 0
    #: If there is a list, the closures that one event makes among those on it.
    event_size: float | None = None

    @classmethod
    def from_tally(
        cls, levels: NDArray[np.intp], counts: NDArray[Any], events: NDArray[Any], stand_for: Vector
    ) -> Self:
        """Take each closure's position among the ascending distinct scores, and the tally of those."""
        falling, steps = counts[::-1].astype(np.float64), len(counts) // 2 - 1 - levels
        closures, events = (
            np.bincount(steps, stand_for).astype(np.float64),
            np.unique(events, return_inverse=True)[1],
        )
        return cls(closures, falling[1::2], np.cumsum(falling)[1::2], falling.sum(), steps, events, stand_for)

    @property
    def n_closures(self) -> float:
        return float(self.closures.sum())

    @property
    def recall(self) -> float:
        """The share of closures that the method listed."""
        return 1 - self.n_missed / self.n_closures

    @property
    def others_reached(self) -> Vector:
        return np.maximum(self.reached - np.cumsum(self.closures), 0)

    @property
    def n_others(self) -> float:
        return self.n_candidates - self.n_closures

    @property
    def average_precision(self) -> float:
        found = np.cumsum(self.closures)
        return float(self.closures @ (found / (found + self.others_reached))) / self.n_closures

    @property
    def lift(self) -> float:
        return self.average_precision * self.n_candidates / self.n_closures

    @property
    def roc_auc(self) -> float:
        beaten = self.n_others - self.others_reached + (self.tied - self.closures) / 2
        return float(self.closures @ beaten) / (self.n_closures * self.n_others) if self.n_others else np.nan

    def precision_at(self, k: int) -> float:
        """The expected share of closures among the best `k`, if ties are broken at random."""
        k = int(min(k, self.n_candidates))
        return float(self.closures @ np.clip((k - self.reached + self.tied) / self.tied, 0, 1)) / k

    def curve(self) -> pd.DataFrame:
        """The points just before and after each step, so that straight lines between them are exact."""
        found = np.cumsum(self.closures)
        found = np.column_stack([found - self.closures, found]).ravel()
        picked = np.column_stack([self.reached - self.tied, self.reached]).ravel()
        found, picked = found[picked > 0], picked[picked > 0]
        rates = {"recall": found / self.n_closures, "precision": found / picked}
        return pd.DataFrame(rates | {"false_positive_rate": (picked - found) / max(self.n_others, 1)})

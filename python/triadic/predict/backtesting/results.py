"""What a back-test returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import one_of, plural, printable
from ..._notebook import as_html
from .intervals import Replicates
from .metrics import Ranking


@dataclass(frozen=True, repr=False)
class Cut:
    """The back-test at one cut."""

    #: The time of the past's last event, and the share of all events in the past, after ties.
    time: Any
    fraction: float
    n_candidates: int
    n_closures: int
    #: The sets that first met after the cut, candidates or not.
    n_new: int
    #: Whether all sets of the past's nodes were candidates. The closures are then those that met.
    over_all_sets: bool
    table: pd.DataFrame
    rankings: dict[str, Ranking] = field(compare=False)
    replicates: dict[str, Replicates] = field(compare=False)

    def __repr__(self) -> str:
        counts = f"{self.n_closures:,} of {plural(self.n_candidates, 'candidate')} closed"
        if self.over_all_sets:
            counts = f"{plural(self.n_closures, 'set')} of known nodes met after it"
        return f"Cut at {self.time} ({self.fraction:.1%} of events): {counts}."


@dataclass(frozen=True, repr=False, eq=False)
class Backtest:
    """The result of `backtest`. Over several cuts, counts are sums and metrics are means."""

    #: One row for each method, the best lift first; `lift_low` to `lift_high` is a 95% interval,
    #: and `beats_chance` says whether all of it lies above 1.
    table: pd.DataFrame
    cuts: tuple[Cut, ...]
    k: int
    #: What was left out or could not be measured, in words.
    notes: tuple[str, ...]

    @property
    def n_candidates(self) -> int:
        return sum(cut.n_candidates for cut in self.cuts)

    @property
    def n_closures(self) -> int:
        return sum(cut.n_closures for cut in self.cuts)

    @property
    def coverage(self) -> float:
        """The share of the newly met sets that were candidates: no method can find the others."""
        n_new = sum(cut.n_new for cut in self.cuts)
        return self.n_closures / n_new if n_new else np.nan

    def curve(self, method: str) -> pd.DataFrame:
        """Return a method's `recall`, `precision` and `false_positive_rate` at the last cut."""
        measured = [cut.rankings for cut in self.cuts if cut.rankings]
        if not measured:
            raise ValueError(" ".join(self.notes))
        return measured[-1][one_of("method", method, measured[-1])].curve()

    def to_frame(self) -> pd.DataFrame:
        """Return `table`."""
        return self.table

    def describe(self) -> list[str]:
        """Return the cuts, the coverage and the notes as sentences."""
        coverage = (
            [f"They are {self.coverage:.1%} of the sets that first met later."] if self.n_closures else []
        )
        if self.n_closures and self.cuts[0].over_all_sets:
            coverage = ["Recall is the share of them that a method listed; the rest count as misses."]
        return [*map(repr, self.cuts), *coverage, *self.notes]

    def _shown(self) -> pd.DataFrame:
        table = self.table.rename(index=lambda name: printable(str(name))).rename_axis(None).round(3)
        if self.cuts[0].over_all_sets:
            # Nearly all sets are hopeless, so that lifts are huge and ROC-AUC only repeats the recall.
            table = table[["precision_at_k", "recall", "average_precision", "beats_chance", "seconds"]]
            # A short list may hold very few of the sets that met, and still nothing else.
            table = table.assign(recall=[float(f"{share:.3g}") for share in self.table.recall])
        return table.rename(columns={"precision_at_k": f"precision_at_{self.k}"})

    def __repr__(self) -> str:
        return "\n".join([*self.describe(), *(["", self._shown().to_string()] if self.n_closures else [])])

    def _repr_html_(self) -> str:
        return as_html(self.describe(), *[self._shown()] * bool(self.n_closures))

"""Why a set got its probability."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from .._checks import plural, printable, separator
from .._notebook import as_html
from .learning.horizon import Horizon
from .learning.model import Model
from .record import MAX_PAIRED, Record


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """The probability is `ceiling * sigmoid(baseline + the sum of the contributions)`."""

    members: tuple[Hashable, ...]
    #: NaN for a set that is no candidate of the model; `reasons` then says what is known of it.
    probability: float
    #: The number of further events within which the probability holds; None for a missing member.
    horizon: int | None
    #: The answer in one line, and the facts behind it as sentences.
    headline: str
    reasons: tuple[str, ...]
    #: The times at which the set has met; their positions, if the events have only an order.
    met_at: pd.Index
    #: The log-odds of a candidate whose features are all average.
    baseline: float
    ceiling: float
    #: Every feature's value, on a log scale, and contribution.
    features: pd.DataFrame
    #: Every event of every pair: `a`, `b`, `time` and the event's `size`.
    meetings: pd.DataFrame

    @property
    def pairs(self) -> pd.DataFrame:
        """For each pair of the first ten members, its number of events and the first and last time."""
        rows = []
        for pair, (a, b) in enumerate(combinations(self.members[:MAX_PAIRED], 2)):
            times = self.meetings.time[self.meetings.index == pair]
            rows.append((a, b, len(times), times.min(), times.max()))
        return pd.DataFrame(rows, columns=["a", "b", "events", "first", "last"])

    @property
    def contributions(self) -> "pd.Series[float]":
        """The contributions summed over half-lives and statistics, the most favourable first."""
        names = (self.features.subject + "' " + self.features.feature).str.removeprefix("set' ")
        sums = self.features.contribution.groupby(names.rename("feature")).sum(min_count=1)
        return sums.dropna().sort_values(ascending=False)

    def main_reasons(self, count: int = 6) -> pd.DataFrame:
        """Return the contributions of largest magnitude, rounded for display."""
        largest = self.contributions[
            lambda values: values.abs().rank(ascending=False, method="first") <= count
        ]
        return largest.round(2).rename("log-odds").reset_index()

    def __repr__(self) -> str:
        return "\n".join(map(printable, [self.headline, *(f"- {reason}" for reason in self.reasons)]))

    def _repr_html_(self) -> str:
        return as_html([self.headline], items=self.reasons)


def explain(record: Record, features: pd.DataFrame, model: Model, probability: float) -> Explanation:
    """Join a set's facts and its features' values. A probability of NaN means that it is no candidate."""
    texts, again = list(map(str, record.members)), "again " * bool(len(record.meetings))
    names = separator(texts).join(texts)
    contributions = model.slopes * (features.value - model.means)
    if math.isnan(probability):
        why = "have already met" if again else "are not among this model's candidates"
        headline, contributions = f"{names}: no probability, since they {why}", math.nan
    elif not model.evidence:
        headline = f"{names}: no sign that they will meet {again}{record.horizon}, as no such set has lately"
    else:
        exactly = "as exactly this group " * record.alone
        headline = f"{names}: {percent(probability)} to meet {again}{exactly}{record.horizon}"
    return Explanation(
        members=record.members,
        probability=probability,
        horizon=record.horizon.n_events,
        headline=headline,
        reasons=record.sentences(),
        met_at=record.met_at,
        baseline=model.baseline,
        ceiling=model.ceiling,
        features=features.assign(contribution=contributions),
        meetings=record.pair_events(),
    )


def percent(probability: float) -> str:
    """Never rounds to certainty, either way."""
    return (
        "under 0.1%" if probability < 0.001 else "over 99.9%" if probability > 0.999 else f"{probability:.1%}"
    )


def meaning_of_scores(outcome: str, horizon: Horizon, evidence: int) -> str:
    if not evidence:
        return (
            "No set like these has met lately, so there is no sign that any will. The scores only rank them."
        )
    return (
        f"The score is the probability of {outcome} {horizon}. "
        f"It rests on {plural(evidence, 'past event')} at which such a set met."
    )

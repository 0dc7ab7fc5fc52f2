"""Every hand-set number of the learned predictors. docs/accuracy.md gives what each mechanism is worth."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    #: The longest finite half-life, as a share of the past, and the ratio of each to the next.
    half_life: float = 0.2
    half_life_ratio: float = 5.0
    #: Added to a count before its logarithm; for a half-life h, this times the root of h.
    floor: float = 0.25
    #: Training windows go back until they cover this share of the events, or there are this many.
    reach: float = 0.5
    max_windows: int = 10
    #: A window's examples: the most that met, and the most that did not.
    n_met: int = 1000
    n_unmet: int = 3000
    #: Added to a feature's deviation, so that one which hardly varies is not blown up.
    min_deviation: float = 0.1
    #: The precision of the normal prior on each standardised weight.
    shrinkage: float = 400.0
    #: Normal priors, as mean and deviation, on the log of the calibration's slope and on the
    #: log-odds of its ceiling. The slope is below 1, since the future differs from any window.
    log_slope: tuple[float, float] = (-0.25, 0.25)
    ceiling_odds: tuple[float, float] = (0.0, 1.0)
    #: For the rate of meeting, each window counts this much less than the next.
    recency: float = 0.5
    #: With no evidence, the rate is as if there were this many more candidates, so that a lone one
    #: is no even bet.
    fewest_candidates: int = 10
    #: The length of the forecaster's shortlist, and its least length for each row that is asked for.
    shortlist: int = 40_000
    sets_per_row: int = 5
    #: Completion is trained on cuts at these shares of the events, with this many questions each.
    completion_cuts: tuple[float, ...] = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4)
    n_questions: int = 350
    #: The precision of the normal prior on each of its weights, and the fixed weight that it adds to
    #: the plain share of the members' events.
    completion_shrinkage: float = 300.0
    hedge: float = 0.3


SETTINGS = Settings()

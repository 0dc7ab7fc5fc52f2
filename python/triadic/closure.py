"""The closure task under one name: its predictors, its baselines and its back-test."""

from .predict import (
    HEURISTICS,
    Backtest,
    ClosureRanker,
    Explanation,
    Heuristic,
    VolterraClosure,
    backtest,
    local_scores,
)

__all__ = [
    "HEURISTICS",
    "Backtest",
    "ClosureRanker",
    "Explanation",
    "Heuristic",
    "VolterraClosure",
    "backtest",
    "local_scores",
]

"""Which groups form next: predictors, and the back-test that compares them."""

from .backtesting import backtest
from .explanation import Explanation
from .heuristic import HEURISTICS, Heuristic, local_scores
from .ranker import ClosureRanker
from .results import Backtest
from .volterra import VolterraClosure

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

"""Which groups form next: predictors, and the back-test that compares them."""

from .backtesting import Backtest, backtest
from .baselines import HEURISTICS, Heuristic, local_scores
from .explanation import Explanation
from .forecaster import Forecaster
from .ranker import ClosureRanker
from .volterra import VolterraClosure

__all__ = [
    "HEURISTICS",
    "Backtest",
    "ClosureRanker",
    "Explanation",
    "Forecaster",
    "Heuristic",
    "VolterraClosure",
    "backtest",
    "local_scores",
]

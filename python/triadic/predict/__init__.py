"""Which groups form next: predictors, and the back-test that compares them."""

from .backtesting import Backtest, backtest
from .baselines import HEURISTICS, Heuristic, local_scores
from .completion import Completer, CompletionBacktest, backtest_completion
from .explanation import Explanation
from .forecaster import Forecaster
from .ranker import ClosureRanker
from .volterra import VolterraClosure

__all__ = [
    "HEURISTICS",
    "Backtest",
    "ClosureRanker",
    "Completer",
    "CompletionBacktest",
    "Explanation",
    "Forecaster",
    "Heuristic",
    "VolterraClosure",
    "backtest",
    "backtest_completion",
    "local_scores",
]

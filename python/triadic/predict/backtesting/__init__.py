"""How well each method would have done, had it been run at a cut in the past."""

from .methods import METHODS, make_predictor
from .results import Backtest
from .run import backtest

__all__ = ["METHODS", "Backtest", "backtest", "make_predictor"]

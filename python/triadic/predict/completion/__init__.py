"""Who else belongs in a group."""

from .backtesting import CompletionBacktest, backtest_completion
from .completer import Completer

__all__ = ["Completer", "CompletionBacktest", "backtest_completion"]

"""What each command does: read, make one library call, and show the result."""

from argparse import Namespace
from collections.abc import Callable
from importlib import import_module

from ... import _core
from ..terminal import Report
from .output import check_output

Command = Callable[[Namespace], None]

#: The module of each command. Only the one that runs is imported.
_MODULES = {
    "demo": "demo",
    "info": "reading",
    "predict": "predicting",
    "backtest": "predicting",
    "suggest": "suggesting",
    "cluster": "communities",
    "track": "communities",
    "report": "report",
}


def load(name: str) -> Command:
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def run(command: Command, arguments: Namespace, report: Report | None) -> None:
    check_output(arguments)
    _core.set_progress(report)
    try:
        command(arguments)
    finally:
        _core.set_progress(None)

"""What each command does: read, make one library call, and show the result."""

import sys
from argparse import Namespace
from importlib import import_module

from ... import _core
from ..terminal import clear_progress, show_progress
from .output import check_output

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


def run(arguments: Namespace) -> None:
    check_output(arguments)
    command = getattr(import_module(f".{_MODULES[arguments.command]}", __name__), arguments.command)
    _core.set_progress(show_progress if sys.stderr.isatty() else None)
    try:
        command(arguments)
    finally:
        _core.set_progress(None)
        clear_progress()

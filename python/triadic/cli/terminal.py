"""Text and progress on a terminal."""

import sys
from typing import TextIO

from .._checks import printable

_CLEAR_LINE = "\r\x1b[K"
_BAR_WIDTH = 30


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text, so that no label from a file can send the terminal a command."""
    stream = stream or sys.stdout
    clear_progress()
    text = "\n".join(map(printable, text.split("\n")))
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)


class _Bar:
    shown = False


def show_progress(task: str, done: int, total: int) -> None:
    share = min(done / max(total, 1), 1)
    filled = round(_BAR_WIDTH * share)
    sys.stderr.write(f"{_CLEAR_LINE}{task:<22} [{'#' * filled:<{_BAR_WIDTH}}] {share:4.0%}")
    sys.stderr.flush()
    _Bar.shown = True


def clear_progress() -> None:
    if _Bar.shown:
        sys.stderr.write(_CLEAR_LINE)
        sys.stderr.flush()
        _Bar.shown = False

"""Text and progress on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, RLock, Thread
from typing import TextIO

from .._checks import printable

_CLEAR_LINE = "\r\x1b[K"
_BAR_WIDTH = 30
#: In seconds: a shorter command shows no progress, and a longer one redraws it this often.
_DELAY, _TICK = 0.8, 0.2

#: Takes the name of the core's task, and its items that are done and in all.
Report = Callable[[str, int, int], None]


class _Line:
    """The line of progress, which must make way for other text."""

    lock = RLock()
    shown = ""

    @classmethod
    def draw(cls, text: str) -> None:
        with cls.lock:
            if text != cls.shown:
                sys.stderr.write(_CLEAR_LINE + text)
                sys.stderr.flush()
                cls.shown = text


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text, so that no label from a file can send the terminal a command."""
    stream = stream or sys.stdout
    text = "\n".join(map(printable, text.split("\n")))
    encoding = stream.encoding or "utf-8"
    with _Line.lock:
        _Line.draw("")
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)


@contextmanager
def progress(command: str) -> Iterator[Report | None]:
    """On a terminal, show the time that has passed, and the task that was reported since the last look.

    A thread draws it, so that it moves also while Python, NumPy or a cluster is at work.
    """
    if not sys.stderr.isatty():
        yield None
        return
    start, ended, task = time.monotonic(), Event(), ""

    def report(name: str, done: int, total: int) -> None:
        nonlocal task
        share = min(done / max(total, 1), 1)
        task = f"  {name:<22} [{'#' * round(_BAR_WIDTH * share):<{_BAR_WIDTH}}] {share:4.0%}"

    def keep_drawing() -> None:
        nonlocal task
        ended.wait(_DELAY - _TICK)
        while not ended.wait(_TICK):
            text, task = f"{command} {time.monotonic() - start:.1f} s{task}", ""
            _Line.draw(text)

    thread = Thread(target=keep_drawing, daemon=True)
    thread.start()
    try:
        yield report
    finally:
        ended.set()
        thread.join()
        _Line.draw("")

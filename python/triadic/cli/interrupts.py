"""Ctrl-C ends a command at once, also inside a long call of NumPy or SciPy, where Python cannot raise."""

import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread, current_thread, main_thread

from .terminal import say

#: The seconds that a command gets to stop in good order.
_GRACE = 0.6


def interrupted() -> int:
    """Say so, and return the exit status."""
    say("triadic: interrupted", sys.stderr)
    return 130


@contextmanager
def watching() -> Iterator[None]:
    """End the process if the block has not ended soon after Ctrl-C. Outputs only ever appear whole."""
    if current_thread() is not main_thread():
        yield
        return
    (reader, writer), ended = socket.socketpair(), Event()

    def watch() -> None:
        with reader:
            while numbers := reader.recv(64):
                if signal.SIGINT in numbers and not ended.wait(_GRACE):
                    os._exit(interrupted())

    with writer:
        writer.setblocking(False)
        previous = signal.set_wakeup_fd(writer.fileno())
        Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            signal.set_wakeup_fd(previous)
            # A forked worker may still hold the socket, so closing it is not enough to end the watch.
            writer.shutdown(socket.SHUT_WR)

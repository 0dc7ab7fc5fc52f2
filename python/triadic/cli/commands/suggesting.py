"""`suggest`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

import triadic as td

from ... import describe
from ...data.internal import nodes_of
from ...data.labels import Nodes
from ...io.git import is_repository, tracked_files
from ..terminal import say
from .naming import find_nodes
from .output import save, show
from .reading import read_input


def suggest(arguments: Namespace) -> None:
    if arguments.backtest and (arguments.group or arguments.among):
        raise ValueError("--backtest hides members of its own choice, so name no nodes")
    events = read_input(td.read_events, arguments)
    if arguments.backtest:
        result = td.backtest_completion(events, k=arguments.top, n_jobs=arguments.jobs)
        say(repr(result))
        return save(result, arguments)
    nodes, texts = nodes_of(events), arguments.group
    among = find_nodes(arguments.among, nodes) if arguments.among else None
    if is_repository(arguments.file):
        texts = [_within(arguments.file, text, nodes) for text in texts]
        among = among or [*tracked_files(arguments.file)]
    members = find_nodes(texts, nodes)
    completer = td.Completer(n_jobs=arguments.jobs).fit(events)
    found = completer.suggest(members, arguments.top, among=among)
    if found.empty:
        say("There is no other node to suggest.")
    else:
        if not arguments.output:
            show(describe.ranked(found))
        say(completer.describe(), sys.stderr)
    return save(found, arguments)


def _within(repository: str, text: str, nodes: Nodes) -> str:
    """A shell completes a path from the current folder, but git names it from the top."""
    if nodes.match(text) is not None:
        return text
    path = Path(os.path.relpath(Path(text).resolve(), Path(repository).expanduser().resolve())).as_posix()
    return text if nodes.match(path) is None else path

"""`report`."""

import sys
from argparse import Namespace
from pathlib import Path

from ...io import read
from ...report import save
from ..terminal import say
from .reading import read_input


def report(arguments: Namespace) -> None:
    options = {name: getattr(arguments, name) for name in ("top", "size", "candidates", "period")}
    title = Path(arguments.file).resolve().name
    save(
        read_input(read, arguments),
        arguments.output,
        title,
        n_clusters=arguments.clusters,
        n_jobs=arguments.jobs,
        **options,
    )
    say(f"Wrote {arguments.output}", sys.stderr)

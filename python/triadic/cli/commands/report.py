"""`report`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from ...io import read
from ...io.git import is_repository, tracked_files
from ...report import save
from ..terminal import say
from .output import files_of
from .reading import attributes_of, read_input

_OPTIONS = ("nouns", "top", "size", "candidates", "horizon", "horizon_time", "period")


def report(arguments: Namespace) -> None:
    data, files = read_input(read, arguments), files_of(arguments)
    options: dict[str, Any] = {}
    if all(map(is_repository, files)):
        options = {
            "nouns": ("file", "commit"),
            "among": [own for file in files for own in tracked_files(file)],
        }
    options |= {name: value for name in _OPTIONS if (value := getattr(arguments, name)) is not None}
    name = Path(arguments.file).resolve().name + f" and {len(files) - 1} more" * (len(files) > 1)
    save(
        data,
        arguments.output,
        arguments.title or name,
        attributes=attributes_of(arguments, data),
        n_clusters=arguments.clusters,
        n_jobs=arguments.jobs,
        **options,
    )
    say(f"Wrote {arguments.output}", sys.stderr)

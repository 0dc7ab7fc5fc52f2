"""Shows and saves a command's result."""

import errno
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from ...io.formats.records import parquet_files
from ...io.formats.saving import TABLE_WRITERS
from ...io.writer import write
from ..terminal import say

_OTHER_OUTPUTS = {"info": [".hif", ".graphml"], "cluster": [".graphml"]}


def files_of(arguments: Namespace) -> list[str]:
    return [arguments.file, *arguments.more_files]


def check_output(arguments: Namespace) -> None:
    if getattr(arguments, "output", None):
        for source in filter(
            None, (*files_of(arguments), arguments.attributes, getattr(arguments, "across", None))
        ):
            _check_output(Path(arguments.output).expanduser(), Path(source).expanduser(), arguments.command)


def _check_output(output: Path, source: Path, command: str) -> None:
    """Fail before the work, not after it."""
    suffixes = (
        [".html", ".htm"] if command == "report" else [*TABLE_WRITERS, *_OTHER_OUTPUTS.get(command, [])]
    )
    if output.suffix.lower() not in suffixes:
        raise OSError(errno.EINVAL, f"the output must end in one of {', '.join(suffixes)}", str(output))
    if not output.parent.is_dir():
        raise OSError(errno.ENOENT, "its folder does not exist", str(output))
    inputs = parquet_files(source) if source.is_dir() and output.suffix.lower() == ".parquet" else [source]
    if output.exists() and any(own.exists() and output.samefile(own) for own in inputs):
        raise OSError(errno.EEXIST, "the output would replace the input", str(output))


def show(table: pd.DataFrame) -> None:
    say(table.to_string(index=False, na_rep=""))


def save(result: Any, arguments: Namespace, **options: Any) -> None:
    if arguments.output:
        write(result, arguments.output, **options)
        say(f"Wrote {arguments.output}", sys.stderr)

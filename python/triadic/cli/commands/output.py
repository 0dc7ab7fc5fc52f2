"""Shows and saves a command's result."""

import errno
import sys
from argparse import Namespace
from collections.abc import Sequence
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


def check_destination(path: Path, suffixes: Sequence[str], name: str) -> None:
    """Fail before the work, not after it."""
    if path.suffix.lower() not in suffixes:
        raise OSError(errno.EINVAL, f"the {name} must end in one of {', '.join(suffixes)}", str(path))
    if not path.parent.is_dir():
        raise OSError(errno.ENOENT, "its folder does not exist", str(path))


def check_output(arguments: Namespace) -> None:
    if not getattr(arguments, "output", None):
        return
    output, command = Path(arguments.output).expanduser(), arguments.command
    tables = [*TABLE_WRITERS, *_OTHER_OUTPUTS.get(command, [])]
    check_destination(output, [".html", ".htm"] if command in {"report", "demo"} else tables, "output")
    if command == "demo":
        return
    for name in filter(
        None, (*files_of(arguments), arguments.attributes, getattr(arguments, "across", None))
    ):
        source = Path(name).expanduser()
        inputs = (
            parquet_files(source) if source.is_dir() and output.suffix.lower() == ".parquet" else [source]
        )
        if output.exists() and any(own.exists() and output.samefile(own) for own in inputs):
            raise OSError(errno.EEXIST, "the output would replace the input", str(output))


def show(table: pd.DataFrame) -> None:
    say(table.to_string(index=False, na_rep=""))


def save(result: Any, arguments: Namespace, **options: Any) -> None:
    if arguments.output:
        write(result, arguments.output, **options)
        say(f"Wrote {arguments.output}", sys.stderr)

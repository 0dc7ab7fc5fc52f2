"""Spells the library's keywords as the command's flags."""

import shlex
from argparse import Namespace
from dataclasses import fields
from typing import Any

from .._advice import Choice

#: The keywords whose flags have other names.
_RENAMED = {"n_clusters": "clusters", "n_jobs": "jobs"}


def as_flags(choice: Choice, arguments: Namespace) -> str | None:
    """Return the choice as a shell takes it, or None if this command lacks one of its options."""
    from ..io.options import Options

    named = {_RENAMED.get(keyword, keyword): value for keyword, value in choice.items()}
    if not named.keys() <= {*vars(arguments), *(field.name for field in fields(Options))}:
        return None
    return " ".join(_flag(name.replace("_", "-"), value) for name, value in named.items())


def _flag(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    if isinstance(value, list | tuple):
        return " ".join(_flag(name, item) for item in value)
    text = "..." if value is ... else shlex.quote(str(value))
    # After a space, a value that starts with a dash would be taken for another flag.
    return f"--{name}{'=' if str(value).startswith('-') else ' '}{text}"

"""Recognises the exports of other programs by their header. They are listed in exports.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from ..options import listed
from ..table import squeeze

#: `write` adds this column where reading would otherwise change a label or lose a row.
LABEL_TYPE = "label_type"


@cache
def known_exports() -> list[dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("exports.toml").read_text("utf-8"))["export"]


def find_export(header: list[str]) -> tuple[str | None, dict[str, Any]]:
    """Return the program that writes this header, if any, and the options that read it."""
    own = {squeeze(name): name for name in header}
    for export in known_exports():
        if all(squeeze(name) in own for name in export["has"]):
            options = {key: value for key, value in export.items() if key not in {"name", "has"}}
            for role in options.keys() & {"members", "time"}:
                present = (
                    [own[name] for name in map(squeeze, listed(columns)) if name in own]
                    for columns in options[role]
                )
                options[role] = next(filter(None, present), None)
            return export["name"], options
    return None, {}


def is_exact(header: list[str]) -> bool:
    """Whether `write` made this header, and marked its labels as exact."""
    return header[:2] in (["event", "node"], ["source", "target"]) and header[-1] == LABEL_TYPE

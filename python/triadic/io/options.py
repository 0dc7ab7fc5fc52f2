"""What a user can say about a source, where it is not clear by itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal

Columns = str | int | Sequence[str | int]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `read_events` and `read_graph`; docs/inputs.md describes each."""

    format: str | None = None
    event: Columns | None = None
    node: str | int | None = None
    members: Columns | None = None
    time: Columns | Literal[False] | None = None
    weight: str | int | Literal[False] | None = None
    header: bool | None = None
    sep: str | None = None
    member_sep: str | None = None
    encoding: str = "utf-8"
    ignore_case: bool | None = None
    dayfirst: bool | None = None
    sheet: str | None = None
    directed: bool | None = None
    missing: float | Sequence[float] | None = None
    window: Any = None
    max_size: int | None = None


@dataclass
class Reading:
    """One source being read: what was asked for, and what has been found out so far."""

    options: Options
    wanted: Literal["events", "graph"] | None
    notes: list[str] = field(default_factory=list)
    #: Contacts are put into windows before they become events.
    windowed: bool = False


def listed(columns: Columns | None) -> list[str]:
    """Return the names that an option gives; columns without a header are named from 1."""
    if columns is None or isinstance(columns, bool):
        return []
    if isinstance(columns, str | Integral):
        return [str(columns)]
    if not isinstance(columns, Iterable):
        raise TypeError(f"a column is given by its name or its number, not by {columns!r}")
    return [str(name) for name in columns]

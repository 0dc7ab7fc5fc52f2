"""What a user can say about a source, where it is not clear by itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Literal, Self, SupportsInt, get_args

from .._advice import Omission
from .._checks import one_of, plural
from ..data.times import TIME_UNITS

Columns = str | int | Sequence[str | int]
Wanted = Literal["events", "graph"] | None
Shape = Literal["long", "wide", "groups", "contacts", "edges", "adjlist", "matrix", "onehot", "incidence"]

SHAPES: tuple[Shape, ...] = get_args(Shape)
#: The formats of text files, and what they are called in messages.
FORMATS = {
    "hif": "HIF",
    "json": "JSON",
    "jsonl": "JSON Lines",
    "konect": "KONECT",
    "mtx": "Matrix Market",
    "graphml": "GraphML",
    "gml": "GML",
    "pajek": "Pajek",
    "gexf": "GEXF",
    "dl": "UCINET DL",
    "edgelist": "networkx's edge list",
    "ris": "RIS",
    "wos": "Web of Science plain text",
    "medline": "PubMed's MEDLINE format",
    "bibtex": "BibTeX",
    "mbox": "mbox",
}
_CHOICES = {
    "format": (*SHAPES, *FORMATS),
    "undated": ("skip",),
    "several_times": ("first", "last"),
    "time_unit": TIME_UNITS,
    "unkeyed": ("skip", "above"),
    "long_rows": ("skip", "trim", "join"),
}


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
    comments: bool | None = None
    sep: str | None = None
    member_sep: str | None = None
    encoding: str = "utf-8"
    ignore_case: bool | None = None
    dayfirst: bool | None = None
    date_format: str | None = None
    time_unit: str | None = None
    undated: Literal["skip"] | None = None
    several_times: Literal["first", "last"] | None = None
    unkeyed: Literal["skip", "above"] | None = None
    long_rows: Literal["skip", "trim", "join"] | None = None
    sheet: str | None = None
    relation: str | None = None
    directed: bool | None = None
    missing: float | str | Sequence[float | str] | None = None
    window: Any = None
    max_size: int | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) is not None:
                one_of(name, getattr(self, name), choices)

    @property
    def names_members(self) -> bool:
        return self.node is not None or self.members is not None

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        """Fill in the options that were not given. Those about members hold only for their own columns."""
        void = {"node", "members", "member_sep", "long_rows"} if self.names_members else set()
        unset = [name for name in defaults if getattr(self, name) is None and name not in void]
        return replace(self, **{name: defaults[name] for name in unset})


@dataclass(frozen=True)
class Reading:
    """One source being read: what was asked for, and the notes on it so far."""

    options: Options
    wanted: Wanted
    notes: list[str] = field(default_factory=list)
    #: Whether these are only some of the rows, which may then all be skipped, or all be lone members.
    is_part: bool = False

    def skipped(self, count: SupportsInt, noun: str, reason: str = "") -> None:
        """Count a part of the source that is not in the result."""
        if int(count):
            self.notes.append(Omission(f"skipped {plural(int(count), noun)} {reason}".rstrip()))


def listed(values: Any) -> list[str]:
    """Return the names that an option gives; columns are also numbered from 1."""
    if values is None or isinstance(values, bool):
        return []
    if isinstance(values, str | Integral):
        return [str(values)]
    if not isinstance(values, Iterable):
        raise TypeError(f"a column is given by its name or its number, not by {values!r}")
    return [str(name) for name in values]


def listed_values(values: Any) -> list[str]:
    """Return the values that `missing` gives, as cells spell them."""
    own = [] if values is None else [values] if isinstance(values, str | Real) else values
    return [value if isinstance(value, str) else f"{value:.15g}" for value in own]

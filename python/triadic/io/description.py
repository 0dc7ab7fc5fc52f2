"""What a source was understood to hold. Inference makes it, and reading obeys it."""

from dataclasses import dataclass, field

from .._notebook import as_html
from .options import Options, Shape

_SHAPES: dict[Shape, str] = {
    "long": "rows are grouped into events",
    "wide": "one event a row",
    "groups": "one group a line",
    "contacts": "contacts, whose maximal cliques at each time are the events",
    "edges": "an edge list",
    "adjlist": "a node and its neighbours in each row",
    "matrix": "a square matrix",
    "onehot": "a one-hot table: rows are events and columns are nodes",
    "incidence": "a two-mode table: rows are nodes and columns are events",
}
_MAX_SHOWN = 8


class Summary(str):
    """A note that says what the source was read as. Every command shows these."""

    __slots__ = ()


@dataclass(frozen=True, kw_only=True)
class Description:
    """How a table is read. Printing it gives the first lines of `triadic info`."""

    shape: Shape
    #: The columns that hold nodes; in a matrix, the columns of its cells.
    members: tuple[str, ...]
    #: Rows that agree in these columns are one event. Without any, each row is one.
    event: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    weight: str | None = None
    #: The columns whose cells each list several members, and what separates those.
    separators: tuple[tuple[str, str], ...] = ()
    #: The column that names the rows of a matrix.
    row_names: str | None = None
    #: The column that says whether each edge is directed.
    direction: str | None = None
    #: Labels are taken exactly as written, as "text" or "integer". `write` asks for this.
    label_type: str | None = None
    #: The kind of file, and the known export that it is, if any.
    source: str = ""
    export: str | None = None
    #: The user's options, with those that the format or the export implies.
    options: Options = field(default_factory=Options)

    def __str__(self) -> str:
        return "\n".join(self.notes())

    def _repr_html_(self) -> str:
        return as_html([], items=self.notes())

    def notes(self) -> list[str]:
        roles = {
            "event": self.event,
            "members": self.members,
            "rows": (self.row_names,),
            "time": self.time,
            "weight": (self.weight,),
            "direction": (self.direction,),
        }
        columns = "; ".join(
            f"{role} = {_shortened([name for name in names if name])}"
            for role, names in roles.items()
            if any(names)
        )
        shape = _SHAPES["long" if self.shape == "wide" and self.event else self.shape]
        export = f"an export of {self.export}; " if self.export else ""
        columns = "" if (self.members, self.time) == (("1-",), ()) else f"; columns: {columns}"
        lists = dict.fromkeys(f"the separator of members is {sep!r}" for _, sep in self.separators)
        units = [
            f"times are read as {own!r}" for own in (self.options.time_unit, self.options.date_format) if own
        ]
        return [self.source, Summary(f"{export}{shape}{columns}"), *lists, *units]


def _shortened(names: list[str]) -> str:
    if len(names) <= _MAX_SHOWN:
        return ", ".join(names)
    return f"{names[0]}, {names[1]}, ..., {names[-1]} ({len(names):,} columns)"

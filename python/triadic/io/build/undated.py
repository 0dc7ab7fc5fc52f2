"""Rows whose time is blank or cannot be read."""

import numpy as np
from numpy.typing import NDArray

from ..._checks import plural
from ..description import Description
from ..infer.times import named_times
from ..options import Reading
from .members import Rows


def skip_undated(rows: Rows, undated: NDArray[np.bool_], description: Description, reading: Reading) -> Rows:
    """Return the other rows if the user allowed that, and else say what could be done."""
    table, row = rows.table, int(undated.argmax())
    if description.options.undated == "skip" and (reading.is_part or not undated.all()):
        reading.skipped(undated.sum(), "row", "without a time")
        return rows.filter(~undated)
    cell = " ".join(str(table.chunks(name)[row].as_py() or "") for name in description.time).strip()
    cause = (
        f"the time {cell[:60]!r} is neither a number nor a date with a year" if cell else "there is no time"
    )
    others = [name for name in named_times(table, table.names) if name not in description.time]
    complete = [name for name in others if len(table.head(name)) == len(table.first(name))]
    raise table.refusal(
        f"in {table.place(row)} {cause} ({plural(int(undated.sum()), 'row')} of {len(table):,} undated)",
        "go on with",
        *[{"undated": "skip"}] * (not undated.all()),
        *({"time": name} for name in complete[: 2 * (description.options.time is None)]),
        {"time": False},
    )

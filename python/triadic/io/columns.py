"""Named columns from any tabular source, and their cells as numbers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .vocabulary import squeeze

Column = Any  # A pyarrow array; the library ships no types.
TEXT = pa.large_string()


@dataclass(frozen=True)
class Table:
    names: list[str]
    columns: list[Column]
    has_header: bool = True
    #: Whether the source has column types. If not, ids that all spell integers become integers.
    typed: bool = True

    @classmethod
    def from_frame(cls, frame: Any) -> Self:
        """Take a data frame of pandas, polars or any library with the Arrow interface."""
        if isinstance(frame, pd.DataFrame):
            if any(name is not None for name in frame.index.names):
                frame = frame.reset_index(allow_duplicates=True)
            names = list(map(str, frame))
            columns = [_from_pandas(column) for _, column in frame.items()]
        else:
            table = pa.table(frame)
            names = table.column_names
            columns = [column.combine_chunks() for column in table.columns]
        return cls(names, [plain(column) for column in columns])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __getitem__(self, name: str) -> Column:
        if self.names.count(name) > 1:
            raise ValueError(f"{self.names.count(name)} columns are named {name!r}")
        return self.columns[self.names.index(name)]

    def find(self, name: str) -> str:
        """Return the column that a user means, whatever the letter case."""
        alike = [own for own in self.names if own == name] or [
            own for own in self.names if squeeze(own) == squeeze(name)
        ]
        if not alike:
            raise ValueError(f"there is no column {name!r}; {self.describe()}")
        return alike[0]

    def describe(self) -> str:
        shown = ", ".join(repr(name[:40]) for name in self.names[:12])
        return f"the columns are {shown}{', ...' if len(self.names) > 12 else ''}"

    def filter(self, keep: NDArray[np.bool_]) -> Self:
        if keep.all():
            return self
        with ThreadPoolExecutor() as pool:
            return replace(self, columns=list(pool.map(pc.filter, self.columns, repeat(pa.array(keep)))))


def _as_text(cell: Any) -> str | list[str] | None:
    if cell is None:
        return None
    return list(map(str, cell)) if pd.api.types.is_list_like(cell) else str(cell)


def _from_pandas(column: "pd.Series[Any]") -> Column:
    try:
        array = pa.array(column)
    except (pa.ArrowException, OverflowError):
        # Arrow has one type for a column, so a mixed one becomes text.
        cells = [_as_text(cell) for cell in column.astype(object).where(column.notna(), None)]
        if {list, str} <= set(map(type, cells)):
            raise ValueError(
                f"the column {column.name!r} holds lists in some cells, and single values in others"
            ) from None
        array = pa.array(cells)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def plain(column: Column) -> Column:
    """Undo dictionary encoding, and give all text one type."""
    if pa.types.is_dictionary(column.type):
        return plain(column.dictionary).take(column.indices)
    if (
        pa.types.is_string(column.type)
        or pa.types.is_string_view(column.type)
        or pa.types.is_null(column.type)
    ):
        return column.cast(TEXT)
    return column


def is_text(column: Column) -> bool:
    return bool(column.type == TEXT)


def is_list(column: Column) -> bool:
    return isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def mask(condition: Column) -> NDArray[np.bool_]:
    return np.asarray(
        (condition.fill_null(False) if condition.null_count else condition).to_numpy(zero_copy_only=False)
    )


def matches(column: Column, pattern: str) -> NDArray[np.bool_]:
    return mask(pc.match_substring_regex(column, pattern))


def text_offsets(column: Column) -> NDArray[np.uintp]:
    """Where each cell starts in the column's buffer of text, and where the last one ends."""
    return (
        np.frombuffer(column.buffers()[1], np.uintp, len(column) + 1, 8 * column.offset)
        if len(column)
        else np.zeros(1, np.uintp)
    )


def is_blank(column: Column) -> NDArray[np.bool_]:
    if is_text(column):
        offsets = text_offsets(column)
        return (
            offsets[1:] == offsets[:-1]
            if not column.null_count
            else mask(pc.equal(column, "").fill_null(True))
        )
    return mask(column.is_null(nan_is_null=True))


def to_numbers(column: Column) -> NDArray[Any] | None:
    """Return the column as numbers, blanks being NaN, or None if it holds anything else."""
    if not is_text(column):
        numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        convertible = pa.types.is_decimal(column.type) or pa.types.is_boolean(column.type)
        column = column.cast(pa.float64()) if convertible else column
        return np.asarray(column.to_numpy(zero_copy_only=False)) if numeric or convertible else None
    if (blank := is_blank(column)).any():
        column = pc.if_else(blank, None, column)
    for kind in (pa.int64(), pa.float64()):
        try:
            column[:100].cast(kind)
            return np.asarray(column.cast(kind).to_numpy(zero_copy_only=False))
        except pa.ArrowInvalid:
            continue
    if matches(column, r"^[-+]?\d{1,3}([ \x{a0}\x{202f}']\d{3})+([.,]\d+)?$").any():
        return to_numbers(pc.replace_substring_regex(column, r"(\d)[ \x{a0}\x{202f}']", r"\1"))
    if not matches(column.drop_null()[:100], r"^[-+]?[\d,.]+$").all() or not matches(column, ",").any():
        return None
    filled = column.drop_null()
    decimal = matches(filled, r"^[-+]?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?$").all()
    grouped = matches(filled, r"^[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$").all()
    if decimal and grouped:
        example = filled.filter(matches(filled, ","))[0].as_py()
        raise ValueError(
            f"the comma in {example!r} could mark decimals or thousands; save numbers without it"
        )
    if decimal:
        return to_numbers(pc.replace_substring(pc.replace_substring(column, ".", ""), ",", "."))
    return to_numbers(pc.replace_substring(column, ",", "")) if grouped else None

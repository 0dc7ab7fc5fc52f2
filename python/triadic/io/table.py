"""Named columns from any tabular source, and their cells as numbers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._advice import Choice, Refusal

Column = Any  # A pyarrow array; the library ships no types.
TEXT = pa.large_string()
#: Inference looks at this many rows.
HEAD_ROWS = 5000
#: Rows of different lengths are padded to a rectangle of at most this many cells for each one they have.
MAX_PADDING = 50
_MAX_LISTED = 40


@dataclass(frozen=True)
class Table:
    #: Distinct names. Without a header they are "1", "2", and so on.
    names: list[str]
    #: Arrays, whole or in chunks. Lines of text without a header have `lines` instead.
    columns: Sequence[Column]
    #: The kind of file or object, in words.
    source: str = "a table"
    has_header: bool = True
    #: Whether the source has column types. If not, ids that all spell integers become integers.
    typed: bool = True
    #: Whether an apostrophe before a formula only marks it as text, as in CSV.
    marks_formulas: bool = False
    #: Each line's list of cells.
    lines: Column | None = None
    #: The options that the format implies.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    #: Each row's number in the source, for messages.
    numbers: range | NDArray[np.intp] = range(1, 2**31)
    row_noun: str = "row"
    #: Where several files were joined: each one's name, and the number after which its rows' start.
    parts: Mapping[str, int] = field(default_factory=dict)
    #: Why a column, by its position, cannot be used.
    faults: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def from_frame(cls, frame: Any, source: str = "a table") -> Self:
        """Take a data frame of pandas, polars or any library with the Arrow interface."""
        if isinstance(frame, pd.DataFrame):
            if any(name is not None for name in frame.index.names):
                frame = frame.reset_index(allow_duplicates=True)
            elif pd.api.types.infer_dtype(frame.index) in {"string", "datetime64"}:
                frame = frame.reset_index(names="", allow_duplicates=True)
            names, columns = list(map(str, frame)), [from_pandas(column) for _, column in frame.items()]
        else:
            table = pa.table(frame)
            names, columns = table.column_names, [own.cast(_without_views(own.type)) for own in table.columns]
        columns = [
            plain(own) if pa.types.is_dictionary(own.type) or pa.types.is_null(own.type) else own
            for own in columns
        ]
        return cls(distinct_names(names), columns, source)

    @classmethod
    def from_records(cls, records: list[Any], source: str = "a list of records") -> Self:
        """Take a mapping for each row. A nested one becomes text, as it may have very many keys."""
        frame = pd.DataFrame(records, dtype=object)
        for name, column in frame.items():
            if (first := column.first_valid_index()) is not None and isinstance(column[first], dict):
                frame[name] = column.map(lambda cell: str(cell)[:200], na_action="ignore")
        return cls.from_frame(frame, source)

    @classmethod
    def from_lines(cls, lines: Column, **fields: Any) -> Self:
        width = pc.max(lines.value_lengths()).as_py() or 0
        names = list(map(str, range(1, width + 1)))
        return cls(names, [], has_header=False, typed=False, lines=lines, **fields)

    def __len__(self) -> int:
        return len(self.lines) if self.lines is not None else len(self.columns[0]) if self.columns else 0

    def __getitem__(self, name: str) -> Column:
        return plain(self.chunks(name))

    def chunks(self, name: str) -> Column:
        """Return a column as it is stored, which may be in chunks."""
        if self.lines is not None:
            return _cells_of(self.lines, name)
        return self.columns[self.names.index(name)]

    def first(self, name: str) -> Column:
        """Return the first cells of a column."""
        if self.lines is not None:
            return _cells_of(self.lines[:HEAD_ROWS], name)
        return plain(self.chunks(name)[:HEAD_ROWS])

    def head(self, name: str) -> Column:
        """Return those of the first cells that are not blank."""
        cells = self.first(name)
        return cells.filter(~is_blank(cells))

    def find(self, names: list[str]) -> tuple[str, ...]:
        """Return the columns that a user means, by name in any letter case, or by number."""
        whole = ",".join(names)  # The command splits a name at its commas.
        if len(names) > 1 and not any(map(self._find, names)) and (found := self._find(whole)):
            return (found,)
        for name in names:
            if self._find(name) is None:
                raise ValueError(f"there is no column {name!r}; {self.describe()}")
        return tuple(dict.fromkeys(filter(None, map(self._find, names))))

    def _find(self, name: str) -> str | None:
        if name in self.names or (self.lines is not None and re.fullmatch(r"[1-9]\d{0,8}-", name)):
            return name
        alike = [own for own in self.names if squeeze(own) == squeeze(name)]
        by_number = self.names[int(name) - 1 :] if re.fullmatch(r"[1-9]\d{0,8}", name) else []
        return next(iter(alike + by_number), None)

    def describe(self) -> str:
        if not self.has_header:
            return f"it has no header, and {len(self.names):,} columns"
        shown = ", ".join(repr(name[:40]) for name in self.names[:_MAX_LISTED])
        return f"the columns are {shown}{', ...' if len(self.names) > _MAX_LISTED else ''}"

    def refusal(self, cause: str, remedy: str, *choices: Choice) -> Refusal:
        """Return an error that names the cause, lists the columns, and ends with options."""
        return Refusal(f"{cause}; {self.describe()}; {remedy}", *choices)

    def place(self, row: int) -> str:
        """Say where a row is, as a spreadsheet would number it."""
        if not self.parts:
            return f"{self.row_noun} {self.numbers[row]:,}"
        name, before = [*self.parts.items()][self.part_of(np.array([row]))[0]]
        return f"{self.row_noun} {self.numbers[row] - before:,} of {name}"

    def part_of(self, rows: NDArray[np.integer]) -> NDArray[np.intp]:
        """Return the position of the file that each row came from."""
        return np.searchsorted([*self.parts.values()], self.numbering()[rows]) - 1

    def numbering(self) -> NDArray[np.intp]:
        numbers = self.numbers[: len(self)]
        return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numbers

    def filter(self, keep: NDArray[np.bool_]) -> Self:
        if keep.all():
            return self
        return replace(
            self,
            columns=[column.filter(keep) for column in self.columns],
            lines=None if self.lines is None else self.lines.filter(keep),
            numbers=self.numbering()[keep],
        )


def _without_views(kind: Any) -> Any:
    """polars stores text as views, on which few of Arrow's functions work."""
    if pa.types.is_struct(kind):
        return pa.struct([own.with_type(_without_views(own.type)) for own in kind])
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _without_views(kind.value_type), kind.ordered)
    if pa.types.is_large_list(kind):
        return pa.large_list(_without_views(kind.value_type))
    return TEXT if pa.types.is_string_view(kind) else kind


def squeeze(name: str) -> str:
    """Return a name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def distinct_names(header: list[str]) -> list[str]:
    """Tell blank and repeated names apart by their position."""
    counts = Counter(header)
    return [
        name if name and counts[name] == 1 else f"{name} [column {number}]".lstrip()
        for number, name in enumerate(header, 1)
    ]


def bare_name(name: str) -> str:
    """Return a column's name as its source has it."""
    return re.sub(r" ?\[column \d+\]$", "", name)


def _cells_of(lines: Column, name: str) -> Column:
    """Return each line's cell of this number; for "2-", its list of cells from the second on."""
    position, sizes = int(name.rstrip("-")) - 1, lines.value_lengths().to_numpy()
    if name.endswith("-"):
        return pc.list_slice(lines, position) if position else lines
    starts = np.cumsum(sizes) - sizes
    return lines.flatten().take(pa.array(starts + position, mask=sizes <= position)).fill_null("")


def to_columns(lines: Column, width: int) -> list[Column]:
    """Return lines of cells as columns, padded with blanks."""
    if width * len(lines) > MAX_PADDING * len(lines.values) + 10**6:
        raise Refusal(
            "the rows differ too much in length for a table; for one group a line use",
            {"format": "groups", "header": False},
        )
    return [_cells_of(lines, str(number)) for number in range(1, width + 1)]


def _as_text(cell: Any) -> str | list[str] | None:
    if cell is None:
        return None
    return list(map(str, cell)) if pd.api.types.is_list_like(cell) else str(cell)


def from_pandas(column: "pd.Series[Any]") -> Column:
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError):
        # Arrow has one type for a column, so a mixed one becomes text.
        cells = [_as_text(cell) for cell in column.astype(object).where(column.notna(), None)]
    if {list, str} <= set(map(type, cells)):
        # One recipient is often a text, and several a list.
        cells = [[cell] if isinstance(cell, str) else cell for cell in cells]
    return pa.array(cells)


def plain(column: Column) -> Column:
    """Join chunks, undo dictionary encoding, and give all text one type."""
    if isinstance(column, pa.ChunkedArray):
        if pa.types.is_string(column.type) and column.nbytes >= 2**31:
            column = column.cast(TEXT)
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        return plain(column.dictionary).take(column.indices)
    if pa.types.is_string(column.type) or pa.types.is_null(column.type):
        return column.cast(TEXT)
    return column


def is_text(column: Column) -> bool:
    return bool(column.type == TEXT)


def is_list(column: Column) -> bool:
    return isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def mask(condition: Column) -> NDArray[np.bool_]:
    condition = plain(condition)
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


def share(column: Column, pattern: str) -> float:
    """Return the share of the cells that match; 0 if they are not text."""
    return float(matches(column, pattern).mean()) if is_text(column) and len(column) else 0.0


def is_blank(column: Column) -> NDArray[np.bool_]:
    if isinstance(column, pa.ChunkedArray):
        return np.concatenate([np.zeros(0, bool), *map(is_blank, column.chunks)])
    if pa.types.is_string(column.type) and not column.null_count:
        return mask(pc.equal(column, ""))
    column = plain(column)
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

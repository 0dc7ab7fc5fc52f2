"""Writes a table in each format, so that text stays text and numbers keep their digits."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from ..._extras import require
from ..build.ids import FORMULA, SIGNED_NUMBER

#: What a sheet can hold: rows, characters in a cell, and an integer that keeps its digits.
_MAX_ROWS, _MAX_CHARACTERS, _MAX_INTEGER = 2**20, 32_767, 10**15


def _is_textual(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "OU"


def _defuse(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula. Reading drops it again."""
    is_formula = (
        isinstance(cell, str)
        and re.match(FORMULA, cell, re.ASCII)
        and not re.fullmatch(SIGNED_NUMBER, cell, re.ASCII)
    )
    return f"'{cell}" if is_formula else cell


def _join_members(frame: pd.DataFrame) -> pd.DataFrame:
    """A cell holds a group's members between semicolons, or as a JSON list if a label has one itself."""
    for name in frame.columns.intersection(["members", "unknown"]):
        if all(isinstance(cell, tuple) for cell in frame[name]):
            groups = [list(map(str, cell)) for cell in frame[name]]
            is_plain = not any(re.search(r"[;|\n]", label) for group in groups for label in group)
            cells = ["; ".join(own) if is_plain else msgspec.json.encode(own).decode() for own in groups]
            frame = frame.assign(**{name: cells})
    return frame


def _write_text(frame: pd.DataFrame, path: Path) -> None:
    frame = _join_members(frame).rename(columns=_defuse)
    for position, (_, column) in enumerate(frame.items()):
        if _is_textual(column) and any(
            _defuse(cell) != cell for cell in column.dropna().astype(str).unique()
        ):
            frame.isetitem(position, column.astype(object).map(_defuse))
    # Python quotes only the line breaks that it ends lines with.
    has_returns = any(
        _is_textual(own) and own.astype(str).str.contains("\r", regex=False).any() for _, own in frame.items()
    )
    frame.to_csv(
        path,
        sep="\t" if path.suffix == ".tsv" else ",",
        index=False,
        lineterminator="\r\n" if has_returns else None,
    )


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    frame = _join_members(frame)
    mixed = [name for name, column in frame.items() if pd.api.types.infer_dtype(column).startswith("mixed")]
    frame.astype(dict.fromkeys(mixed, str)).to_parquet(path, index=False)


def _write_json(frame: pd.DataFrame, path: Path) -> None:
    encoder = msgspec.json.Encoder(
        enc_hook=lambda cell: None if cell is pd.NaT or cell is pd.NA else str(cell)
    )
    rows = frame.to_dict("records")
    path.write_bytes(encoder.encode_lines(rows) if path.suffix == ".jsonl" else encoder.encode(rows))


def _needs_text(column: "pd.Series[Any]") -> bool:
    """A sheet has no time zones and no dates before 1900, and it rounds times and long integers."""
    if column.dtype.kind == "M":
        times = column.dropna().dt
        return times.tz is not None or bool(
            ((times.year < 1901) | (times.microsecond > 0) | (times.nanosecond > 0)).any()
        )
    return (
        column.dtype.kind in "iu"
        and not column.dropna().between(-_MAX_INTEGER, _MAX_INTEGER, "neither").all()
    )


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    openpyxl = require("openpyxl", "formats", "writing xlsx")
    if len(frame) >= _MAX_ROWS:
        raise ValueError(f"a sheet cannot hold {len(frame):,} rows; write CSV or Parquet")
    frame = _join_members(frame)
    book = openpyxl.Workbook()
    for number, (name, column) in enumerate(frame.items(), 1):
        values = column.astype(object).where(column.notna(), None)
        if _needs_text(column) or _is_textual(column):
            values = values.map(str, na_action="ignore")
        for row, value in enumerate([str(name), *values], 1):
            if not pd.isna(value):
                _fill(book.active.cell(row, number), value, openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE)
    book.save(path)


def _fill(cell: Any, value: Any, illegal: re.Pattern[str]) -> None:
    if isinstance(value, str) and (illegal.search(value) or len(value) > _MAX_CHARACTERS):
        raise ValueError(f"a sheet cannot hold the text {value[:40]!r}; write CSV or Parquet")
    # openpyxl would take some text for a formula or an error, and round a number to 16 digits.
    cell.value = repr(value) if isinstance(value, float) else value
    if isinstance(value, str | float):
        cell.data_type = "n" if isinstance(value, float) and abs(value) < float("inf") else "s"


TABLE_WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": _write_text,
    ".tsv": _write_text,
    ".parquet": _write_parquet,
    ".json": _write_json,
    ".jsonl": _write_json,
    ".xlsx": _write_workbook,
}

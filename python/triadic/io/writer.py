"""Saves results. A write that fails or is interrupted leaves the old file whole."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from .._advice import Refusal
from .._extras import require
from ..data import Events, Graph
from .export import to_networkx
from .hypergraphs import encode_hif
from .reader import PathLike

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+\.?\d*")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary file beside `path`, which takes its place once it is complete."""
    target = Path(path).expanduser().resolve()
    temporary = target.with_name(f".{secrets.token_hex(8)}{target.suffix.lower()}")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        temporary.unlink(missing_ok=True)


def _map_cells(frame: pd.DataFrame, convert: Callable[[Any], Any]) -> pd.DataFrame:
    frame = frame.copy()
    for name in frame.columns[[dtype.kind in "OU" for dtype in frame.dtypes]]:
        frame[name] = frame[name].map(convert, na_action="ignore")
    return frame


def _defuse(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return (
        f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
    )


def _join_members(frame: pd.DataFrame) -> pd.DataFrame:
    """A cell holds a whole group as its members between semicolons."""
    if "members" not in frame or not all(isinstance(cell, tuple) for cell in frame.members):
        return frame
    return frame.assign(members=["; ".join(map(str, cell)) for cell in frame.members])


def _write_text(frame: pd.DataFrame, path: Path) -> None:
    frame = _map_cells(_join_members(frame), _defuse).rename(columns=_defuse)
    frame.to_csv(path, sep="\t" if path.suffix == ".tsv" else ",", index=False)


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    frame = _join_members(frame)
    mixed = [name for name, column in frame.items() if pd.api.types.infer_dtype(column).startswith("mixed")]
    frame.astype(dict.fromkeys(mixed, str)).to_parquet(path, index=False)


def _write_json(frame: pd.DataFrame, path: Path) -> None:
    encoder, rows = (
        msgspec.json.Encoder(enc_hook=lambda cell: None if cell is pd.NaT or cell is pd.NA else str(cell)),
        frame.to_dict("records"),
    )
    path.write_bytes(encoder.encode_lines(rows) if path.suffix == ".jsonl" else encoder.encode(rows))


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    illegal = require("openpyxl.cell.cell", "formats", "writing xlsx").ILLEGAL_CHARACTERS_RE
    if len(frame) >= 2**20:
        raise ValueError(f"a sheet cannot hold {len(frame):,} rows; write CSV or Parquet")
    frame = _join_members(frame)
    # A sheet has no time zones, and keeps only 15 digits of a number.
    as_text = [
        name
        for name, column in frame.items()
        if isinstance(column.dtype, pd.DatetimeTZDtype)
        or (column.dtype.kind in "iu" and (column.abs() >= 10**15).any())
    ]
    frame = _map_cells(
        frame.astype(dict.fromkeys(as_text, str)), lambda cell: illegal.sub("\ufffd", str(cell))
    )
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        frame.to_excel(writer, index=False)
        for row in writer.book.active.iter_rows():
            for cell in row:
                if isinstance(cell.value, str):
                    cell.data_type = "s"


TABLE_WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": _write_text,
    ".tsv": _write_text,
    ".parquet": _write_parquet,
    ".json": _write_json,
    ".jsonl": _write_json,
    ".xlsx": _write_workbook,
}


def write(data: Any, path: PathLike, *, communities: Iterable[Iterable[Hashable]] | None = None) -> None:
    """Save to the format of the path's extension.

    Tables, and anything with `to_frame`, go to .csv, .tsv, .parquet, .json, .jsonl or .xlsx.
    `Events` go to HIF as .hif or .json. Graphs go to .graphml, with their `communities` if given.
    """
    suffix = Path(path).suffix.lower()
    with replacing(path) as temporary:
        if isinstance(data, Events) and suffix in {".hif", ".json"}:
            temporary.write_bytes(encode_hif(data))
        elif isinstance(data, Events | Graph) and suffix == ".graphml":
            require("networkx", "formats", "writing GraphML").write_graphml(
                to_networkx(data, communities), temporary
            )
        elif suffix in TABLE_WRITERS:
            frame = data.to_frame() if hasattr(type(data), "to_frame") else data
            if not isinstance(frame, pd.DataFrame):
                raise TypeError(f"cannot write {type(data).__name__} as a table")
            TABLE_WRITERS[suffix](frame.reset_index() if any(frame.index.names) else frame, temporary)
        else:
            raise Refusal(
                f"cannot write this as {suffix!r}; use one of {', '.join(TABLE_WRITERS)}", filename=str(path)
            )

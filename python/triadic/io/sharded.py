"""Reads a Dask DataFrame, or Parquet, on the workers of a cluster."""

import errno
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._advice import Omission
from .._extras import is_instance, require
from ..data import Events
from ..data.internal import with_notes
from ..sharded import ShardedEvents
from ..sharded.parts import join_parts
from ..sharded.tasks import Cluster, task
from .build.finish import UNTIMED
from .build.rows import from_table
from .description import Description
from .formats.records import PARQUET, parquet_columns, parquet_dataset, parquet_files
from .infer.rules import infer
from .options import Options, Reading
from .table import HEAD_ROWS, Table

#: Parquet is read in parts of about this many rows, or one row group if that is more.
ROWS_TO_READ = 2_000_000
#: An added column. A row's number is that of its part times `ROWS_PER_PART`, plus its own there.
ROW = "row of the source"
ROWS_PER_PART = 2**32


class _Rows(Table):
    def place(self, row: int) -> str:
        part, number = divmod(int(self.numbers[row]), ROWS_PER_PART)
        return f"row {number:,} of part {part + 1:,}"


def is_dask_frame(data: Any) -> bool:
    return is_instance(data, "dask.dataframe", "DataFrame")


def is_parquet_folder(path: Any) -> bool:
    return (
        isinstance(path, str | os.PathLike)
        and (folder := Path(path).expanduser()).is_dir()
        and bool(parquet_files(folder))
    )


def cluster_of(client: Any) -> Cluster:
    """None stands for the current client, which reads a Dask DataFrame."""
    try:
        if client is None:
            client = require("distributed", "dask", "a Dask DataFrame").default_client()
    except ValueError:
        raise ValueError(
            "a Dask DataFrame is read on a cluster, so start a distributed.Client first"
        ) from None
    return Cluster(client)


def read_sharded(source: Any, options: Options, cluster: Cluster) -> ShardedEvents:
    """The layout is inferred once, from the first rows. Each part is then read by it, as a file would be."""
    _check_options(options)
    frame, kind = (source, "a Dask DataFrame") if is_dask_frame(source) else (_open(source), "Parquet")
    head = Table.from_frame(_first_rows(cluster, frame), kind)
    description = infer(head, options, "events")
    if description.shape not in {"long", "wide", "groups", "onehot"}:
        raise ValueError(f"on a cluster, rows must be events or their members, not: {description.notes()[1]}")
    notes, has_times = description.notes(), bool(description.time)
    frame = _numbered(frame, [*dict.fromkeys([*description.event, *description.members, *description.time])])
    if description.event:
        frame = frame.shuffle(list(description.event))
    if not has_times:
        by_order = replace(description.options, several_times="first", time_unit=None, date_format=None)
        description, notes = replace(description, time=(ROW,), options=by_order), [*notes, UNTIMED]
    parts = [task(_read, part, description=description) for part in frame.to_delayed()]
    events = join_parts(cluster, parts, has_times, notes)
    if len(events) > 2 and events.summary()["largest group"] < 2:
        cause = f"with the nodes in {description.members[0]!r}, no event has two members"
        raise head.refusal(cause, "name the columns with", {"event": ..., "node": ...}, {"members": ...})
    return events


def _check_options(options: Options) -> None:
    across_rows = {
        "window": options.window is not None,
        "ignore_case=True": options.ignore_case,
        "unkeyed='above'": options.unkeyed == "above",
    }
    for name in filter(across_rows.get, across_rows):
        raise ValueError(
            f"{name} does not work on a cluster; prepare the rows with Dask, and pass its DataFrame"
        )


def _open(source: Any) -> Any:
    if not isinstance(source, str | os.PathLike):
        raise TypeError(
            f"on a cluster, the source must be one path or a Dask DataFrame, not {type(source).__name__}"
        )
    path = Path(source).expanduser().absolute()
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, "no such file", str(path))
    if not (is_parquet_folder(path) or (path.is_file() and path.suffix.lower() in PARQUET)):
        raise ValueError(
            "the workers read only Parquet; read other files with dask.dataframe, and pass its frame"
        )
    dataset = parquet_dataset(path)
    schema, parts = dataset.schema, [part for file in dataset.get_fragments() for part in _parts_of(file)]
    meta = _to_frame(schema.empty_table().select(parquet_columns(schema)))
    return require("dask.dataframe", "dask", "client=").from_map(
        _load, parts, schema=schema, meta=meta, enforce_metadata=False
    )


def _parts_of(file: Any) -> list[Any]:
    """Split a Parquet file between its row groups."""
    counts = np.array([group.num_rows for group in file.row_groups], np.int64)
    parts = (np.cumsum(counts) - counts) // ROWS_TO_READ
    return [
        file.subset(row_group_ids=np.flatnonzero(parts == part).tolist()) for part in np.unique(parts)
    ] or [file]


def _load(part: Any, schema: Any, columns: list[str] | None = None) -> pd.DataFrame:
    columns = [schema.names[at] for at in parquet_columns(schema)] if columns is None else columns
    return _to_frame(part.to_table(schema=schema, columns=columns, use_threads=False))


def _to_frame(table: Any) -> pd.DataFrame:
    return table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)


def _first_rows(cluster: Cluster, frame: Any) -> pd.DataFrame:
    heads: list[pd.DataFrame] = []
    for part in frame.to_delayed():
        heads += cluster.get([part.head(HEAD_ROWS)])
        if sum(map(len, heads)) >= HEAD_ROWS:
            break
    return pd.concat(heads)


def _numbered(frame: Any, columns: list[str]) -> Any:
    """Keep these columns, under the names that a `Table` gives them, and add each row's number."""

    def number(part: pd.DataFrame, partition_info: dict[str, Any] | None = None) -> pd.DataFrame:
        first = (partition_info or {"number": 0})["number"] * ROWS_PER_PART + 1
        part = part.reset_index(drop=not any(part.index.names)).rename(columns=str)
        return part[columns].assign(**{ROW: np.arange(first, first + len(part))})

    return frame[[name for name in frame.columns if str(name) in columns]].map_partitions(number)


def _read(frame: pd.DataFrame, description: Description) -> Events:
    frame = frame.sort_values(ROW, ignore_index=True) if description.event else frame
    table = replace(_Rows.from_frame(frame), numbers=frame[ROW].to_numpy())
    reading = Reading(description.options, "events", is_part=True)
    events = from_table(table, description, reading) if len(table) else Events([], [])
    assert isinstance(events, Events)
    notes = [note for note in reading.notes if description.time != (ROW,) or isinstance(note, Omission)]
    events = with_notes(events, *notes, first=True)
    return (
        events
        if description.options.max_size is None
        else events.filter(max_size=description.options.max_size)
    )

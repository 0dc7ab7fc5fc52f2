"""Connects to the Dask cluster that `--scheduler` names."""

from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..._extras import require
from ...io.sharded import is_parquet_folder


def cluster_client(arguments: Namespace) -> AbstractContextManager[Any]:
    if arguments.scheduler is None:
        return nullcontext()
    client: AbstractContextManager[Any] = require("distributed", "dask", "--scheduler").Client(
        arguments.scheduler, timeout=10
    )
    return client


def stays_on_cluster(arguments: Namespace) -> bool:
    return arguments.scheduler is not None and not arguments.more_files and is_parquet_folder(arguments.file)

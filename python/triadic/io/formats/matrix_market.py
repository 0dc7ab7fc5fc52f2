"""Matrix Market, parsed by SciPy."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import scipy.io

from ...data import Events, Graph
from ...data.graph import check_node_count
from ...data.internal import with_nodes
from ...data.labels import Nodes
from ..build.matrices import from_matrix
from ..options import Reading


def _with_scipy(parser: Callable[..., Any], content: bytes, **options: Any) -> Any:
    try:
        return parser(io.BytesIO(content), **options)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"it is not valid Matrix Market: {error}") from error


def parse_matrix_market(text: str, reading: Reading) -> Events | Graph:
    text = re.sub(r"(?i)^\s*%+ ?MatrixMarket", "%%MatrixMarket", text)  # Network Repository writes one %.
    content = "\n".join(filter(str.strip, text.splitlines())).encode() + b"\n"
    n_rows, n_columns, n_entries, *_ = _with_scipy(scipy.io.mminfo, content)
    check_node_count(max(n_rows, n_columns))
    if n_entries > len(content):
        raise ValueError(f"it declares {n_entries:,} entries, more than it can hold")
    reading.notes.append("nodes are numbered from 1")
    matrix = _with_scipy(scipy.io.mmread, content, spmatrix=False)
    data = from_matrix(matrix, replace(reading, wanted=None))
    return with_nodes(data, Nodes(data.nodes + 1))

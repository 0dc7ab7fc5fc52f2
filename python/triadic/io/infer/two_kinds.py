"""Tells a list of users and items from a list of edges, where no header does."""

import numpy as np
import pyarrow.compute as pc

from ..table import HEAD_ROWS, Column, Table, plain
from .evidence import as_numbers, overlap

#: Among edges, the highest so many ids are all in one column at most twice in 2^10 times.
MIN_APART = 10
#: Names of users and of items coincide now and then.
MAX_SHARED = 0.05
#: Where chance would give this many rows with one id twice, it gives none once in a thousand times.
MIN_LOOPS = 7


def are_two_kinds(table: Table, first: str, second: str) -> bool:
    """A sample rules out most lists of edges. The others are judged by their whole columns."""
    rows = np.linspace(0, len(table) - 1, min(len(table), HEAD_ROWS)).astype(np.intp)
    columns = [table.chunks(name) for name in (first, second)]
    samples = [plain(column.take(rows)) for column in columns]
    return len(rows) >= MIN_APART and (_are_numbered_apart(columns, samples) or _share_few(columns, samples))


def _are_numbered_apart(columns: list[Column], samples: list[Column]) -> bool:
    a, b = map(as_numbers, samples)
    if a is None or b is None or not _one_runs_on(a, b):
        return False
    # So do edges that list their lower end first, and arcs whose sinks are numbered last.
    a, b = (as_numbers(plain(column)) for column in columns)
    return a is not None and b is not None and not (_are_ordered(a, b) or _avoid_loops(a, b))


def _share_few(columns: list[Column], samples: list[Column]) -> bool:
    """Whether few ids are in both columns, though the rows are neither a star nor a matching."""
    distinct = [sample.unique() for sample in samples]
    if not 1 < min(map(len, distinct)) < len(samples[0]) or overlap(*samples) > MAX_SHARED:
        return False
    return columns[0].type == columns[1].type and all(
        len(other.filter(pc.is_in(other, own)).unique()) < MAX_SHARED * len(own)
        for own, other in zip(distinct, columns[::-1], strict=True)
    )


def _one_runs_on(a: np.ndarray, b: np.ndarray) -> bool:
    """Where each kind is numbered from 1, one column goes on well past the other's end."""
    ends, end = np.maximum(a, b), min(a.max(), b.max())
    return bool(ends.max() > 1.1 * end and len(np.unique(ends[ends > end])) >= MIN_APART)


def _are_ordered(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether the same column nearly always has the lower id, in the range that both have."""
    rising = (a < b)[(np.maximum(a, b) <= min(a.max(), b.max())) & (a != b)]
    return bool(min(rising.sum(), (~rising).sum()) <= 0.02 * len(rising))


def _avoid_loops(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether no row has one id twice, though user 7 should have met item 7, or the like, many times."""
    ordered = np.sort(a)
    by_chance = (ordered.searchsorted(b, "right") - ordered.searchsorted(b)).mean()
    return bool(by_chance > MIN_LOOPS and not (a == b).any())

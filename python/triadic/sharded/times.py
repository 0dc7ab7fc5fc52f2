"""Puts all events in the order of time. Only their distinct times travel, and not the events."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.times import Times, least_gap, sort_keys
from .tasks import Cluster, Task, exchange, task

Positions = NDArray[np.int64]


class Span(NamedTuple):
    """The distinct times in one range, ascending, and how many of its events come up to each."""

    times: Times
    ends: Positions


@dataclass(frozen=True)
class SortedTimes:
    """The times of all events, ascending. It has the few methods of an index that find cuts in them."""

    cluster: Cluster
    spans: list[Task]
    #: Each span's last time, and the number of events before each span and after the last.
    lasts: Times
    starts: Positions
    #: An increasing function, through which the times are seen.
    view: Callable[[Times], Times] = pd.Index

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __repr__(self) -> str:
        return f"<{len(self):,} times on a Dask cluster>"

    def __iter__(self) -> Any:
        raise TypeError("the times stay on the cluster; take single ones by position, as in times[0]")

    def __getitem__(self, positions: Any) -> Any:
        wanted = np.atleast_1d(positions).astype(np.int64)
        if ((wanted < -len(self)) | (wanted >= len(self))).any():
            raise IndexError(f"there are only {len(self):,} events")
        wanted %= len(self)
        spans = self.starts.searchsorted(wanted, "right") - 1
        found = self.view(self._ask(_times_at, spans, wanted - self.starts[spans]))
        return found if np.ndim(positions) else found[0]

    @property
    def dtype(self) -> Any:
        return self.view(self.lasts).dtype

    def searchsorted(self, times: Any, side: str = "left") -> Any:
        wanted = pd.Index(times if np.ndim(times) else [times])
        spans = np.minimum(self.view(self.lasts).searchsorted(wanted, side), len(self.spans) - 1)
        found = (
            self.starts[spans] + self._ask(_count_before, spans, wanted, side=side, view=self.view).to_numpy()
        )
        return found if np.ndim(times) else int(found[0])

    def _ask(self, answer: Callable[..., Any], spans: NDArray[np.intp], wanted: Any, **values: Any) -> Times:
        """Put each question to its span, and return the answers in the order of the questions."""
        asked = np.unique(spans) if len(spans) else [0]
        first, *others = self.cluster.get(
            task(answer, self.spans[span], wanted=wanted[spans == span], **values) for span in asked
        )
        return first.append(others)[np.argsort(spans, kind="stable").argsort()]

    def seen_through(self, view: Callable[[Times], Times]) -> Self:
        return replace(self, view=view)

    def least_gap(self) -> Any:
        before = (
            task(_least_gap, span, before=self.lasts[:index][-1:]) for index, span in enumerate(self.spans)
        )
        return min(gap for gap in self.cluster.get(before) if gap is not None)


def _times_at(span: Span, wanted: Positions) -> Times:
    return span.times[span.ends.searchsorted(wanted, "right")]


def _count_before(span: Span, wanted: Times, side: str, view: Callable[[Times], Times]) -> Times:
    places = view(span.times).searchsorted(wanted, side)
    return pd.Index(np.where(places > 0, span.ends[places - 1], 0))


def _least_gap(span: Span, before: Times) -> Any:
    times = before.append(span.times)
    return least_gap(times) if len(times) > 1 else None


def sort_times(
    cluster: Cluster, parts: Sequence[Task], sample: Times
) -> tuple[SortedTimes, list[Task], bool]:
    """Take each part's ascending times, and a sample of them all.

    Returns all times in order; for each event of each part, how many events are no later; and
    whether any two are at one time.
    """
    distinct = sample.unique().sort_values()
    step = -(-len(distinct) // len(parts))
    bounds = distinct[step::step]
    sent = [task(_split, times, part=part, bounds=bounds) for part, times in enumerate(parts)]
    tallies = [task(_tally, own, span=span) for span, own in enumerate(exchange(sent, len(bounds) + 1))]
    kept = cluster.keep([*(own[0] for own in tallies), *exchange([own[1] for own in tallies], len(parts))])
    spans, replies = kept[: len(tallies)], kept[len(tallies) :]
    lasts, sizes, n_distinct = zip(*cluster.get(task(_extent, span) for span in spans), strict=True)
    starts = np.cumsum([0, *sizes])
    ends = cluster.keep(task(_ends, own, starts=starts) for own in replies)
    return (
        SortedTimes(cluster, spans, lasts[0].append(list(lasts[1:])), starts),
        ends,
        sum(n_distinct) < starts[-1],
    )


def _split(times: Times, part: int, bounds: Times) -> dict[int, tuple[int, Times, Positions]]:
    _, firsts, counts = np.unique(sort_keys(times), return_index=True, return_counts=True)
    distinct = times[firsts]
    cuts = [0, *distinct.searchsorted(bounds), len(distinct)]
    spans = {span: slice(cuts[span], cuts[span + 1]) for span in np.flatnonzero(np.diff(cuts)).tolist()}
    return {span: (part, distinct[within], counts[within]) for span, within in spans.items()}


def _tally(packets: list[tuple[int, Times, Positions]], span: int) -> tuple[Span, dict[int, Any]]:
    parts, times, counts = zip(*packets, strict=True)
    joined = times[0].append(list(times[1:]))
    _, firsts, codes = np.unique(sort_keys(joined), return_index=True, return_inverse=True)
    ends = np.bincount(codes, np.concatenate(counts)).astype(np.int64).cumsum()
    of_parts = np.split(ends[codes], np.cumsum([*map(len, times)])[:-1])
    replies = {part: (span, own, count) for part, own, count in zip(parts, of_parts, counts, strict=True)}
    return Span(joined[firsts], ends), replies


def _extent(span: Span) -> tuple[Times, int, int]:
    return span.times[-1:], int(span.ends[-1]), len(span.times)


def _ends(replies: list[tuple[int, Positions, Positions]], starts: Positions) -> Positions:
    return np.concatenate([np.repeat(starts[span] + ends, counts) for span, ends, counts in replies])

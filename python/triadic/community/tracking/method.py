"""Tracking from end to end."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._parallel import blas_threads
from ...data import Events
from ...data.internal import events_from_codes, members_of, nodes_of, times_of
from ...io import as_local_events
from ..clusterer import generator
from ..default.method import rough_labels
from ..groups import Groups
from ..network import Network
from ..periods import MAX_CELLS, Periods, periods_of
from ..result import UNASSIGNED, most_clusters
from ..synsd import SynSD
from ..tuning import TUNING
from .layers import Layers
from .mergers import apart, divided, merged
from .moves import moved
from .numbering import changes, numbered, present
from .result import Tracking

#: Each period is a column of the result, and a step of several loops in Python.
MAX_PERIODS = 2000
#: `follow` looks for parts of at most this many communities: the search takes longer, the more there are.
MAX_DIVIDED = 50


def track(
    events: Any,
    period: Any,
    *,
    n_clusters: int | str = "auto",
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Tracking:
    """Find the communities in each period, with their numbers matched, and what changed between them.

    Periods are not clustered one by one, since chance alone would make their results differ. The
    communities of all periods together are taken to hold throughout. A node moves, and communities
    merge or split, only where the events show it beyond chance.

    Parameters
    ----------
    events
        Anything that `as_events` takes.
    period
        A duration such as "30d", "3 months" or "1y" for dates; months and years are those of the
        calendar. Otherwise a number in the times' units, or of events if they have only an order.
    n_clusters
        The number of communities in all periods together, or "auto". A period may have more or fewer.
    random_state, n_jobs
        As for `SynSD`.

    Examples
    --------
    >>> teams = [[0, 1, 2, 3], [4, 5, 6, 7]], [[0, 1, 2], [3, 4, 5, 6, 7]]
    >>> pairs = [[[a, b] for team in own for a in team for b in team if a < b] * 20 for own in teams]
    >>> from triadic import Events
    >>> years = [2020] * len(pairs[0]) + [2021] * len(pairs[1])
    >>> track(Events(pairs[0] + pairs[1], years), 1).moves
       period  node  before  after
    0    2021     3       0      1
    """
    events, rng = as_local_events(events), generator(random_state)
    periods = periods_of(events, period)
    if events.sizes.max(initial=0) < 2:
        raise ValueError("no event has two nodes, so there are no communities to track")
    if len(periods.starts) > MAX_PERIODS:
        raise ValueError(
            f"{len(periods.starts):,} periods are past the limit of {MAX_PERIODS:,}; take longer ones"
        )
    model = SynSD(n_clusters, motif=None, period=1, random_state=rng, n_jobs=n_jobs)
    pooled = model.fit_predict(_in_subperiods(events, periods.codes))
    return _track_from(pooled, events, periods, False, rng, n_jobs)


def follow(events: Events, period: Any, labels: NDArray[np.intp], n_jobs: int | None) -> Tracking:
    """As `track`, for communities that are known. They keep their numbers, and new parts get the next.

    Nodes with the label -1 are left out of their events. Communities that are one for a while go by the
    number of the busiest. To save time, parts are looked for only near the start and the end.
    """
    members, positions = members_of(events), np.repeat(np.arange(len(events)), events.sizes)
    is_known = labels[members] != UNASSIGNED
    kept, sizes = np.unique(positions[is_known], return_counts=True)
    events = events_from_codes(members[is_known], nodes_of(events), sizes, times_of(events)[kept])
    return _track_from(labels, events, periods_of(events, period), True, generator(0), n_jobs)


def _led(layers: Layers, labels: NDArray[np.intp], roots: NDArray[np.intp], k: int) -> NDArray[np.intp]:
    """Return the result of `merged`, with each community's busiest group among the first `k` for its root."""
    volumes, groups = layers.volumes(labels, len(roots)), np.arange(len(roots))
    led, leads = np.empty_like(roots), np.zeros(len(roots), bool)
    for period, own in enumerate(roots.T):
        # A group keeps the lead until it is far behind, so that the number does not go back and forth.
        order = np.lexsort((-volumes[:, period] * (1 + 3 * leads), groups >= k))
        distinct, firsts = np.unique(own[order], return_index=True)
        led[:, period] = order[firsts][np.searchsorted(distinct, own)]
        leads = led[:, period] == groups
    return led


def _track_from(
    pooled: NDArray[np.intp],
    events: Events,
    periods: Periods,
    is_known: bool,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Tracking:
    groups = Groups.of(events, periods.codes, afresh=True, n_jobs=n_jobs)
    # If there are too few nodes with ties for `n_clusters`, others make up the number.
    nodes = np.flatnonzero((pooled != UNASSIGNED) & (groups.members.sum(axis=0) > 0))
    groups = groups.restricted(nodes)
    layers, k = Layers(groups, n_jobs), int(pooled.max()) + 1
    labels = pooled[nodes][layers.nodes]
    if layers.n_periods > 1:
        # Moves come first, since a few busy nodes that move would make their two communities look like one.
        labels = moved(layers, labels, apart(labels.max() + 1, layers.n_periods))
        labels = moved(layers, labels, merged(layers, labels))
        for proposal in () if is_known and k > MAX_DIVIDED else _proposals(groups, k, is_known, rng, n_jobs):
            labels = divided(layers, labels, proposal)
        labels = moved(layers, labels, merged(layers, labels))
    roots = merged(layers, labels)
    if is_known:
        table = present(layers, labels, _led(layers, labels, roots, k))
    else:
        table = numbered(present(layers, labels, roots))
    activity = np.bincount(layers.nodes, layers.degrees, len(nodes))
    return Tracking(events.nodes, periods.starts, nodes, table, list(changes(table, layers)), activity)


def _in_subperiods(events: Events, periods: NDArray[np.intp]) -> Events:
    """Return the events with the number of a part of their period for a time.

    Those who come and go within a period would otherwise pass for communities that are born and die.
    Only periods with enough events are cut, and never between events of one time.
    """
    times, counts = times_of(events), np.bincount(periods)
    most = max(1, min(TUNING.subperiods, int(MAX_CELLS / len(counts) / len(events.nodes))))
    parts = np.clip(counts // TUNING.subperiod_events, 1, most)
    ranks = np.asarray(times.searchsorted(times)) - (np.cumsum(counts) - counts)[periods]
    codes = periods * most + ranks * parts[periods] // counts[periods]
    return events_from_codes(members_of(events), nodes_of(events), events.sizes, codes)


def _proposals(
    groups: Groups, k: int, ends_only: bool, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[NDArray[np.integer]]:
    """Yield the communities of ever shorter windows. A brief split does not show in all periods together."""
    # That is enough for each community to be cut in four.
    most = min(4 * k, most_clusters(len(groups)))
    counts = TUNING.track_windows[1:2] if ends_only else TUNING.track_windows
    for count in sorted({min(count, groups.n_periods) for count in counts}):
        windows = groups.periods * count // groups.n_periods
        for window in np.unique([windows.min(), windows.max()] if ends_only else windows):
            network = Network(groups.select(np.flatnonzero(windows == window)), n_jobs)
            with blas_threads(1):
                labels = rough_labels(network, most, rng)
            yield labels

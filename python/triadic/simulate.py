"""Seeded simulators, for demonstrations, tests and benchmarks."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement, permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ._checks import number, whole_number
from .data import Events, Graph
from .data.graph import MAX_NODES, check_node_count
from .data.internal import events_from_codes, graph_from_codes
from .data.labels import MEMBER_COLUMNS, Nodes

__all__ = [
    "Signals",
    "group_events",
    "membership_events",
    "office",
    "triangle_block_model",
    "volterra_signals",
]

Seed = int | np.random.Generator | None

#: The most members, edges or values that a simulator makes.
MAX_OUTPUT = 1_000_000_000

_NAMES = """
    ann bo cy dee eli fay gus hal ida jo kai lea max ned oli pam quin ray sue tom
    uma val wes xia yan zoe abe bea cal dan eva fin gil hana ian jan kim lou
    mia nat otto pia ravi sam tess uri vic will yara zed ada ben cleo dev
    ed flo gia hugo ines jay kit liv mo nia omar pat rosa sid tara una vera wen yuki zak amy bill cora dot
    emil finn
"""


def _check_output(size: float) -> None:
    if size > MAX_OUTPUT:
        raise ValueError(f"that would make about {size:.1e} values, past the limit of {MAX_OUTPUT:.0e}")


def _generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"rng must be a seed of at least 0, a NumPy generator or None, not {rng!r}"
        ) from error


def _numbers(name: str, values: ArrayLike) -> NDArray[np.float64]:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers") from error


def _magnitudes(
    name: str, bounds: ArrayLike, count: int, generator: np.random.Generator
) -> NDArray[np.float64]:
    ends = _numbers(name, bounds)
    if ends.shape != (2,) or not -1e100 < ends[0] <= ends[1] < 1e100:
        raise ValueError(f"{name} must be a range (low, high), not {bounds!r}")
    return generator.uniform(ends[0], ends[1], count)


def group_events(
    n_nodes: int = 200,
    n_events: int = 5000,
    n_communities: int = 5,
    *,
    mean_size: float = 2.5,
    mixing: float = 0.1,
    inequality: float = 1.0,
    rng: Seed = None,
) -> Events:
    """Simulate groups that meet within communities, among nodes whose activity drifts.

    Node i is in community `i * n_communities // n_nodes`. An event starts with one node, drawn by
    activity. Each other member is drawn by activity too: from everyone with probability `mixing`,
    and else from the first one's community or its nearest fifth, with equal chances.
    `inequality` is the standard deviation of the log activities.

    >>> group_events(50, 1000, rng=0)
    <Events: 1,000 events of 50 nodes, 0 to 999>
    """
    n = whole_number("n_nodes", n_nodes, 2, MAX_NODES)
    n_events = whole_number("n_events", n_events)
    k = whole_number("n_communities", n_communities, 1, n)
    spread = number("inequality", inequality, high=5)
    mixing = number("mixing", mixing, high=1)
    generator = _generator(rng)
    sizes = _sizes(n_events, mean_size, generator)
    bounds, reach = -(-np.arange(k + 1) * n // k), max(2, n // (10 * k))
    level, members = generator.standard_normal(n), []
    for epoch in np.array_split(sizes, 20):
        level = 0.95 * level + math.sqrt(1 - 0.95**2) * generator.standard_normal(n)
        total = np.concatenate([[0], np.cumsum(np.exp(spread * level))])
        first = np.repeat(_draw(total, np.zeros(len(epoch), int), np.full(len(epoch), n), generator), epoch)
        low, high = bounds[first * k // n], bounds[first * k // n + 1]
        chance = generator.random(len(first))
        near, anywhere = chance > (1 + mixing) / 2, chance < mixing
        low = np.where(anywhere, 0, np.where(near, np.maximum(low, first - reach), low))
        high = np.where(anywhere, n, np.where(near, np.minimum(high, first + reach + 1), high))
        drawn, starts = _draw(total, low, high, generator), np.cumsum(epoch) - epoch
        drawn[starts] = first[starts]
        members.append(drawn.astype(np.uint32))
    return events_from_codes(np.concatenate(members), Nodes(np.arange(n)), sizes, np.arange(n_events))


def membership_events(
    shares: ArrayLike,
    n_events: int = 1000,
    *,
    mean_size: float = 3.0,
    mixing: float = 0.1,
    inequality: float = 0.5,
    rng: Seed = None,
) -> Events:
    """Simulate groups that meet within communities which may overlap, and change from period to period.

    Parameters
    ----------
    shares
        Nodes × communities, or one such matrix for each period: how much each node takes part in each.
        A node with a row of zeros is absent then.
    n_events
        The number of events in each period. Their time is its number, from 0.
    mean_size
        The mean number of draws for an event. A node that is drawn twice counts once.
    mixing
        An event belongs to one community. Each member is drawn by activity times share: from all
        communities with this probability, and else from that one.
    inequality
        The standard deviation of the log activities.

    Examples
    --------
    >>> before, after = np.eye(2)[[0, 0, 0, 1, 1]], np.eye(2)[[0, 0, 1, 1, 1]]
    >>> membership_events([before, after], 100, rng=0)
    <Events: 200 events of 5 nodes, 0 to 1>
    """
    table, generator = _numbers("shares", shares), _generator(rng)
    if table.ndim not in {2, 3} or not table.size or not ((table >= 0) & (table <= 1)).all():
        raise ValueError(
            "shares must be nodes × communities, or periods × nodes × communities, and within 0 to 1"
        )
    table = table.reshape(-1, *table.shape[-2:])
    if not (table.sum(axis=(1, 2)) > 1e-9).all():
        raise ValueError("shares must have a node in every period")
    n_events, mixing, (n, k) = (
        whole_number("n_events", n_events),
        number("mixing", mixing, high=1),
        table.shape[1:],
    )
    sizes = _sizes(len(table) * n_events, mean_size, generator)
    activity, members = generator.lognormal(0, number("inequality", inequality, high=5), n), []
    for own, period in zip(table, np.split(sizes, len(table)), strict=True):
        # A draw is a node in a community, and the communities lie one after the other.
        total = np.concatenate([[0], np.cumsum(own.T * activity)])
        home = np.repeat(
            _draw(total, np.zeros(n_events, int), np.full(n_events, n * k), generator) // n, period
        )
        anywhere = generator.random(len(home)) < mixing
        drawn = _draw(total, np.where(anywhere, 0, home * n), np.where(anywhere, k, home + 1) * n, generator)
        members.append((drawn % n).astype(np.uint32))
    times = np.repeat(np.arange(len(table)), n_events)
    return events_from_codes(np.concatenate(members), Nodes(np.arange(n)), sizes, times)


def office(rng: Seed = None) -> Events:
    """Simulate a year of meetings in an office of 80 people, who go by example names.

    There are four teams, and the first holds "ann", "bo" and "cy". "dee" works with the second as much
    as with the first. "eli" moves from the first to the third in May, and the fourth splits in July.
    "zoe" joins the second in November.

    >>> events = office(rng=0)
    >>> len(events.nodes), events.times[0].year
    (80, 2025)
    """
    generator, names = _generator(rng), np.array(_NAMES.split())
    months = np.tile(np.eye(5)[np.repeat(np.arange(4), [20, 18, 16, 26])], (12, 1, 1))
    months[:, names == "dee", 1] = 1
    months[4:, names == "eli"] = np.eye(5)[2]
    months[6:, -12:] = np.eye(5)[4]
    months[:10, names == "zoe"] = 0
    groups = membership_events(months, 200, mean_size=2.8, mixing=0.04, inequality=0.6, rng=generator)
    hours = pd.date_range("2025-01-01", "2026-01-01", freq="h")
    hours = hours[(hours.day_of_week < 5) & (hours.hour >= 9) & (hours.hour < 17)]
    # Events of one month are stored by their members, so their times are drawn afresh.
    times = np.concatenate([generator.choice(hours[hours.month == month], 200) for month in range(1, 13)])
    return Events([names[np.array(group)].tolist() for group in groups], pd.DatetimeIndex(times))


def _sizes(n_events: int, mean_size: float, generator: np.random.Generator) -> NDArray[np.int64]:
    if number("mean_size", mean_size) < 2:
        raise ValueError(f"mean_size must be at least 2, not {mean_size}")
    _check_output(n_events * mean_size)
    return 1 + generator.geometric(1 / (mean_size - 1), n_events)


def _draw(
    total: NDArray[Any], low: NDArray[Any], high: NDArray[Any], generator: np.random.Generator
) -> NDArray[np.intp]:
    """Draw a node from each range, with chances whose running sum is `total`."""
    return np.clip(
        np.searchsorted(total, generator.uniform(total[low], total[high]), side="right") - 1, low, high - 1
    )


def triangle_block_model(
    sizes: Sequence[int], triangle_probs: ArrayLike, edge_probs: ArrayLike | None = None, rng: Seed = None
) -> tuple[Graph, NDArray[np.intp]]:
    """Simulate the union of independent triangles and independent edges; return it with the labels.

    A triple from the groups a, b, c becomes a triangle with `triangle_probs[a, b, c]`, and a pair
    an edge with `edge_probs[a, b]`. Both must be symmetric. Time is linear in the output.

    >>> graph, labels = triangle_block_model([2, 2], np.ones((2, 2, 2)))
    >>> graph, labels.tolist()
    (<Graph: 4 nodes, 6 edges>, [0, 0, 1, 1])
    """
    if not np.iterable(sizes):
        raise TypeError(f"sizes must hold the size of each group, not {sizes!r}")
    sizes = [whole_number("sizes", size) for size in sizes]
    generator = _generator(rng)
    check_node_count(sum(sizes))
    starts = np.cumsum([0, *sizes])
    blocks = []
    for name, probs, order in (("triangle_probs", triangle_probs, 3), ("edge_probs", edge_probs, 2)):
        table = _symmetric_table(name, 0 if probs is None else probs, (len(sizes),) * order)
        for groups in combinations_with_replacement(range(len(sizes)), order):
            if table[groups]:
                shape = {group: math.comb(sizes[group], count) for group, count in Counter(groups).items()}
                blocks.append((groups, shape, table[groups]))
    _check_output(sum(3 * math.prod(shape.values()) * chance for _, shape, chance in blocks))

    edges = [np.empty((0, 2), np.int64)]
    for groups, shape, chance in blocks:
        population = math.prod(shape.values())
        if population >= 2**63:
            raise ValueError("a block has more than 2^63 triples; use smaller groups")
        if not (count := generator.binomial(population, chance)):
            continue
        ranks = np.unravel_index(
            generator.choice(population, count, replace=False, shuffle=False), list(shape.values())
        )
        members = [
            starts[group] + member
            for group, rank in zip(shape, ranks, strict=True)
            for member in _unrank(rank, groups.count(group))
        ]
        edges += [np.column_stack(pair) for pair in combinations(members, 2)]
    graph = graph_from_codes(np.concatenate(edges), Nodes(np.arange(starts[-1])), None)
    return graph, np.repeat(np.arange(len(sizes)), sizes)


def _symmetric_table(name: str, probs: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float64]:
    table = _numbers(name, probs)
    if table.shape not in {(), shape} or not ((table >= 0) & (table <= 1)).all():
        raise ValueError(f"{name} must be probabilities, in an array of shape {shape}")
    if not all(np.allclose(table, table.transpose(axes), atol=0) for axes in permutations(range(table.ndim))):
        raise ValueError(f"{name} must be symmetric")
    return np.broadcast_to(table, shape)


def _unrank(ranks: NDArray[np.intp], count: int) -> list[NDArray[np.intp]]:
    """Return the members of the combinations with these ranks, in colexicographic order."""
    if count == 1:
        return [ranks]

    def below(top: NDArray[np.intp]) -> NDArray[np.intp]:
        pairs = top * (top - 1) // 2
        return pairs if count == 2 else pairs // 3 * (top - 2) + pairs % 3 * (top - 2) // 3

    # The root underestimates the largest member by less than `count`; the loop corrects it.
    top = np.maximum((math.factorial(count) * ranks.astype(float)) ** (1 / count) - 1, 0).astype(np.intp)
    for _ in range(count + 1):
        top += below(top + 1) <= ranks
    return [top, *_unrank(ranks - below(top), count - 1)]


class Signals(NamedTuple):
    """Simulated signals and inputs, both time × nodes, and the true kernels of each order."""

    X: NDArray[np.float64]
    exog: NDArray[np.float64]
    kernels: dict[int, pd.DataFrame]


def volterra_signals(
    n_nodes: int = 20,
    n_samples: int = 400,
    n_sets: int = 8,
    *,
    order: int = 2,
    noise: float = 0.02,
    first_order: tuple[float, float] = (0.08, 0.15),
    higher_order: tuple[float, float] = (0.05, 0.10),
    rng: Seed = None,
) -> Signals:
    """Simulate the graph Volterra model, with `n_sets` planted sets of `order + 1` nodes.

    In a planted set every member has a first-order kernel for each other one, and a kernel of the
    given order for all the others. Magnitudes are uniform in the given ranges and signs are random.
    Each node adds its own input, uniform on (-1, 1), and normal noise.

    >>> X, exog, kernels = volterra_signals(rng=0)
    >>> X.shape, len(kernels[2])
    ((400, 20), 24)
    """
    order = whole_number("order", order, 1, 4)
    generator = _generator(rng)
    n = whole_number("n_nodes", n_nodes, order + 1)
    n_samples = whole_number("n_samples", n_samples, 1)
    n_sets = whole_number("n_sets", n_sets, 0, math.comb(n, order + 1))
    _check_output(n_samples * (n + n_sets * (order + 1) ** 2))
    planted: set[tuple[int, ...]] = set()
    while len(planted) < n_sets:
        planted.add(tuple(sorted(generator.choice(n, order + 1, replace=False).tolist())))
    terms: dict[int, list[tuple[int, ...]]] = {
        order: sorted((i, *(j for j in nodes if j != i)) for nodes in planted for i in nodes),
        1: sorted({pair for nodes in planted for pair in permutations(nodes, 2)}),
    }
    kernels = {}
    for own, rows in sorted(terms.items()):
        name, bounds = ("first_order", first_order) if own == 1 else ("higher_order", higher_order)
        values = _magnitudes(name, bounds, len(rows), generator)
        frame = pd.DataFrame(rows, columns=["node", *MEMBER_COLUMNS[:own]], dtype=np.int64)
        kernels[own] = frame.assign(value=values * generator.choice([-1, 1], len(rows)))

    exog = generator.uniform(-1, 1, (n_samples, n))
    drive = exog + number("noise", noise) * generator.standard_normal(exog.shape)
    signals = drive
    for _ in range(500):
        previous, signals = signals, drive.copy()
        for frame in kernels.values():
            members = frame.to_numpy()[:, :-1].astype(np.intp)
            np.add.at(
                signals.T,
                members[:, 0],
                (previous[:, members[:, 1:]].prod(axis=2) * frame.value.to_numpy()).T,
            )
        if (change := np.abs(signals - previous).max()) < 1e-13:
            return Signals(signals, exog, kernels)
        if not change < 1e6:
            break
    raise ValueError("the kernels are too strong for the signals to settle; plant fewer sets or weaker ones")

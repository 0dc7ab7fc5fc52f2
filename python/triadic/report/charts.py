"""Where the parts of each picture go. The templates turn these numbers into SVG."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..community import Tracking
from ..plot.bands import lay_out

#: Every picture is this wide, in its own units.
WIDTH = 960
#: The largest teams have a colour each, and only so many are drawn.
N_COLOURS = 12
#: A link is drawn if it holds this share of the ties of either team, or is the strongest of one.
MIN_LINK = 0.03
#: The height of one team's row on the map, the radius of the largest circle, and that of their ring.
ROW, RADIUS, RING = 96, 38, 190
#: The bands' greatest height, the width of their bars, and the least height that holds a number.
FLOW_HEIGHT, BAR, BADGE = 420, 26, 13


class Circle(NamedTuple):
    team: int
    x: float
    y: float
    radius: float
    #: 1 if its name goes to the right, -1 if to the left.
    side: int


class Link(NamedTuple):
    """Between two teams. The first is the one for which it holds the larger share of the ties."""

    teams: tuple[int, int]
    shares: tuple[float, float]
    path: str
    width: float


class Map(NamedTuple):
    height: float
    circles: list[Circle]
    links: list[Link]


def team_map(sizes: list[int], ties: NDArray[np.float64]) -> Map:
    """Put the largest teams on a ring with their names outside, where no two can overlap."""
    k = min(len(sizes), N_COLOURS)
    shares = (ties / np.maximum(ties.sum(axis=1, keepdims=True), 1e-30))[:k, :k]
    order, n_left = _ring(shares + shares.T), -(-k // 2)
    height, circles = ROW * n_left + 8, {}
    for side, column in ((-1, order[:n_left]), (1, order[n_left:][::-1])):
        for row, team in enumerate(column):
            y = (row - (len(column) - 1) / 2) * ROW
            x = side * RING * np.sqrt(1 - (2 * y / (ROW * (n_left - 0.4))) ** 2)
            radius = max(13, RADIUS * np.sqrt(sizes[team] / sizes[0]))
            circles[team] = Circle(team, WIDTH / 2 + x, height / 2 + y, radius, side)
    np.fill_diagonal(shares, 0)
    is_shown = (shares > 0) & (shares >= np.minimum(shares.max(axis=1, keepdims=True), MIN_LINK))
    links = []
    for pair in np.argwhere(np.triu(is_shown | is_shown.T)).tolist():
        a, b = pair if shares[*pair] >= shares[*pair[::-1]] else pair[::-1]
        one, other = circles[a], circles[b]
        # A link bends towards the centre, so that it passes no other circle.
        x, y = (one.x + other.x + 4 * WIDTH / 2) / 6, (one.y + other.y + height / 2) / 3
        path = f"M{one.x:.0f} {one.y:.0f}Q{x:.0f} {y:.0f} {other.x:.0f} {other.y:.0f}"
        links.append(
            Link((a, b), (shares[a, b], shares[b, a]), path, round(min(1 + 45 * shares[a, b], 20), 1))
        )
    return Map(height, list(circles.values()), links)


def _ring(closeness: NDArray[np.float64]) -> list[int]:
    """Order the teams so that each is followed by its closest one among the rest."""
    order, rest = [0], list(range(1, len(closeness)))
    while rest:
        order.append(rest.pop(int(closeness[order[-1], rest].argmax())))
    return order


class Bar(NamedTuple):
    community: int
    period: int
    top: float
    height: float
    n_nodes: int


class Flow(NamedTuple):
    height: float
    #: Each period's x.
    columns: list[float]
    bars: list[Bar]
    #: The community that it leaves, its path, and whether it reaches another.
    ribbons: list[tuple[int, str, bool]]
    #: Those that have a band, from the top.
    communities: list[int]


def flow(tracking: Tracking) -> Flow:
    bands = lay_out(tracking, N_COLOURS, with_rest=False)
    numbers = [number for number in bands.order if tracking.sizes[number].any()]
    height = min(FLOW_HEIGHT, 70 * len(numbers))
    scale, columns = height / bands.height, np.linspace(50, WIDTH - 50, len(bands.sizes))
    tops, sizes = height / 2 + scale * bands.tops, scale * bands.sizes
    bars = [
        Bar(
            bands.order[band],
            at,
            round(tops[at, band], 1),
            max(round(sizes[at, band], 1), 1),
            bands.sizes[at, band],
        )
        for at, band in np.argwhere(bands.sizes).tolist()
    ]
    ribbons = []
    for own in bands.flows.itertuples():
        left, right = columns[own.at - 1] + BAR / 2, columns[own.at] - BAR / 2
        start, end, middle = height / 2 + scale * own.start, height / 2 + scale * own.end, (left + right) / 2
        width = max(scale * own.nodes, 1)
        path = (
            f"M{left:.1f} {start:.1f}C{middle:.1f} {start:.1f} {middle:.1f} {end:.1f} {right:.1f} {end:.1f}"
            f"v{width:.1f}C{middle:.1f} {end + width:.1f} {middle:.1f} {start + width:.1f} "
            f"{left:.1f} {start + width:.1f}z"
        )
        ribbons.append((bands.order[own.before], path, own.before != own.after))
    return Flow(height, columns.round(1).tolist(), bars, ribbons, numbers)


def heights(values: Any, tallest: float) -> list[float]:
    """Return the heights of bars, of which any that is not zero can be seen."""
    values = np.asarray(values, float)
    return np.where(values > 0, np.maximum(tallest * values / (values.max() or 1), 1), 0).round(1).tolist()

"""Writes names beside points, so that no name covers another."""

from collections.abc import Hashable, Sequence

import numpy as np

from .style import CHARACTER, DARK, PLAIN, Axes, Points, inches, matplotlib, short

FONT = 8
#: The places to try, the nearest first: inches from the point to the name's edge, and directions.
_GAPS = np.repeat([0.05, 0.18, 0.34, 0.52], 11)[:, None]
#: None is straight to the right, where a line would be a number's minus sign.
_ANGLES = np.tile(np.radians([90, 60, 120, 270, 300, 240, 30, 330, 150, 210, 180]), 4)
_DIRECTIONS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]


def name_points(ax: Axes, points: Points, names: Sequence[Hashable]) -> None:
    """Name the points in their order, and leave out those that find no room. The limits must be final."""
    size, (low, high) = inches(ax), ax.viewLim.get_points()
    places = (points - low) / (high - low) * size
    # What is taken, as boxes: their centres, and half their width and height.
    centres, halves = places, np.full(places.shape, 0.03)
    outline = [matplotlib("patheffects").withStroke(linewidth=2.5, foreground="white")]
    for point, place, name in zip(points, places, map(short, names), strict=True):
        half = np.array([len(name) * CHARACTER * FONT / 2 + 0.04, 0.6 * FONT / 72])
        tried = place + _DIRECTIONS * _GAPS + np.clip(2 * _DIRECTIONS, -1, 1) * half
        covers = (abs(tried[:, None] - centres) < half + halves).all(axis=2).any(axis=1)
        free = np.flatnonzero(~covers & ((tried >= half) & (tried <= size - half)).all(axis=1))
        if not len(free):
            continue
        centres, halves = np.r_[centres, tried[free[:1]]], np.r_[halves, [half]]
        ax.annotate(
            name,
            point,
            (tried[free[0]] - place) * 72,
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=FONT,
            path_effects=outline,
            bbox={"pad": 0, "visible": False},
            arrowprops={"arrowstyle": "-", "color": DARK, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 2},
            **PLAIN,
        )

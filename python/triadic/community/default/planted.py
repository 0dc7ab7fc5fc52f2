"""The planted partition model: one density inside each community, and one between all of them.

Expected weights are proportional to the product of the degrees. See Zhang and Peixoto (2020),
"Statistical inference of assortative community structures".
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import kl_div

from ...data.labels import Codes
from ..network import Network


class PlantedPartition:
    """Poisson log-likelihoods of the weights, over those of a single group, in nats."""

    def __init__(self, network: Network, weights: NDArray[np.float64]) -> None:
        self._first, self._second = np.ascontiguousarray(network.ends.T, np.intp)
        self._weights, self._total = weights, float(weights.sum())
        self.degrees = network.degrees(weights)

    def gains(self, labels: Codes) -> tuple[float, float]:
        """Return the gain from groups that are denser inside than chance, and the further gain from
        those that are sparser.
        """
        # A node has no edge to itself, so its own pair is left out of what chance would give.
        squares = self.degrees**2
        pairs = np.maximum(np.bincount(labels, self.degrees) ** 2 - np.bincount(labels, squares), 0)
        expected = self._total * pairs / (self.degrees.sum() ** 2 - squares.sum())
        own = labels[self._first]
        inside = np.bincount(own, self._weights * (own == labels[self._second]), len(expected))
        denser, possible = inside > expected, expected > 0
        gain = self._gain(inside[denser & possible], expected[denser & possible])
        return gain, self._gain(inside[possible], expected[possible]) - gain

    def _gain(self, inside: NDArray[np.floating], expected: NDArray[np.floating]) -> float:
        """These groups have their own densities, and all other pairs share one."""
        rest, expected_rest = self._total - inside.sum(), self._total - expected.sum()
        between = kl_div(max(rest, 0), expected_rest) if expected_rest > 0 else 0
        return float(kl_div(inside, expected).sum() + between)

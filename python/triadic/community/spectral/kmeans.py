"""k-means on the rows of an embedding."""

import warnings

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning

from ...data.labels import Codes
from ..tuning import TUNING
from .slices import Block


def unit_rows(block: Block) -> Block:
    """Scale each row to length 1. Rows that are zero, up to rounding, stay zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]
    return np.asarray(np.divide(block, norms, out=np.zeros_like(block), where=norms > 1e-7 * norms.max()))


def k_means(points: Block, k: int, rng: np.random.Generator) -> Codes:
    """Return exactly `k` groups, even if fewer points than that are distinct.

    Each run is seeded by k-means++ (Arthur and Vassilvitskii, 2007) on a sample of the points.
    """
    size = TUNING.seeding_rows * k
    sample = points if len(points) <= size else points[rng.choice(len(points), size, replace=False)]
    state = np.random.RandomState(rng.bit_generator)
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        # In single precision, scikit-learn converts the points again for every seed.
        sample = sample.astype(np.float64)
        starts = (kmeans_plusplus(sample, k, random_state=state)[0] for _ in range(TUNING.n_init))
        fits = (KMeans(k, init=centres, tol=TUNING.k_means_tol).fit(points) for centres in starts)
        model = min(fits, key=lambda fit: fit.inertia_)
    labels: Codes = model.labels_.astype(np.uint32)
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        labels[np.flatnonzero(labels == np.bincount(labels).argmax())[-1]] = empty
    return labels

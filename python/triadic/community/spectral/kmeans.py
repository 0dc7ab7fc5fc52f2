"""k-means on the rows of an embedding."""

import warnings

import numpy as np
from scipy.cluster import vq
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


def k_means(points: Block, k: int, rng: np.random.Generator, n_init: int = 1) -> Codes:
    """Return exactly `k` groups, even if fewer points than that are distinct.

    Each of `n_init` runs is seeded by greedy k-means++ (Arthur and Vassilvitskii, 2007) and iterated
    on a sample of the points. The best goes on with all of them.
    """
    if k == 1:
        return np.zeros(len(points), np.uint32)
    size = TUNING.sample_rows * k
    sample = points if len(points) <= size else points[rng.choice(len(points), size, replace=False)]
    # In single precision, scikit-learn would convert the points again for every seed.
    sample, state = sample.astype(np.float64), np.random.RandomState(rng.bit_generator)
    # Both libraries stop on changes that go with the square of the centres' error.
    tol = TUNING.tol**2
    threshold = tol * np.linalg.norm(sample) / np.sqrt(len(sample))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        # Stored by columns, the points multiply faster with the few candidates.
        by_column = np.asfortranarray(sample)
        # A single run with twice the usual candidates for each centre does about as well as two.
        trials = None if n_init > 1 else 2 * (2 + int(np.log(k)))
        seeds = [
            kmeans_plusplus(by_column, k, random_state=state, n_local_trials=trials)[0] for _ in range(n_init)
        ]
        # SciPy's iteration starts sooner, and scikit-learn's runs faster on many points.
        runs = [vq.kmeans(sample, own, thresh=threshold, check_finite=False) for own in seeds]
        centres = min(runs, key=lambda run: run[1])[0]
        if len(points) <= size:
            labels: Codes = vq.vq(sample, centres, check_finite=False)[0].astype(np.uint32)
        else:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model = KMeans(len(centres), init=centres, tol=tol)
                labels = model.fit(points).labels_.astype(np.uint32)
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        labels[np.flatnonzero(labels == np.bincount(labels).argmax())[-1]] = empty
    return labels

"""k-means on the rows of an embedding."""

import numpy as np

from ... import _core
from ...data.labels import Codes
from ..tuning import TUNING
from .slices import Block

#: The most steps of one run. The tolerance ends nearly all of them far sooner.
MAX_STEPS = 100


def unit_rows(block: Block) -> Block:
    """Scale each row to length 1. Rows that are zero, up to rounding, stay zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]
    return np.asarray(np.divide(block, norms, out=np.zeros_like(block), where=norms > 1e-7 * norms.max()))


def k_means(points: Block, k: int, rng: np.random.Generator, n_jobs: int | None) -> Codes:
    """Return runs × points, the best run first. Each has exactly `k` groups."""
    runs = int(np.clip(TUNING.k_means_groups // k, 2, TUNING.k_means_runs))
    settings = runs, TUNING.sample_rows * k, TUNING.k_means_tol, MAX_STEPS, int(rng.integers(2**63))
    return _core.k_means(points.astype(np.float32, copy=False), k, settings, n_jobs)

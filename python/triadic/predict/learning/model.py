"""Trains a model for each kind of candidate: weights near a pooled prior, and then a calibration."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..._parallel import blas_threads, map_shards
from ...sharded import client_for
from .calibration import Scored, calibrate, recent_rate
from .candidates import Candidates
from .examples import Examples, draw_examples
from .logistic import Standardizer, Vector, fit_logistic
from .past import Past
from .settings import Settings
from .windows import training_windows

_ALMOST_FREE = 1e-3


@dataclass(frozen=True)
class Model:
    """The probability is `ceiling * sigmoid(baseline + slopes @ (features - means))`."""

    #: On standardised features, before calibration.
    weights: Vector
    slopes: Vector
    means: Vector
    baseline: float
    ceiling: float
    n_candidates: int
    #: The number of past events that made a candidate meet.
    evidence: int

    @property
    def intercept(self) -> float:
        return self.baseline - float(self.slopes @ self.means)

    def probabilities(self, logits: Vector) -> Vector:
        return np.asarray(self.ceiling * expit(logits))


@cache
def pooled_weights(name: str) -> Vector:
    """Return weights that were learned on many public logs together, by `benches/priors.py`."""
    return np.array(json.loads(files(__package__).joinpath("priors.json").read_text())[name])


def train(
    today: Past, kinds: Sequence[Candidates], *, unused: NDArray[np.bool_] | None = None, client: Any = None
) -> list[Model]:
    """Return a model for each kind. Features marked `unused` get no weight."""
    gathered = gather_examples(today, kinds, client)
    with blas_threads(1):
        return [
            _train_one(today, kind, examples, unused) for kind, examples in zip(kinds, gathered, strict=True)
        ]


def gather_examples(today: Past, kinds: Sequence[Candidates], client: Any = None) -> list[list[Examples]]:
    """Return each kind's examples, the latest window first. On a cluster, a window is one task."""
    events, horizon, settings = today.events, today.horizon, today.settings
    windows, client = training_windows(events, horizon, settings), client_for(events, client)
    n_shards = 1 if client is None else len(windows) or 1
    parts = map_shards(
        draw_examples,
        events,
        kinds,
        windows,
        horizon,
        settings,
        client=client,
        n_jobs=today.n_jobs,
        n_shards=n_shards,
    )
    return [[window[kind] for part in parts for window in part] for kind in range(len(kinds))]


def learn(
    examples: list[Examples], prior: Vector, settings: Settings, unused: NDArray[np.bool_] | None = None
) -> Vector:
    """Return the most probable weights, given the prior. Each window has its own intercept."""
    used = np.ones(len(prior), bool) if unused is None else ~unused
    weights, examples = prior * used, [own for own in examples if own.has_both_outcomes]
    if not examples:
        return weights
    intercepts = np.eye(len(examples), dtype=np.float32).repeat([len(own.met) for own in examples], axis=0)
    design = np.hstack([np.concatenate([own.features for own in examples])[:, used], intercepts])
    centre = np.concatenate([prior[used], [own.log_odds for own in examples]])
    precision = np.concatenate(
        [np.full(used.sum(), settings.shrinkage), np.full(len(examples), _ALMOST_FREE)]
    )
    met = np.concatenate([own.met for own in examples])
    evidence = np.concatenate([own.evidence for own in examples])
    weights[used] = fit_logistic(design, met, evidence, centre, precision)[: used.sum()]
    return weights


def _train_one(
    today: Past, kind: Candidates, examples: list[Examples], unused: NDArray[np.bool_] | None
) -> Model:
    prior, settings = pooled_weights(kind.prior), today.settings
    weights = learn(examples, prior, settings, unused)
    # Weights flatter the windows that they were learned on, so each half is scored by the other's.
    useful = [own for own in examples if own.has_both_outcomes]
    halves = useful[: len(useful) // 2], useful[len(useful) // 2 :]
    held_out: list[Scored] = []
    for half, other in (halves, halves[::-1]):
        theirs = learn(other, prior, settings, unused).astype(np.float32)
        held_out += [(own, own.features @ theirs) for own in half]

    sets, stand_for = kind.sample(today)
    features = today.history.describe(sets.arrays, kind.full, today.n_jobs)
    scale = Standardizer.of(features, stand_for, settings.min_deviation)
    rate = recent_rate(examples, stand_for.sum(), kind.grows, settings)
    curve = calibrate(held_out, rate, scale.apply(features) @ weights, stand_for, settings)
    return Model(
        weights=weights,
        slopes=curve.slope * weights / scale.deviations,
        means=scale.means,
        baseline=curve.intercept,
        ceiling=curve.ceiling,
        n_candidates=round(stand_for.sum()),
        evidence=round(sum(own.n_events for own in examples)),
    )

"""Checks a forecasting model on the rows that it is fitted to.

This is a rolling-origin evaluation (Tashman, 2000): the whole fit is repeated on earlier rows, and
forecasts the later ones. It settles which nodes keep their selected terms, how far each forecast is
shrunk towards a naive one, and how wide its interval is.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from .equations import Equation, System
from .fitting import fit_own_past
from .forecasting import Extrapolator, TrackRecord, run_forward
from .sample import Sample
from .scaling import Indices
from .terms import Combine

#: Nodes × steps ahead × origins.
Trials = NDArray[np.float64]

#: The back-test refits at these shares of the rows, and tests each fit up to the next.
CUTS = (0.5, 2 / 3, 5 / 6, 1.0)
#: These bound the back-test's time: steps ahead, and origins for each fit.
MAX_HORIZON = 50
MAX_ORIGINS = 200


def fit_extrapolator(
    sample: Sample, g: Combine, fit: Callable[[Sample], list[Equation]], may_simplify: bool
) -> Extrapolator:
    """Fit a model of earlier rows, and back-test it.

    With `may_simplify`, a node whose selected terms predict the later rows worse than its own past
    alone does is fitted on that alone.
    """

    def rivals(part: Sample) -> tuple[System, System]:
        seen = part.signals[:, : part.rows[-1] + 1]
        bounds = np.nanmin(seen, axis=1, keepdims=True), np.nanmax(seen, axis=1, keepdims=True)
        return System(fit(part), g, part.lags, bounds), System(fit_own_past(part, g), g, part.lags, bounds)

    cuts = sorted({max(int(share * len(sample.rows)), sample.min_rows) for share in CUTS})
    folds = [(sample.rows[start:end], rivals(sample.first(start))) for start, end in pairwise(cuts)]
    horizon = min(MAX_HORIZON, max(len(sample.rows) // 6, 1))
    loses = np.zeros(sample.n_nodes, bool)
    if folds and may_simplify:
        losses = np.zeros((2, sample.n_nodes))
        for rows, systems in folds:
            for loss, system in zip(losses, systems, strict=True):
                errors = system.predict(sample.signals, sample.inputs) - sample.signals
                loss += np.square(errors[:, rows]).sum(axis=1)
        loses = losses[0] > losses[1]
    system = _mixed(*rivals(sample), loses)
    trials = [_trial(_mixed(*systems, loses), sample, rows, horizon) for rows, systems in folds]
    forecasts, lasts, truths = np.concatenate([np.empty((3, sample.n_nodes, horizon, 0)), *trials], axis=-1)
    return Extrapolator.of(system, sample, _record(forecasts, lasts, truths, len(sample.rows) - cuts[0]))


def _mixed(selected: System, own_past: System, loses: NDArray[np.bool_]) -> System:
    choices = zip(selected.equations, own_past.equations, loses, strict=True)
    return replace(selected, equations=[simple if lost else full for full, simple, lost in choices])


def _trial(system: System, sample: Sample, rows: Indices, horizon: int) -> NDArray[np.float64]:
    """Return the forecasts, the last known values and the truths, as distances from the earlier mean.

    All three are 0 where one is not known.
    """
    origins = rows[:: -(-len(rows) // MAX_ORIGINS)]
    noise = system.noise(sample.signals, sample.inputs)
    steps = run_forward(system, sample.signals, noise, sample.inputs, origins)
    forecasts = np.stack(list(islice(steps, horizon)), axis=1)
    padded = np.pad(sample.signals, ((0, 0), (0, horizon)), constant_values=np.nan)
    lasts = np.broadcast_to(sample.signals[:, None, origins - 1], forecasts.shape)
    values = np.array([forecasts, lasts, padded[:, origins + np.arange(horizon)[:, None]]])
    means = np.nancumsum(sample.signals, axis=1) / np.maximum(np.cumsum(~np.isnan(sample.signals), axis=1), 1)
    return np.where(np.isnan(values).any(axis=0), 0, values - means[:, None, origins - 1])


def _record(forecasts: Trials, lasts: Trials, truths: Trials, n_rows: int) -> TrackRecord:
    """Weigh each forecast against a naive one by least squares (Bates and Granger, 1969).

    The naive forecast is the mean. For a signal that does not return to its mean it is the last value,
    which must then have had at most half of the mean's squared error at every distance.
    """
    wanders = (np.square(truths - lasts).sum(axis=2) < np.square(truths).sum(axis=2) / 2).all(axis=1)
    known = np.maximum(np.count_nonzero(truths, axis=2), 1)
    forecasts, truths = (values - lasts * wanders[:, None, None] for values in (forecasts, truths))
    agreement, size = (forecasts * truths).sum(axis=2), np.square(forecasts).sum(axis=2)
    weights = np.divide(agreement, size, out=np.ones_like(size), where=size > 0)
    trust = np.minimum.accumulate(weights.clip(0, 1), axis=1)
    errors = np.sqrt(np.square(trust[:, :, None] * forecasts - truths).sum(axis=2) / known)
    return TrackRecord(wanders, trust, errors, n_rows)

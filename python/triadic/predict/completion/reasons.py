"""Puts the counts behind each suggestion into words."""

import numpy as np
from numpy.typing import NDArray

from ...data.internal import NEVER
from ...data.labels import Codes, Labels


def spell_reasons(evidence: Codes, labels: Labels) -> NDArray[np.object_]:
    """Each row holds two counts of events, the number of members that those held, and one of them."""
    return np.array([_spell(labels, *row) for row in evidence.tolist()], np.object_)


def _spell(labels: Labels, count: int, total: int, n_held: int, member: int) -> str:
    if total == 1:
        share = "in the one event"
    else:
        share = f"in all {total:,} events" if count == total else f"in {count:,} of the {total:,} events"
    if n_held == 0:
        return share if member == NEVER else f"{share}, but never with a member"
    return (
        f"{share} that held {labels[member] if n_held == 1 else 'both' if n_held == 2 else f'all {n_held:,}'}"
    )

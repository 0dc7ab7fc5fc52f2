"""Which sets are asked of the core, and the best of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._parallel import WHOLE, Shard
from .labels import Codes

#: Rows of codes that each end in where the set first met; their scores; and the number of all sets.
Top = tuple[NDArray[Any], NDArray[np.float64], int]


class Restriction(NamedTuple):
    """In codes: the nodes that sets must hold, those that they may hold, and labels to span."""

    containing: Codes | None = None
    among: Codes | None = None
    across: Codes | None = None
    #: In a piece of sharded events, sets must have each of so many colours.
    n_colours: int = 1


class Query(NamedTuple):
    """Selects the sets that the core streams."""

    size: int
    kind: str
    restriction: Restriction = Restriction()
    shard: Shard = WHOLE


def best_of(parts: Sequence[Top], k: int) -> Top:
    """Merge the best sets of disjoint parts. Ties go to the lower codes, as in the core."""
    if len(parts) == 1:
        return parts[0]
    all_rows, all_scores, counts = zip(*parts, strict=True)
    rows, scores = np.concatenate(all_rows), np.concatenate(all_scores)
    contenders = (
        np.flatnonzero(scores >= np.partition(scores, -k)[-k])
        if 0 < k < len(scores)
        else np.arange(len(scores))
    )
    best = contenders[np.lexsort((*rows[contenders].T[::-1], -scores[contenders]))[:k]]
    return rows[best], scores[best], sum(counts)

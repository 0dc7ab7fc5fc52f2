"""The parameters of `SynSD` that both of its methods take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.labels import Codes


class Options(NamedTuple):
    """As `SynSD` describes them, after their checks. None leaves the choice to the method."""

    #: None means that only edges are used.
    motif: str | None
    init: Codes | None
    tol: float | None
    max_iter: int | None
    #: Whether a single run of Louvain will do, with no eigenvectors, as for a result that is only a proposal.
    is_rough: bool = False

    def restricted(self, nodes: NDArray[np.intp]) -> "Options":
        """Return the options for the network on these nodes."""
        return self if self.init is None else self._replace(init=self.init[nodes])

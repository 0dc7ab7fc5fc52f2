"""Communities and roles, from the slice sums of the triangle tensor."""

from .baselines import HigherOrderSpectral, RegularizedSpectral
from .motifs import slice_sums
from .synsd import SynSD
from .tracking import Tracking, track

__all__ = ["HigherOrderSpectral", "RegularizedSpectral", "SynSD", "Tracking", "slice_sums", "track"]

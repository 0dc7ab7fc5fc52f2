"""What the user asked of a report."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from ..._checks import one_of, whole_number
from ..._parallel import check_jobs
from ...counting import MAX_SIZE
from ...predict.predictor import candidate_query


@dataclass(frozen=True)
class Questions:
    """The arguments of `render`."""

    attributes: Any
    top: int
    size: int
    candidates: str
    horizon: Any
    horizon_time: float | None
    among: Iterable[Hashable] | None
    n_clusters: int | str
    period: Any
    n_jobs: int | None

    def __post_init__(self) -> None:
        whole_number("top", self.top, 1)
        whole_number("size", self.size, 2, MAX_SIZE)
        check_jobs(self.n_jobs)
        if one_of("candidates", self.candidates, ("all", "open", "wedges")) != "all":
            candidate_query(self.size, self.candidates)

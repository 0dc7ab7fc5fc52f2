"""Sets of nodes, in codes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .labels import Codes, Nodes


@dataclass(frozen=True)
class SetList:
    """Sets of any sizes: where each starts, and the codes of all members."""

    offsets: NDArray[np.uintp]
    members: Codes

    @classmethod
    def of_sizes(cls, sizes: NDArray[np.integer], members: Codes) -> Self:
        return cls(np.concatenate([[0], np.cumsum(sizes)]).astype(np.uintp), members)

    @classmethod
    def of_rows(cls, rows: Codes) -> Self:
        return cls.of_sizes(np.full(len(rows), rows.shape[1]), rows.ravel())

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        sizes = np.concatenate([np.empty(0, np.intp), *(part.sizes for part in parts)])
        return cls.of_sizes(
            sizes, np.concatenate([np.empty(0, np.uint32), *(part.members for part in parts)])
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> NDArray[np.intp]:
        return np.diff(self.offsets).astype(np.intp)

    @property
    def arrays(self) -> tuple[NDArray[np.uintp], Codes]:
        return self.offsets, self.members

    def take(self, positions: NDArray[np.integer]) -> Self:
        sizes = self.sizes[positions]
        shifts = self.offsets[positions].astype(np.intp) - (np.cumsum(sizes) - sizes)
        return self.of_sizes(sizes, self.members[np.repeat(shifts, sizes) + np.arange(sizes.sum())])

    def to_tuples(self, nodes: Nodes) -> list[tuple[Hashable, ...]]:
        labels = nodes.labels[self.members].tolist()
        return [tuple(labels[start:end]) for start, end in pairwise(self.offsets.tolist())]

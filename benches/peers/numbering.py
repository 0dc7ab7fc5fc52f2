"""Numbering a column of text ids: the core's hash tables against Arrow's dictionary encoding."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benches.common import show
from triadic.io.build.ids import number_with_arrow, number_with_core
from triadic.io.table import TEXT


def milliseconds(call: Callable[[], object], repeats: int) -> list[float]:
    """The least CPU time and elapsed time. Arrow uses one thread, and the core all."""
    times = []
    for _ in range(repeats):
        start = time.process_time(), time.perf_counter()
        call()
        times.append((time.process_time() - start[0], time.perf_counter() - start[1]))
    return (1000 * np.min(times, axis=0)).tolist()


def main() -> None:
    rng, rows = np.random.default_rng(0), []
    for n in (10**4, 10**6, 10**7):
        for ids, suffix, values in (
            ("200 tags", "-tag", rng.integers(200, size=n)),
            ("users, 100 rows each", "u", rng.integers(n // 100, size=n)),
            ("users, 10 rows each", "u", rng.integers(n // 10, size=n)),
            ("addresses, 10 rows each", ".lastname@example.org", rng.integers(n // 10, size=n)),
            ("event keys, all distinct", "e", rng.permutation(n)),
        ):
            column = pc.binary_join_element_wise(
                pa.array(values).cast(TEXT), pa.scalar(suffix, TEXT), pa.scalar("", TEXT)
            )
            core, arrow = (
                milliseconds(partial(number, column), 2 if n > 10**6 else 5)
                for number in (number_with_core, number_with_arrow)
            )
            rows.append(
                {
                    "rows": n,
                    "ids": ids,
                    "core, CPU": core[0],
                    "core, elapsed": core[1],
                    "Arrow, CPU": arrow[0],
                }
            )
    show("Milliseconds", rows)


if __name__ == "__main__":
    main()

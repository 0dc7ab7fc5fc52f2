"""Reading a long CSV of ten million rows with text ids, and the table readers on their own."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import xgi

import triadic as td
from benches.common import show, timed

ROUNDS = 9


def write_rows(path: Path) -> None:
    frame = pl.from_pandas(td.simulate.group_events(200_000, 4_050_000, 100, rng=0).to_frame().head(10**7))
    times = pl.Series(np.random.default_rng(0).integers(10**9, size=4_050_000)).gather(frame["event"])
    frame.with_columns(
        event=pl.format("e{}", "event"), node=pl.format("user{}", "node"), time=times
    ).write_csv(path)


def with_pandas(path: Path) -> np.ndarray:
    frame = pd.read_csv(path)
    event, node = pd.factorize(frame.event)[0], pd.factorize(frame.node)[0]
    return node[np.lexsort((event, frame.time))]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_rows(path := Path(folder, "long.csv"))
        readers = {
            "Triadic, to Events": td.read_events,
            "pandas: read_csv, factorize, sort": with_pandas,
            "parsing only: pyarrow": pyarrow.csv.read_csv,
            "parsing only: polars": pl.read_csv,
            "parsing only: DuckDB": lambda path: duckdb.read_csv(str(path)).to_arrow_table(),
        }
        # The cost of fresh memory varies from run to run, so the readers take turns.
        rounds = np.array(
            [[timed(partial(read, path), repeats=1)[0] for read in readers.values()] for _ in range(ROUNDS)]
        )
        tenth = pd.read_csv(path, nrows=10**6)
        to_xgi = partial(xgi.from_bipartite_pandas_dataframe, node_column="node", edge_column="event")
        xgi_seconds = 10 * timed(partial(to_xgi, tenth))[0]
    best, median = rounds.min(axis=0), np.median(rounds, axis=0)
    show(
        f"Ten million rows, with pandas {pd.__version__}; seconds in {ROUNDS} rounds",
        [
            {
                "reader": name,
                "best": low,
                "ratio": low / best[0],
                "median": own,
                "ratio of medians": own / median[0],
            }
            for name, low, own in zip(readers, best, median, strict=True)
        ],
    )
    print(f"\nXGI, from a tenth in memory, times ten: {xgi_seconds:.0f} s.")
    seconds = timed(
        partial(subprocess.run, [sys.executable, "-m", "triadic", "--help"], capture_output=True)
    )[0]
    print(f"\ntriadic --help takes {seconds:.2f} s.")


if __name__ == "__main__":
    main()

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
        tenth = pd.read_csv(path, nrows=10**6)
        times = {
            "Triadic, to Events": timed(partial(td.read_events, path))[0],
            "pandas: read_csv, factorize, sort": timed(partial(with_pandas, path))[0],
            "XGI: from a tenth in memory, times ten": 10
            * timed(
                partial(xgi.from_bipartite_pandas_dataframe, tenth, node_column="node", edge_column="event")
            )[0],
            "parsing only: pyarrow": timed(partial(pyarrow.csv.read_csv, path))[0],
            "parsing only: polars": timed(partial(pl.read_csv, path))[0],
            "parsing only: DuckDB": timed(lambda: duckdb.read_csv(str(path)).to_arrow_table())[0],
        }
    show(
        f"Ten million rows, with pandas {pd.__version__}",
        [
            {"reader": name, "seconds": own, "ratio": own / times["Triadic, to Events"]}
            for name, own in times.items()
        ],
    )
    seconds = timed(
        partial(subprocess.run, [sys.executable, "-m", "triadic", "--help"], capture_output=True)
    )[0]
    print(f"\ntriadic --help takes {seconds:.2f} s.")


if __name__ == "__main__":
    main()

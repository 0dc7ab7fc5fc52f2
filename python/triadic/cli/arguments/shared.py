"""The kinds of value, and the arguments, that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

#: Adds a command that reads a file, given its name and summary.
AddCommand = Callable[[str, str], ArgumentParser]


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def groups(text: str) -> int | str:
    return text if text == "auto" else positive(text)


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _horizon(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def add_horizon(add: Callable[..., object]) -> None:
    add(
        "--horizon",
        type=_horizon,
        help="a duration such as 30d, or a share of the events so far such as 0.25",
    )
    add("--horizon-time", type=float, metavar="LENGTH", help="a horizon in the units of numeric times")


def add_output(parser: ArgumentParser, more: str = "") -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", help=f"save as .csv, .tsv, .parquet, .json or .xlsx{more}"
    )


def add_attributes(parser: ArgumentParser) -> None:
    parser.add_argument("--attributes", metavar="TABLE", help="a table with a row for each node")


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="run on this Dask cluster; a Parquet folder stays on its workers",
    )


def add_clusters(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-k", "--clusters", type=groups, default="auto", metavar="K", help="groups (default: auto)"
    )

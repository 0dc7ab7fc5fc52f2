"""The arguments of `report` and `demo`."""

from argparse import ArgumentTypeError

from .shared import AddCommand, add_attributes, add_clusters, add_horizon, names, positive


def _nouns(text: str) -> list[str]:
    if len(words := names(text)) != 2 or not all(words):
        raise ArgumentTypeError(f"{text!r} is not two words, such as file,commit")
    return words


def add_commands(command: AddCommand) -> None:
    report = command("report", "write one page that answers all three questions in plain words")
    add = report.add_argument
    add("-o", "--output", required=True, metavar="PAGE", help="the .html file to write")
    add("--title", help="(default: the file's name)")
    add(
        "--nouns",
        type=_nouns,
        metavar="NODE,EVENT",
        help="what to call them, such as item,basket or person/people,email (default: member,event)",
    )
    add_attributes(report)
    add("--top", type=positive, default=10, metavar="K", help="rows of each forecast (default: 10)")
    add(
        "--size",
        type=int,
        choices=range(2, 7),
        default=3,
        help="forecast pairs, and sets of this size (default: 3)",
    )
    add(
        "--candidates",
        choices=("all", "open", "wedges"),
        default="all",
        help="all sets (default); only those whose pairs have all met; or also triples with two such pairs",
    )
    add_horizon(add)
    add("--period", metavar="LENGTH", help="find communities beyond eras, as for cluster")
    add_clusters(report)

    demo = command("demo", "try all three questions on simulated data, and write their report")
    demo.add_argument(
        "-o", "--output", default="triadic-demo.html", metavar="PAGE", help="(default: %(default)s)"
    )

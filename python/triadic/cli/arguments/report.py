"""The arguments of `report`."""

from argparse import ArgumentParser

from .shared import AddCommand, add_clusters, positive


def _add_candidates(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--size", type=int, choices=(3, 4), default=3, help="members of a candidate (default: 3)"
    )
    parser.add_argument(
        "--candidates",
        choices=("open", "wedges"),
        default="open",
        help="wedges adds triples with two pairs that met",
    )


def add_commands(command: AddCommand) -> None:
    report = command("report", "write one page with the data, predictions, a back-test and communities")
    report.add_argument(
        "--top", type=positive, default=10, metavar="K", help="how many predictions (default: 10)"
    )
    report.add_argument("-o", "--output", required=True, metavar="PAGE", help="the .html file to write")
    report.add_argument("--period", metavar="LENGTH", help="find communities beyond eras, as for cluster")
    _add_candidates(report)
    add_clusters(report)

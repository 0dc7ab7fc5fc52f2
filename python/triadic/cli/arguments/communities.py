"""The arguments of `cluster` and `track`."""

from .shared import AddCommand, add_attributes, add_clusters, add_output, positive

_MOTIFS = ("triangle", "wedge", "bifan", "four_cycle", "feed_forward", "biparallel")
_LENGTH = "such as 30d or 1y; for numeric times or none, a number"


def add_commands(command: AddCommand) -> None:
    cluster = command("cluster", "find communities and roles, and who bridges them")
    cluster.add_argument("--method", choices=("default", "paper", "nsc", "hoc"), default="default")
    cluster.add_argument("--motif", choices=_MOTIFS, default="triangle")
    cluster.add_argument("--mutual", action="store_true", help="join only nodes with arcs both ways")
    cluster.add_argument(
        "--period", metavar="LENGTH", help=f"discount being active in the same period, {_LENGTH}"
    )
    cluster.add_argument(
        "--bridges", type=positive, default=5, metavar="N", help="bridges to show (default: 5)"
    )
    track = command("track", "follow communities over time: who moves, and what is born, splits or merges")
    track.add_argument("--period", metavar="LENGTH", required=True, help=f"the length of a period, {_LENGTH}")
    track.add_argument("--plot", metavar="FILE", help="draw the flows, as .png, .svg or .pdf")
    for parser, more in ((cluster, ", or .graphml"), (track, "")):
        parser.add_argument("--seed", type=int, default=0)
        add_attributes(parser)
        add_clusters(parser)
        add_output(parser, more)

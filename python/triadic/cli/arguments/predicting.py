"""The arguments of `predict`, `backtest` and `suggest`."""

from argparse import ArgumentParser, ArgumentTypeError

from .shared import AddCommand, add_horizon, add_output, add_scheduler, names, positive


def _size(text: str) -> int | None:
    if text.lower() not in {"any", "none", *"23456"}:
        raise ArgumentTypeError(f"{text!r} is neither 2 to 6 nor 'any'")
    return int(text) if text.isdecimal() else None


def _add_question(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what to forecast").add_argument
    add(
        "--size",
        type=_size,
        default=3,
        help="2 to 6 nodes in one event (default: 3), or 'any' for whole groups",
    )
    add("--repeats", action="store_true", help="include the sets that have met before")
    add_horizon(add)
    add(
        "--candidates",
        choices=("all", "open", "wedges"),
        help="all sets (default); only those whose pairs have all met; or also triples with two such pairs",
    )


def add_commands(command: AddCommand) -> None:
    predict = command("predict", "rank the sets that are most likely to meet next")
    predict.add_argument("--top", type=positive, default=10, metavar="K", help="how many (default: 10)")
    predict.add_argument(
        "--method", help="forecaster (default), ranker, volterra, volterra_paper or a heuristic"
    )
    predict.add_argument(
        "--containing", action="append", metavar="NODES", help="only sets with all these nodes"
    )
    predict.add_argument("--among", action="append", metavar="NODES", help="only these nodes, between commas")
    predict.add_argument(
        "--across", metavar="TABLE", help="only sets that span two values in a table of node and team"
    )
    predict.add_argument(
        "--across-column", metavar="COLUMN", help="the column to span, if that table has several"
    )

    backtest = command("backtest", "show how well each method would have done")
    backtest.add_argument("--methods", type=names, action="extend", metavar="NAMES", help="(default: all)")
    cut = backtest.add_mutually_exclusive_group()
    cut.add_argument(
        "--fraction", type=float, action="append", help="where to cut (default: 0.8); repeat to roll"
    )
    cut.add_argument("--at", action="append", metavar="TIME", help="cut at a time instead; repeat to roll")
    backtest.add_argument("-k", type=positive, default=100, help="for precision at k (default: 100)")

    add_scheduler(predict)
    for own in (predict, backtest):
        _add_question(own)
        add_output(own)
    _add_suggestions(command("suggest", "name the nodes that most likely belong with the given ones"))


def _add_suggestions(parser: ArgumentParser) -> None:
    add = parser.add_argument
    # With nargs="*", members that follow an option would be refused.
    add(
        "group", nargs="+", default=[], metavar="NODE", help="the group so far; may be empty"
    ).required = False
    add("--top", "-k", type=positive, default=10, metavar="K", help="how many (default: 10)")
    add("--among", action="append", metavar="NODES", help="only these nodes, between commas")
    add("--backtest", action="store_true", help="instead, show how well each method would have done")
    add_output(parser)

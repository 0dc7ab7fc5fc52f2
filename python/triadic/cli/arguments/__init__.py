"""The command's arguments."""

from argparse import Action, ArgumentParser
from typing import Any, NoReturn

from . import communities, predicting, reading, report


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from ... import __version__

        print(f"triadic {__version__}")
        parser.exit()


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="triadic", description="Predict which groups form next, complete a group, and find communities."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        own = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name != "demo":
            reading.add_reading(own, several=name != "suggest")
        return own

    for topic in (reading, predicting, communities, report):
        topic.add_commands(command)
    return parser

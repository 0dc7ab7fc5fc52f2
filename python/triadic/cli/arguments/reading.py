"""The arguments that say how to read a file, and those of `info`."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction

from .shared import AddCommand, add_attributes, add_output, add_scheduler, names, positive


def add_reading(parser: ArgumentParser, several: bool = True) -> None:
    """Add FILE and the reading options. A command with positionals of its own cannot take `several` files."""
    parser.add_argument("file", help="a table, a graph file, a folder of data, or a git repository")
    parser.set_defaults(more_files=[], attributes=None)
    if several:
        parser.add_argument("more_files", nargs="*", metavar="file", help="further files of the same kind")
    group = parser.add_argument_group(
        "reading the file; needed only where it is ambiguous", argument_default=SUPPRESS
    )
    add = group.add_argument
    add(
        "--format",
        help="long, wide, groups, contacts, edges, adjlist, matrix, onehot or incidence; or a file format",
    )
    add("--event", type=names, action="extend", metavar="COLUMNS", help="the columns that identify an event")
    add("--node", metavar="COLUMN", help="the column with one node in each row")
    add(
        "--members",
        type=names,
        action="extend",
        metavar="COLUMNS",
        help="the columns that list a row's nodes",
    )
    add("--time", type=names, action="extend", metavar="COLUMNS", help="the column of times")
    add(
        "--no-time",
        dest="time",
        action="store_false",
        default=SUPPRESS,
        help="take the order of the rows as time",
    )
    add("--weight", metavar="COLUMN", help="the column of edge weights")
    add("--no-weight", dest="weight", action="store_false", default=SUPPRESS, help="ignore edge weights")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--comments", action=BooleanOptionalAction, help="whether lines that start with # or %% are comments")
    add("--dayfirst", action=BooleanOptionalAction, help="whether 01/02/2024 is in February")
    add("--date-format", metavar="FORMAT", help="how dates are written, such as %%y-%%m-%%d")
    add(
        "--time-unit",
        metavar="UNIT",
        help="make dates of numbers: s, ms, us, ns or d since 1970, year, spreadsheet or none",
    )
    add("--undated", choices=["skip"], help="leave out rows without a time")
    add("--several-times", choices=["first", "last"], help="the time of an event whose rows differ in theirs")
    add("--unkeyed", choices=["skip", "above"], help="leave out rows without an event, or take that above")
    add("--long-rows", choices=["skip", "trim", "join"], help="what to do with rows longer than the header")
    add("--ignore-case", action=BooleanOptionalAction, help="whether Ann and ANN are the same")
    add("--directed", action=BooleanOptionalAction, help="whether edges keep their direction")
    add("--sep", help=r"what separates cells, such as ; or \t")
    add("--member-sep", metavar="SEP", help="what separates the members within a cell")
    add("--encoding", help="such as windows-1252; the default is UTF-8, or what a byte-order mark says")
    add("--sheet", help="the sheet of a workbook")
    add("--relation", help="one of the relations of a Pajek file")
    add("--missing", action="append", metavar="VALUE", help="a value that stands for no answer or no member")
    add("--window", help="one event for each window of time, such as 60 or 1h, and each event key")
    add("--max-size", type=positive, metavar="N", help="leave out events with more members")
    parser.add_argument(
        "-j", "--jobs", "--n-jobs", type=int, metavar="N", help="threads (default: all cores)"
    )


def add_commands(command: AddCommand) -> None:
    info = command("info", "say how a file was understood, and count its triangles")
    add_attributes(info)
    add_scheduler(info)
    add_output(info, "; also .hif for events, and .graphml for a graph")

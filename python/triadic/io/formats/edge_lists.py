"""Edge lists whose columns have a fixed meaning: KONECT's, and networkx's with a dictionary of attributes."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..._advice import Refusal
from ..options import Reading
from ..table import TEXT, Table, distinct_names, is_blank, matches, to_columns
from .delimited import parse_text


def parse_konect(text: str, reading: Reading) -> Table:
    """The columns are two ids, then a weight and a time. With `bip` the second id is the event."""
    options = reading.options
    kind, weights = (re.findall(r"\A\s*%\s*(\w*)[ \t]*(\w*)", text) or [("", "")])[0]
    plain = replace(reading, options=replace(options, header=False, sep=" ", comments=True), notes=[])
    table = parse_text(text.encode(), plain)
    names = ["node", "event"] if kind == "bip" else ["source", "target"]
    columns = dict(
        zip([*names, "weight", "time"], to_columns(table.lines, min(len(table.names), 4)), strict=False)
    )
    if len(columns) < 2:
        raise ValueError("it is not KONECT: a line must start with two ids")
    table = replace(table, lines=None, has_header=True, source="KONECT")
    if kind != "bip":
        if kind == "sym":
            ends = columns["source"], columns["target"]
            columns |= {"source": pc.min_element_wise(*ends), "target": pc.max_element_wise(*ends)}
        # A pair's lines add up, wherever the format allows several.
        if weights != "unweighted":
            given = columns.get("weight", pa.repeat(pa.scalar("", TEXT), len(columns["source"])))
            columns["weight"] = pc.if_else(is_blank(given), "1", given)
        columns["type"] = pa.repeat(
            pa.scalar("directed" if kind == "asym" else "undirected", TEXT), len(columns["source"])
        )
    table = replace(table, names=list(columns), columns=list(columns.values()))
    if weights == "dynamic" and "weight" in columns:
        removals = matches(columns["weight"], "^-")
        if reading.wanted == "graph" and options.weight is not False and removals.any():
            raise Refusal(
                "it is a dynamic network, with edges that are removed; for all that ever existed, give",
                {"weight": False},
            )
        reading.skipped(removals.sum(), "removal", "of an edge")
        return table.filter(~removals)
    return table


def parse_networkx_edges(text: str, reading: Reading) -> Table:
    """Lines such as `1 2 {'weight': 3}`. Each attribute becomes a column."""
    lines = pc.utf8_trim_whitespace(pc.split_pattern(pa.array([text], TEXT), "\n").flatten())
    table = Table(["line"], [lines])
    comments = matches(lines, "^#") & ~matches(lines, r"\}$")
    reading.skipped(comments.sum(), "comment line")
    table = table.filter(~comments & ~is_blank(lines))
    sep = next((own for own in "\t,;|" if re.search(rf"[{own}]\{{", text[:10_000])), " ")
    fields = pc.extract_regex(
        table["line"], rf"^(?P<source>[^{sep}]+)[{sep}](?P<target>[^{sep}]+)(?:[{sep}](?P<rest>\{{.*\}}))?$"
    )
    if fields.null_count:
        raise ValueError(
            f"{table.place(fields.is_null().index(True).as_py())} is not two nodes and a dictionary"
        )
    source, target, rest = fields.flatten()
    columns = [source, target]
    keys = list(dict.fromkeys(re.findall(r"[{ ]'(\w+)': ", text)))[:50]
    for key in keys:
        pattern = rf"[{{ ]'{key}': (?:np\.\w+\()?'?(?P<value>[^',)}}]*)"
        columns.append(pc.extract_regex(rest, pattern).flatten()[0].fill_null("1" if key == "weight" else ""))
    defaults = {"members": ["1", "2"], "member_sep": "none"}
    return replace(
        table,
        names=distinct_names(["source", "target", *keys]),
        columns=columns,
        typed=False,
        source="networkx's edge list",
        defaults=defaults,
    )

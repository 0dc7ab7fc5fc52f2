"""The file formats of network programs, parsed by igraph and networkx."""

import html
import io
import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..._advice import Refusal
from ..._extras import require
from ...data import Events, Graph
from ...data.graph import check_node_count
from ..adapters.graphs import as_nodes, igraph_network, networkx_network
from ..build.edges import Network, from_network
from ..description import Summary
from ..infer.exports import LABEL_TYPE
from ..options import FORMATS, Reading

_LABEL_KEYS = ("label", "Label", "name", "id")
_PAJEK_SECTION = re.compile(r'(?im)^[ \t]*\*(\w+)[ \t]*(?::[ \t]*(\d+)[ \t]*(?:"(.*)")?)?(.*)\n')


def _with_igraph(text: str, format: str) -> Any:
    igraph = require("igraph", "formats", f"reading {FORMATS[format]}")
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore", category=RuntimeWarning),
    ):
        path = Path(folder, "graph")
        path.write_text(text, encoding="utf-8")
        try:
            return igraph.Graph.Read(str(path), format=format)
        except (igraph.InternalError, NotImplementedError, OverflowError) as error:
            cause = re.sub(r"^Error at \S+ ", "", str(error))
            raise ValueError(f"it cannot be read as {FORMATS[format]}: {cause}") from error


def _finish(network: Network, format: str, reading: Reading, label_type: str | None = None) -> Events | Graph:
    """Labels that all spell integers become integers, and an edge that is repeated counts once."""
    labels = network.nodes.labels
    spell_integers = all(isinstance(own, str) and re.fullmatch(r"0|-?[1-9]\d{0,17}", own) for own in labels)
    if label_type == "integer" or (label_type is None and spell_integers):
        network = replace(network, nodes=as_nodes(labels.astype(np.int64)))
    reading.notes.insert(0, Summary(FORMATS[format]))
    return from_network(replace(network, is_multigraph=False), reading)


def _directions(text: str, pattern: str, default: bool, reading: Reading) -> bool:
    """Return whether the edges are directed, where each may say so itself."""
    stated = re.findall(rf"<edge\s(?:[^>]*?\s)?{pattern}", text)
    kinds = {kind in {"true", "1", "directed", "mutual"} for kind in stated}
    if len(stated) < len(re.findall(r"<edge\s", text)) or not stated:
        kinds.add(default)
    if len(kinds) > 1 and reading.options.directed is not False and reading.wanted != "events":
        raise Refusal("it mixes directed and undirected edges; drop the directions with", {"directed": False})
    return kinds == {True}


def _without_declaration(text: str) -> str:
    return re.sub(r"^\s*<\?xml[^>]*>", "", text)  # It may name another encoding than the text now has.


def parse_graphml(text: str, reading: Reading) -> Events | Graph:
    if "<hyperedge" in text:
        raise ValueError("it has GraphML hyperedges, which are not read; save it as HIF or as a long table")
    if len(re.findall(r"<graph[\s>]", text)) > 1:
        raise ValueError("it has nested or several graphs, which are not read; save one flat graph")
    directed = _directions(
        text, r"""directed=["'](\w+)""", not re.search(r"edgedefault=.undirected", text), reading
    )
    text = re.sub(r"(edgedefault=.)\w+", r"\1directed", _without_declaration(text))
    graph = _with_igraph(text, "graphml")
    if graph.vcount():
        # libxml2 hands an ampersand in an attribute to igraph as an entity.
        graph.vs["id"] = [str(own).replace("&#38;", "&") for own in graph.vs["id"]]
    network = replace(
        igraph_network(graph, _LABEL_KEYS), directed=directed, weight_keys=("weight", "Weight", "Edge Weight")
    )
    return _finish(
        network, "graphml", reading, graph[LABEL_TYPE] if LABEL_TYPE in graph.attributes() else None
    )


def parse_gml(text: str, reading: Reading) -> Events | Graph:
    # VOSviewer writes keys such as weight<links>, which GML does not allow.
    graph = _with_igraph(re.sub(r"(?m)^([ \t]*\w+)<.*>(?= )", r"\1Of", text), "gml")
    for key in {*_LABEL_KEYS} & {*graph.vs.attributes()}:
        graph.vs[key] = [html.unescape(own) if isinstance(own, str) else own for own in graph.vs[key]]
    return _finish(
        replace(igraph_network(graph, _LABEL_KEYS), weight_keys=("weight", "value")), "gml", reading
    )


def parse_gexf(text: str, reading: Reading) -> Events | Graph:
    networkx = require("networkx", "formats", "reading GEXF")
    directed = _directions(
        text, r"""type=["'](\w+)""", bool(re.search("defaultedgetype=.directed", text)), reading
    )
    # networkx knows only some versions, and no edge that differs from the default. Neither affects the rest.
    text = re.sub(r"""xmlns=["'][^"']*gexf[^"']*["']""", "", _without_declaration(text), count=1)
    text = text.replace("<gexf", '<gexf xmlns="http://www.gexf.net/1.2draft"', 1)
    text = re.sub(
        r"""\s(defaultedgetype|timeformat)=["']\w+["']|(<edge\s(?:[^>]*?\s)?)type=["'](?:un)?directed["']""",
        r"\2",
        text,
    )
    text = re.sub(r"<graph(?=[\s>])", '<graph defaultedgetype="directed" timeformat="string"', text)
    try:
        graph = networkx.read_gexf(io.BytesIO(text.encode()))
    except (networkx.NetworkXError, SyntaxError, KeyError, RuntimeError, ValueError, TypeError) as error:
        raise ValueError(f"it cannot be read as GEXF: {error}") from error
    network = replace(networkx_network(graph), directed=directed)
    if len({*(labels := network.node_attribute("label"))} - {None, ""}) == len(graph):
        network = replace(network, nodes=as_nodes(labels))
    return _finish(network, "gexf", reading)


def parse_dl(text: str, reading: Reading) -> Events | Graph:
    if re.search(r"(?i)\b(nm\s*=?\s*(?!1\b)\d|nr\s*=?\s*\d)", text[:1000]):
        raise ValueError(
            "it is UCINET DL with several relations or two modes, which is not read; export one matrix as CSV"
        )
    check_node_count(int((re.findall(r"(?i)\bn\s*=?\s*(\d+)", text[:1000]) or [0])[0]))
    graph = _with_igraph(text.rstrip() + "\n", "dl")
    return _finish(replace(igraph_network(graph), directed=not _is_symmetric(graph)), "dl", reading)


def parse_pajek(text: str, reading: Reading) -> Events | Graph:
    """igraph reads one section at a time, as it would confuse edges with arcs and stop at a blank line."""
    text = "".join(f"{line}\n" for line in text.splitlines() if line.strip() and not line.startswith("%"))
    _, *fields = _PAJEK_SECTION.split(text)
    vertices, sections = "", []
    for keyword, number, name, rest, body in zip(*[iter(fields)] * 5, strict=True):
        keyword = keyword.lower()
        if keyword == "network" and vertices:
            raise ValueError(
                "it is a Pajek project with several networks; save the one that you want as .net"
            )
        if keyword == "vertices" and not vertices:
            vertices = f"*Vertices {rest}\n{body}"
        elif keyword in {"arcs", "edges", "arcslist", "edgeslist", "matrix"} and body:
            sections.append((name or number or "", keyword, body))
    if not (declared := re.match(r"\*Vertices\s+(\d+)", vertices)):
        raise ValueError("it is not Pajek: it has no line *Vertices with their number")
    check_node_count(int(declared[1]))
    relations, wanted = list(dict.fromkeys(section[0] for section in sections)), reading.options.relation
    if wanted not in relations if wanted else len(relations) > 1:
        raise Refusal(
            "it has several relations; choose one with", *({"relation": name} for name in relations)
        )
    sections = [section for section in sections if wanted in {None, section[0]}] or [("", "edges", "")]

    parts, directed, weights = [], [], []
    for _, keyword, body in sections:
        graph = _with_igraph(f"{vertices}*{keyword}\n{body}", "pajek")
        graph.vs["number"] = range(1, graph.vcount() + 1)
        parts.append(part := igraph_network(graph, (*_LABEL_KEYS, "number")))
        weights += part.attribute("weight") or [None] * len(part.ends)
        directed.append(
            np.full(
                len(part.ends),
                keyword.startswith("arcs")
                or (keyword == "matrix" and part.modes is None and not _is_symmetric(graph)),
            )
        )
    network = replace(
        parts[0],
        ends=np.concatenate([part.ends for part in parts]),
        directed=np.concatenate(directed),
        attribute=lambda key: weights if key == "weight" else [],
    )
    return _finish(network, "pajek", reading)


def _is_symmetric(graph: Any) -> bool:
    if not graph.ecount():
        return True
    matrix = graph.get_adjacency_sparse("weight" if "weight" in graph.es.attributes() else None)
    return not (matrix != matrix.T).nnz

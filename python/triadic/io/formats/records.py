"""Parquet, JSON and JSON Lines."""

import re
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from ...data import Events, Graph
from ...data.labels import as_labels, encode
from ..build.edges import Network, from_network
from ..build.hypergraphs import lookup
from ..options import Reading
from ..table import Table
from .hypergraphs import HIF_KEYS, parse_hif, parse_xgi_data

PARQUET = {".parquet", ".pq"}


def parse_parquet(source: bytes | Path) -> Table:
    """Read a file, or a folder of them, whose subfolders may hold a column, as in `year=2024/`."""
    try:
        if isinstance(source, Path):
            table = parquet_dataset(source).to_table()
        else:
            table = pyarrow.parquet.read_table(pa.BufferReader(source))
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"it is not valid Parquet: {error}") from error
    return Table.from_frame(table.select(parquet_columns(table.schema)), "Parquet")


def parquet_columns(schema: Any) -> list[int]:
    """Return the columns to read. pandas stores a frame's row numbers, and puts any index last."""
    index = [at for at, name in enumerate(schema.names) if name.startswith("__index_level_")]
    named = [at for at in index if not pa.types.is_integer(schema.types[at])]
    return [*named, *(at for at in range(len(schema)) if at not in index)]


def parquet_dataset(path: Path) -> Any:
    from pyarrow import dataset

    folder, files = (
        (path, list(map(str, parquet_files(path)))) if path.is_dir() else (path.parent, [str(path)])
    )
    parts = dataset.dataset(files, format="parquet", partitioning="hive", partition_base_dir=str(folder))
    # The first part alone may lack a column, or hold only nulls in it.
    schemas = [parts.schema, *(part.physical_schema for part in parts.get_fragments())]
    return parts.replace_schema(pa.unify_schemas(schemas, promote_options="permissive"))


def parquet_files(folder: Path) -> list[Path]:
    """Return the parts in a folder and its subfolders. Names that start with . or _ are bookkeeping."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in PARQUET and path.is_file())
    return sorted(
        path for path in found if not any(part[0] in "._" for part in path.relative_to(folder).parts)
    )


def parse_json(text: str, reading: Reading) -> Table | Events | Graph:
    """An array holds rows or groups. An object is a hypergraph or a graph, or has one array of rows."""
    try:
        if text.lstrip().startswith("["):
            return _from_items(msgspec.json.decode(text, type=list), "JSON")
        keys = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        if "trailing characters" in str(error):
            return parse_json_lines(text, reading)
        raise ValueError(f"it is not valid JSON: {error}") from error
    if "edge-dict" in keys:
        return parse_xgi_data(text, reading)
    arrays = {
        key: raw
        for key, raw in keys.items()
        if bytes(memoryview(raw)[:200]).translate(None, b" \t\r\n")[:2] == b"[{"
    }
    links = next(
        (key for key in ("links", "edges") if key in arrays and b'"source"' in bytes(arrays[key])), None
    )
    if links and "incidences" not in keys:
        return _from_node_link(msgspec.json.decode(text), links, reading)
    if len(arrays) == 1 and not HIF_KEYS & keys.keys():
        return _from_items(msgspec.json.decode(*arrays.values()), f"JSON, the array {next(iter(arrays))!r}")
    return parse_hif(text, reading)


def parse_json_lines(text: str, reading: Reading) -> Table | Events | Graph:
    if text.lstrip()[:200].replace(" ", "").replace("\n", "").startswith("[{"):
        return parse_json(text, reading)
    try:
        return _from_items(msgspec.json.Decoder().decode_lines(text), "JSON Lines")
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON Lines: {error}") from error


def _from_items(items: list[Any], source: str) -> Table | Events:
    """Objects are a table's rows, and arrays are groups."""
    kinds = set(map(type, items))
    if kinds == {list}:
        return Events(items)
    if kinds != {dict}:
        raise ValueError("it must hold either objects, one for each row, or arrays of members")
    if isinstance(items[0].get("issued"), dict):
        # CSL JSON, as Zotero and Crossref write it, nests the year.
        items = [
            {"year": "".join(re.findall(r"\d{4}", str(item.get("issued")))[:1]), **item} for item in items
        ]
    return Table.from_records(items, source)


def _from_node_link(graph: dict[str, Any], key: str, reading: Reading) -> Events | Graph:
    """The JSON of d3 and networkx. Links name nodes by id, or by position if nodes have none."""
    nodes, links = graph.get("nodes", []), graph[key]
    if not isinstance(nodes, list) or not all(isinstance(own, dict) for own in [*nodes, *links]):
        raise ValueError("its nodes and links must be objects")
    of_nodes, of_links = lookup(nodes), lookup(links)
    ends = as_labels(end for link in links for end in (link.get("source"), link.get("target")))
    labels = of_nodes("id") or of_nodes("name") or None
    if labels and ends.dtype.kind == "i" and not pd.Index(ends).isin(labels).all():
        codes, known = encode(ends, range(len(labels)))[0], encode(np.empty(0), labels)[1]
    else:
        codes, known = encode(ends, labels)
    reading.notes.append("JSON with nodes and links")
    network = Network(
        known,
        codes.reshape(-1, 2),
        graph.get("directed") is True,
        of_links,
        of_nodes,
        weight_keys=("weight", "value"),
    )
    return from_network(network, reading)

"""Tells a file's format from how it starts, or else from its extension."""

import pyarrow as pa

from ..table import TEXT, matches

#: How the text of each format starts.
_SIGNATURES = {
    "mtx": r"(?i)\A\s*%+ ?MatrixMarket",
    "konect": r"\A\s*%\s*(bip|sym|asym)\b",
    "pajek": r"(?im)^\s*\*vertices\s+\d",
    "json": r'\A\s*(\{\s*"|\[\s*\{\s*"|\[\s*\[)',
    "graphml": r"(?s)\A\s*<.*<graphml|\A\s*<graphml",
    "gexf": r"(?s)\A\s*<.*<gexf|\A\s*<gexf",
    "gml": r"\A(\s*(#|Creator|Version).*)*\s*graph\s*\[",
    "dl": r"(?i)\A\s*dl[\s,]+(n[rcm]?\s*=?\s*\d|format)",
    "ris": r"(?m)^TY  ?- ",
    "wos": r"\A\s*(FN .*\s+VR \d|PT [A-Z]\s*\n[A-Z][A-Z\d] )",
    "medline": r"\A\s*PMID- \d",
    "bibtex": r"(?im)^\s*@[a-z]+\s*\{[^\n]*,\s*[\w-]+\s*=",
    "edgelist": r"(?m)\A(#.*\n)*(\S+[ \t,;|]\S+\s*\n)*[^\s,;|]+[ \t,;|][^\s,;|]+[ \t,;|]\{('\w+': .*)?\}\s*$",
}
_EXTENSIONS = {
    **{f".{name}": name for name in ("hif", "json", "jsonl", "graphml", "gml", "gexf", "ris", "mbox")},
    ".ndjson": "jsonl",
    ".bib": "bibtex",
    ".bibtex": "bibtex",
    ".nbib": "medline",
    ".ciw": "wos",
}
#: Formats that are not read, by how their bytes start, and what to save them as.
_OTHERS = {
    r"\xd0\xcf\x11\xe0": ("an old Office file, such as .xls", ".xlsx or CSV"),
    r"PK\x03\x04": ("an archive, or a file such as .ods, .gephi or .npz", ".xlsx, CSV or GEXF"),
    r"\x1f\x8b": ("compressed, or R's .rds or .RData", "CSV, or end its name in .gz"),
    r"%PDF": ("a PDF", "CSV"),
    r"!BDN": ("an Outlook .pst file", "mbox or CSV"),
    r"SQLite format": ("an SQLite database", "CSV or Parquet"),
    r"MATLAB \d": ("a MATLAB file", "Matrix Market"),
    r"\x93NUMPY|\x80[\x02-\x05]|\x89HDF|ARROW1": ("a NumPy, pickle, HDF5 or Arrow file", "CSV or Parquet"),
    r"version https://git-lfs": ("only a Git LFS pointer", "the real file, with git lfs pull"),
    r"(?i)\s*<(!doctype html|html)": ("a web page", "the raw file"),
    r"\s*<\?xml": ("XML, but neither GraphML nor GEXF", "CSV"),
    r"(\s*(//.*|/\*.*\*/))*\s*(strict\s+)?(di)?graph\s*(\w+|\".*\")?\s*\{": (
        "Graphviz DOT",
        "GraphML or GML",
    ),
    r"(?i)\s*nodedef>": ("GUESS GDF", "GEXF or GraphML"),
    r"(?i)\s*\*node data": ("Netdraw VNA", "Pajek"),
    r"\s*\(tlp ": ("Tulip TLP", "GML"),
    r"LEDA\.GRAPH": ("a LEDA graph", "GraphML"),
    r"(c\b.*\s+)*p (edge|col|sp|max) \d": ("DIMACS", "an edge list"),
    r"(?i)(\s*%.*)*\s*@relation\b": ("Weka ARFF", "CSV"),
    r"(-?\d+ )+-1 -2 *\r?\n": ("a list of sequences for SPMF", "one group a line"),
    r"\s*%0 \w": ("EndNote's tagged format", "RIS"),
    r"\s*BEGIN:V(CALENDAR|CARD)": ("iCalendar or vCard", "CSV"),
    r"commit [0-9a-f]{40}\b": ("the output of git log", "nothing: give the repository's folder"),
}
#: So much of a file is looked at.
START_BYTES = 10_000


def _has(start: str, pattern: str) -> bool:
    """Arrow's patterns take linear time, whatever the file holds."""
    return bool(matches(pa.array([start], TEXT), pattern)[0])


def binary_format(start: bytes, suffix: str) -> str | None:
    """Return the format, if it is one that is not decoded as text."""
    if suffix in {".parquet", ".pq"} or start.startswith(b"PAR1\x15"):
        return "parquet"
    is_zip = start.startswith(b"PK\x03\x04")
    if (is_zip and b"xl/" in start) or (suffix in {".xlsx", ".xlsm"} and not start.startswith(b"\xd0\xcf")):
        return "xlsx"
    is_mailbox = _has(start.decode("latin-1"), r"\AFrom \S.*\d\d:\d\d.*\n[\w-]+:")
    return "mbox" if suffix == ".mbox" or is_mailbox else None


def text_format(start: bytes, suffix: str) -> str | None:
    """Return the format of a text, or None for a delimited one."""
    if suffix in {".hif", ".jsonl", ".ndjson"}:
        return _EXTENSIONS[suffix]
    text = start.decode("utf-8-sig", "ignore").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    # A table's cell may quote a whole reference.
    anchor = r"\A\s*" if suffix in {".csv", ".tsv"} else ""
    found = (name for name, pattern in _SIGNATURES.items() if _has(text, f"{anchor}(?:{pattern})"))
    return next(found, _EXTENSIONS.get(suffix))


def check_is_read(start: bytes, suffix: str) -> None:
    """Refuse a known format that is not read, by its name."""
    if suffix == ".hgr":  # Its first line holds counts, which look like a group.
        raise ValueError("it is hMETIS, which is not read; save it as one group a line")
    text = start.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    for pattern, (name, instead) in _OTHERS.items():
        if _has(text, rf"\A(?:{pattern})"):
            raise ValueError(f"it is {name}, which is not read; save it as {instead}")

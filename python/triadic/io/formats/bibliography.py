"""Lists of references: RIS, its relatives from Web of Science and PubMed, and BibTeX."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import pyarrow as pa

from ..._extras import require
from ..options import FORMATS, Reading
from ..table import TEXT, Table

#: For each tagged format: a line that starts a record, and the tags of its authors, year, keywords and title.
_TAGS = {
    "ris": ("TY  -", ("AU", "A1"), ("PY", "Y1", "DA"), ("KW",), ("TI", "T1")),
    "wos": ("PT ", ("AU",), ("PY", "EA"), ("DE",), ("TI",)),
    "medline": ("TY  -", ("AU",), ("DP",), ("MH", "OT"), ("TI",)),
}

#: Authors, dates, keywords and title.
Reference = tuple[list[str], list[str], list[str], str]


def _table(references: list[Reference], format: str) -> Table:
    if not references:
        raise ValueError(f"it has no {FORMATS[format]} record")
    authors, dates, keywords, titles = zip(*references, strict=True)
    years = ["".join(re.findall(r"\d{4}", " ".join(own))[:1]) for own in dates]
    columns = [
        pa.array(authors, pa.list_(TEXT)),
        pa.array(years, TEXT),
        pa.array(keywords, pa.list_(TEXT)),
        pa.array(titles, TEXT),
    ]
    defaults = {"members": "authors", "ignore_case": True}
    return Table(
        ["authors", "year", "keywords", "title"],
        columns,
        FORMATS[format],
        typed=False,
        defaults=defaults,
        row_noun="record",
    )


def _as_ris(lines: list[str]) -> str:
    """Give each field one line and a tag of two letters. MEDLINE differs from RIS only in those."""
    fields = []
    for line in lines:
        if match := re.match(r"([A-Z][A-Z\d]{1,3}) *[-\u2013]( .*|$)", line):
            tag = "TY" if match[1] == "PMID" else match[1] if len(match[1]) == 2 else "UK"
            fields.append(f"\n{tag}  - {match[2].strip()}")
        else:
            fields.append(f" {line.strip()}")
    return "".join(fields)


def parse_tagged(text: str, format: str) -> Table:
    rispy = require("rispy", "formats", f"reading {FORMATS[format]}")
    opening, *roles = _TAGS[format]
    end = "ER" if format == "wos" else "ER  - "
    lines = [line.lstrip("\ufeff") for line in text.replace("\xa0", " ").split("\n") if line.strip()]
    text = "\n".join(lines) if format == "wos" else _as_ris(lines)
    # rispy would drop a record that is not ended, as the last often is not.
    text = f"\n{text}\n".replace(f"\n{opening}", f"\n{end}\n{opening}") + end
    tags = [tag for role in roles for tag in role]
    mapping = {tag: tag for tag in [*tags, opening[:2], "UK"]}
    parser = rispy.WokParser if format == "wos" else rispy.RisParser
    records = rispy.loads(
        text, implementation=parser, mapping=mapping, list_tags=tags, skip_unknown_tags=True
    )
    references = []
    for record in records:
        found: list[list[str]] = [next(filter(None, map(record.get, role)), []) for role in roles]
        authors, dates, keywords, title = found
        keywords = " ".join(keywords).split(";") if format == "wos" else keywords
        references.append((authors, dates, keywords, " ".join(title)))
    return _table(references, format)


def parse_bibtex(text: str, reading: Reading) -> Table:
    bibtexparser = require("bibtexparser", "formats", "reading BibTeX")
    if not hasattr(bibtexparser, "parse_string"):
        raise ImportError("reading BibTeX needs bibtexparser 2: run `pip install -U bibtexparser`")
    from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
    from pylatexenc.latex2text import LatexNodes2Text

    decoder = LatexNodes2Text()

    @cache
    def person(name: str) -> str:
        """Both "Ann Vale" and "Vale, Ann" become the second."""
        parts = parse_single_name_into_parts(name, strict=False)
        name = ", ".join(filter(None, map(" ".join, (parts.von + parts.last, parts.jr, parts.first))))
        return " ".join((decoder.latex_to_text(name) if re.search(r"[\\{~]", name) else name).split())

    references, seen, n_repeated = [], set(), 0
    for entry in _entries(bibtexparser, text.replace("\xa0", " ")):
        fields = {field.key.lower(): str(field.value) for field in entry.fields}
        names = [
            person(name)
            for name in split_multiple_persons_names(fields.get("author", ""))
            if name != "others"
        ]
        title = fields.get("title", "")
        if (entry.key, title) not in seen or not (entry.key and title):
            references.append(
                (
                    names,
                    [fields.get("year", ""), fields.get("date", "")],
                    re.split("[;,]", fields.get("keywords", "")),
                    title,
                )
            )
        else:
            n_repeated += 1
        seen.add((entry.key, title))
    reading.skipped(n_repeated, "reference", "with the key and title of an earlier one")
    return _table(references, "bibtex")


def _entries(bibtexparser: Any, text: str) -> Iterator[Any]:
    """Yield the entries, also those with a repeated key or field, which the parser sets aside."""
    logger = logging.getLogger("bibtexparser")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        blocks = bibtexparser.parse_string(text).blocks
    finally:
        logger.setLevel(level)
    for block in blocks:
        if isinstance(block, bibtexparser.model.ParsingFailedBlock):
            if block.ignore_error_block is None:
                raise ValueError(
                    f"the BibTeX entry in line {block.start_line + 1:,} is broken: {block.raw[:60]!r}"
                )
            library = bibtexparser.Library([block.ignore_error_block])
            block = bibtexparser.middlewares.RemoveEnclosingMiddleware().transform(library).blocks[0]
        if isinstance(block, bibtexparser.model.Entry):
            yield block

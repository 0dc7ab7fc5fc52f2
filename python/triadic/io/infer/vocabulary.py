"""Column names whose meaning is clear without an option."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..table import bare_name, squeeze

#: The words for a role, in tiers. Only the best tier that a header has counts.
Words = tuple[frozenset[str], ...]


def _tiers(*tiers: str) -> Words:
    return tuple(frozenset(tier.split()) for tier in tiers)


EVENT = _tiers(
    "event group edge hyperedge simplex meeting session committee team project paper article publication "
    "doi bill movie film message msg thread post question order basket transaction invoice",
    "commit receipt ticket cart visit trip match game season episode act chapter scene recipe playlist "
    "course comic patent pmid eid tid trans txn conversation tweet sentence hash sha",
)
#: Beside a column of people, these are as likely to be the nodes as the events.
THING = _tiers("artist ingredient hashtag genre gene drug track song file filepath sku stockcode")
NODE = _tiers(
    "node vertex member person author user participant attendee actor student employee sponsor tag keyword "
    "item product",
    "customer client player character hero inventor director speaker contributor developer cosponsor "
    + " ".join(THING[0]),
)
LIST = (
    frozenset({f"{word}s" for word in NODE[0]} | {"people", "names", "au"}),
    frozenset({f"{word}s" for word in NODE[1]} | {"cast", "stars", "heroes", "coauthors", "creators"}),
)
#: These name the node's column only if nothing else does.
WEAK_NODE = _tiers("name email")
MEMBER = (NODE[0] | LIST[0], LIST[1], WEAK_NODE[0], NODE[1])
#: In a table of ticks, such rows are the nodes. A customer's or a user's row is as often a basket.
ATTENDEE = _tiers("node vertex name person member author participant attendee actor student employee")
AUTHORS = _tiers("author authors au coauthors creators inventors")
SENDER = _tiers("from sender")
RECIPIENT = _tiers("to cc bcc recipient recipients receiver receivers")
SOURCE = (SENDER[0] | {"source", "src", "u", "i", "fromnode", "head", "origin"},)
TARGET = (RECIPIENT[0] | {"target", "dst", "dest", "destination", "v", "j", "tonode", "tail", "tgt", "trg"},)
#: These may be numbers that share values, as two unrelated columns of ids do, and still be an edge's ends.
ENDS = _tiers(
    "citing cited citer follower followee followed friend parent child winner loser caller callee "
    "buyer seller "
    "opponent partner neighbor neighbour coauthor rater ratee ego alter left right first second"
)
MESSAGE = _tiers("event message msg email")
WEIGHT = _tiers("weight", "w count value strength", "weights freq frequency")
#: Amounts, which are neither nodes nor events.
MEASURE = (
    frozenset().union(*WEIGHT, {"quantity", "qty", "price", "unitprice", "amount", "rating", "score"}),
)
#: From best to worst. In bibliographies the other dates are partial, or those of the export.
TIME = _tiers(
    "publicationyear pubyear",
    "time timestamp datetime date t ts when unixtime epoch created createdat creationdate sent sentat "
    "published datum fecha",
    "day month year py",
)

_KNOWN = frozenset().union(*EVENT, *NODE, *LIST, *WEAK_NODE, *SOURCE, *TARGET, *WEIGHT, *TIME)
_SERIES = re.compile(rf"(?:{'|'.join(sorted(NODE[0] | RECIPIENT[0] | WEAK_NODE[0]))}|id)(?:id)?(?:\d+|[a-h])")
_SUFFIX = re.compile(
    r"(?<=.)(?:(?<!user)name|id|(?<=commit)hash|(?<=commit)sha|no|number|num|nr|description|address|email|label)$"
)
_COUNTS = {"n", "no", "num", "number", "count", "total", "is", "has", "max", "min", "mean", "avg"}
_FILLERS = {"id", "name", "display", "full", "no", "number", "code", "key", "list", "title"}
_BOOKKEEPING = {
    "added",
    "modified",
    "updated",
    "access",
    "accessed",
    "exported",
    "retrieved",
    "query",
    "birth",
}


def words_of(name: str) -> list[str]:
    """Return the words of a name: "orderDate" and "order_date" both give "order" and "date"."""
    return re.findall(
        r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare_name(name).replace("(s)", "s")).casefold()
    )


@lru_cache(4096)
def stem(name: str) -> str:
    """Return what a name stands for: "Author(s) ID" and "author_ids" both give "authors"."""
    name = squeeze(bare_name(name))
    if name in _KNOWN:
        return name
    if name.removesuffix("name") in _KNOWN:
        return name.removesuffix("name")
    return _SUFFIX.sub("", re.sub(r"(?<=.)(ids|names)$", "s", name))


def tier(name: str, words: Words, qualified: bool = False) -> int | None:
    """Return how well a name fits a role; 0 is best. A `qualified` name, as "lead_author", fits worse."""
    stems = [stem(name)]
    own = [word for word in words_of(name) if word not in _FILLERS] if qualified else []
    if own and not _COUNTS & {words_of(name)[0], own[0]}:
        # "from_user" is a source, and "lead_author" an author.
        stems.append(own[0] if words in (SOURCE, TARGET) and own[0] in words[0] else own[-1])
    fits = [word in group for word in stems for group in words]
    return fits.index(True) if any(fits) else None


def named(names: Iterable[str], words: Words, qualified: bool = False) -> list[str]:
    """Return the names that fit a role best. Of a thing's id, address and name, only the first counts."""
    tiers = {name: found for name in names if (found := tier(name, words, qualified)) is not None}
    best = [name for name, found in tiers.items() if found == min(tiers.values())]
    forms = {name: (not is_id(name), not squeeze(name).endswith(("address", "email"))) for name in best}
    return [
        name for name in best if forms[name] == min(forms[own] for own in best if stem(own) == stem(name))
    ]


def time_tier(name: str) -> int | None:
    """As `tier`, for times. A name that holds "date" ranks beside "date", and the record's own dates last."""
    words = words_of(name)
    if {"date", "time", "timestamp", "datetime"} & {*words} and not {"zone", "to"} & {*words}:
        return 4 if _BOOKKEEPING & {*words} else 1
    if (found := tier(name, TIME)) is not None:
        return found
    vague = len(words) > 1 and (words[-1] in {"at", "on", "utc", "ts", "dt"} or "year" in words)
    if vague or squeeze(name).endswith(("year", "date", "timestamp")):
        return 4 if _BOOKKEEPING & {*words} else 3
    return None


def is_id(name: str) -> bool:
    return squeeze(bare_name(name)).endswith(("id", "ids"))


def is_unnamed(name: str) -> bool:
    """Whether the name is blank, or one that a program gives to row numbers."""
    return (
        re.fullmatch(r"|unnamed\d+|index|indexlevel\d|x|row|rownames?", squeeze(bare_name(name))) is not None
    )


def is_numbered(name: str) -> bool:
    """Whether the name is one of a series of nodes, such as "author 2" or "node_b"."""
    return _SERIES.fullmatch(stem(name)) is not None


def series(names: Iterable[str]) -> list[list[str]]:
    """Return the sets of names that differ only by a number."""
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(re.sub(r"\d+", "#", stem(name)), []).append(name)
    return [own for pattern, own in found.items() if "#" in pattern and len(own) > 1]


def is_known(name: str) -> bool:
    return stem(name) in _KNOWN or is_numbered(name)

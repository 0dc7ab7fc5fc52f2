"""Column names whose meaning is clear without an option."""

import re

TIME = {
    *[
        "time",
        "timestamp",
        "datetime",
        "date",
        "t",
        "ts",
        "when",
        "unixtime",
        "epoch",
        "day",
        "month",
        "year",
    ],
    *["created", "createdat", "creationdate", "sent", "sentat", "published", "publicationyear", "py"],
}
EVENT = {
    *["event", "group", "edge", "hyperedge", "simplex", "meeting", "session", "committee", "team", "project"],
    *["paper", "article", "publication", "doi", "bill", "movie", "film", "message", "msg", "thread", "post"],
    *["question", "order", "basket", "transaction", "invoice"],
}
NODE = {
    *["node", "vertex", "member", "person", "author", "user", "participant", "attendee", "actor", "student"],
    *["employee", "sponsor", "tag", "keyword", "item", "product"],
}
#: These name the node's column only if no name in NODE is present.
WEAK_NODE = {"name", "email"}
LIST = {f"{name}s" for name in NODE} | {"people", "names", "au"}
SENDER = {"from", "sender"}
RECIPIENT = {"to", "cc", "bcc", "recipient", "recipients", "receiver", "receivers"}
SOURCE = {"source", "src", "u", "i", "fromnode", "head", "origin"} | SENDER
TARGET = {"target", "dst", "dest", "destination", "v", "j", "tonode", "tail"} | RECIPIENT
WEIGHT = {"weight", "w", "count", "value", "strength"}

_NUMBERED = re.compile(rf"(?:{'|'.join(sorted(NODE | RECIPIENT | WEAK_NODE))}|id)(?:id)?(?:\d+|[a-h])")
_KNOWN = TIME | EVENT | NODE | WEAK_NODE | LIST | SOURCE | TARGET | WEIGHT


def squeeze(name: str) -> str:
    """Return a name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def stem(name: str) -> str:
    """Return what a name stands for: "Author(s) ID" and "author_ids" both give "authors"."""
    name = squeeze(name)
    if name in _KNOWN:
        return name
    name = re.sub(r"(?<=.)ids$", "s", name)
    return re.sub(r"(?<=.)(id|name|no|number)$", "", name)


def is_id(name: str) -> bool:
    return squeeze(name).endswith(("id", "ids"))


def is_numbered(name: str) -> bool:
    """Whether the name is one of a series, such as "author 2" or "node_b"."""
    return _NUMBERED.fullmatch(stem(name)) is not None


def is_time(name: str) -> bool:
    return (
        stem(name) in TIME
        or re.search(r"(?i:(^|[\W_])(date|time|timestamp)([\W_]|$))|[a-z](Date|Time)$", name) is not None
    )


def is_known(name: str) -> bool:
    return stem(name) in _KNOWN or is_numbered(name)

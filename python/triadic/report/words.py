"""Nouns, numbers and names, as a reader would say them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from .._checks import printable, separator

_SETS = {2: "pair", 3: "trio", 4: "set of four", 5: "set of five", 6: "set of six"}


class Noun(NamedTuple):
    one: str
    many: str

    @classmethod
    def of(cls, text: str) -> Self:
        """Take "file", or "person/people".

        >>> [Noun.of(text).many for text in ("file", "match", "company", "day", "person/people")]
        ['files', 'matches', 'companies', 'days', 'people']
        """
        one, _, many = (part.strip() for part in text.partition("/"))
        stem = re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|ch|sh)$", r"\1e", one))
        return cls(one, many or f"{stem}s")

    def __call__(self, count: int) -> str:
        return f"{count:,} {self.one if count == 1 else self.many}"


class Words(NamedTuple):
    member: Noun
    event: Noun

    @classmethod
    def of(cls, nouns: Sequence[str]) -> Self:
        given = nouns if isinstance(nouns, list | tuple) else ()
        if len(given) != 2 or not all(isinstance(own, str) and Noun.of(own).one for own in given):
            raise ValueError(
                f"nouns must be two words, for a node and an event, such as file and commit; not {nouns!r}"
            )
        return cls(*map(Noun.of, given))


class Names(list[str]):
    """The nodes' labels as text. If most are numbers, those get a sign, so that none is taken for a count.

    >>> Names([7, 12, "7a"]), Names(["ann", 12])
    (['#7', '#12', '7a'], ['ann', '12'])
    """

    def __init__(self, labels: Iterable[object]) -> None:
        texts = [legible(str(label)) for label in labels]
        self.are_numbers = 2 * sum(map(str.isdecimal, texts)) > len(texts)
        self.separator = separator(texts)
        super().__init__("#" * (self.are_numbers and text.isdecimal()) + text for text in texts)

    def fitting(self, nodes: Iterable[int], width: int) -> list[int]:
        """Return the first nodes, as many as have names that fit in so many characters; at least one.

        >>> Names(["ann", "bo", "cy"]).fitting([2, 0, 1], 10)
        [2, 0]
        """
        kept: list[int] = []
        for node in nodes:
            if (width := width - len(self[node]) - len(", ")) < 0 and kept:
                break
            kept.append(node)
        return kept


def legible(text: str) -> str:
    """Spell out control characters, and the stray bytes of a file name, which no encoding can hold."""
    return text if text.isprintable() else printable(text).encode(errors="backslashreplace").decode()


def set_noun(size: int) -> Noun:
    first, *rest = _SETS[size].split()
    return Noun(_SETS[size], " ".join([f"{first}s", *rest]))


def percent(share: float) -> str:
    """Whole percents, since no estimate here is finer; and never rounded to none or all.

    >>> [percent(share) for share in (0, 0.004, 0.256, 0.999, 1)]
    ['0%', 'under 1%', '26%', 'over 99%', '100%']
    """
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def shorten(name: str, width: int) -> str:
    """Cut out the middle, since paths differ at their ends and addresses at their starts.

    >>> shorten("src/flask/json/provider.py", 20)
    'src/fl…n/provider.py'
    """
    head = width // 3
    return name if len(name) <= width else f"{name[:head]}…{name[head + 1 - width :]}"

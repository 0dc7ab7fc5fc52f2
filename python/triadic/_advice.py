"""Messages that tell the user which options to give, in the spelling of the interface in use.

The library names options by their Python keywords. The command installs its own spelling, so the
same message ends in `header=True` for a program and in a flag for a user of the command.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

#: Keywords and their values, to be given together. `...` stands for a value that only the user knows.
Choice = Mapping[str, Any]
#: Returns a choice as the user would type it, or None if the interface has no such options.
Spelling = Callable[[Choice], str | None]


def as_keywords(choice: Choice) -> str:
    return ", ".join(f"{name}={'...' if value is ... else repr(value)}" for name, value in choice.items())


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_keywords)


@contextmanager
def spelled_by(spelling: Spelling) -> Iterator[None]:
    """Spell all advice within the block this way."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)


def advise(text: str, *choices: Choice) -> str:
    """Return the text followed by the choices, for a note or a warning.

    >>> advise("say which with", {"header": True}, {"header": False})
    'say which with header=True or header=False'
    """
    spelled = [own for own in map(_spelling.get(), choices) if own] or list(map(as_keywords, choices))
    return f"{text} {' or '.join(spelled)}" if choices else text


class Refusal(ValueError):
    """An input that cannot be used as it is. The message ends with the `choices` that would settle it.

    >>> refusal = Refusal("the row has no time; use the rows' order with", {"time": False})
    >>> str(refusal), refusal.choices
    ("the row has no time; use the rows' order with time=False", ({'time': False},))
    """

    def __init__(self, text: str, *choices: Choice, filename: str | None = None) -> None:
        super().__init__(text)
        self.text, self.choices, self.filename = text, choices, filename

    def __str__(self) -> str:
        message = advise(self.text, *self.choices)
        return message if self.filename is None else f"{self.filename}: {message}"


class Omission(str):
    """A note that says which part of the source is not in the result. Every command shows these."""

    __slots__ = ()


class NoteWarning(UserWarning):
    """A warning that is also among the result's notes, so whoever shows those can drop it."""

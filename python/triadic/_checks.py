"""Checks of the arguments that users pass."""

import math
import re
from collections.abc import Collection, Hashable, Iterable
from numbers import Integral, Real

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def whole_number(name: str, value: object, low: int = 0, high: int = 2**31 - 1) -> int:
    """Return `value` as an int, if it is a whole number within the bounds."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not low <= int(value) <= high:
        bound = f"at least {low}" if int(value) < low else f"at most {high:,}"
        raise ValueError(f"{name} must be {bound}, not {value}")
    return int(value)


def number(name: str, value: object, *, positive: bool = False, high: float = 1e100) -> float:
    """Return `value` as a float, if it is not negative (or positive) and at most `high`."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    result = float(value)
    if math.isnan(result) or result < 0 or (positive and result == 0):
        raise ValueError(f"{name} must be {'above' if positive else 'at least'} 0, not {value}")
    if result > high:
        raise ValueError(f"{name} must be at most {high:g}, not {value}")
    return result


def flag(name: str, value: object) -> bool:
    """Return `value` as a bool, if it is true or false."""
    if not isinstance(value, Hashable) or value not in {True, False}:
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def one_of(name: str, value: object, options: Collection[str]) -> str:
    """Return `value`, if it is among the options."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}; not {value!r}")
    return value


def plural(count: int, noun: str) -> str:
    """Return "1 event" or "1,200 events"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def separator(names: Iterable[str]) -> str:
    """Return what to put between names. Those such as "Vale, Ann" need more than a comma."""
    return "; " if any("," in name for name in names) else ", "


def printable(text: str) -> str:
    """Return text with its control characters spelt out, so that it can send a terminal no command."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)

"""Lists within a sentence."""

from collections.abc import Sequence

from autograder.language import phrase
from autograder.language.message import Message

NAMED = 12  # students on one line


def listed(words: Sequence[str], language: str) -> str:
    """As in "a, b and c"."""
    *firsts, last = words or [""]
    return phrase(language, "feedback.list", firsts=", ".join(firsts), last=last) if firsts else last


def named(ids: Sequence[str]) -> str:
    """Students, or other names, kept to one line."""
    some = ", ".join(ids[:NAMED])
    return Message("lists.and-more", some=some, count=len(ids) - NAMED) if len(ids) > NAMED else some

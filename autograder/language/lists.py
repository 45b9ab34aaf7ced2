"""Lists within a sentence."""

from collections.abc import Sequence

from autograder.language import phrase

NAMED = 12  # students on one line


def listed(words: Sequence[str], language: str) -> str:
    """As in "a, b and c"."""
    *firsts, last = words or [""]
    return phrase(language, "feedback.list", firsts=", ".join(firsts), last=last) if firsts else last


def named(ids: Sequence[str]) -> str:
    """Students, kept to one line."""
    more = f" and {len(ids) - NAMED} more" if len(ids) > NAMED else ""
    return ", ".join(ids[:NAMED]) + more

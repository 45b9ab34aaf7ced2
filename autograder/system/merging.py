"""Merge two people's edits of one text, line by line."""

from dataclasses import dataclass
from difflib import SequenceMatcher


@dataclass(frozen=True, order=True)
class Edit:
    start: int
    end: int
    lines: tuple[str, ...]  # in place of the base's lines from `start` up to `end`


def merged(base: str, ours: str, theirs: str) -> str | None:
    """None if they changed the same lines, or put new lines in the same place, in different ways."""
    lines = base.splitlines(keepends=True)
    result: list[str] = []
    earlier = None
    for edit in sorted(_edits(lines, ours) | _edits(lines, theirs)):
        if earlier and _clash(earlier, edit):
            return None
        result += [*lines[earlier.end if earlier else 0 : edit.start], *edit.lines]
        earlier = edit
    return "".join([*result, *lines[earlier.end if earlier else 0 :]])


def _clash(first: Edit, second: Edit) -> bool:
    """Edits that touch are safe only if each swaps lines one for one. Otherwise their order is a guess."""
    one_for_one = all(len(edit.lines) == edit.end - edit.start for edit in (first, second))
    return second.start < first.end or (second.start == first.end and not one_for_one)


def _edits(base: list[str], text: str) -> set[Edit]:
    lines = text.splitlines(keepends=True)
    changes = SequenceMatcher(None, base, lines, autojunk=False).get_opcodes()
    return {
        Edit(start, end, tuple(lines[first:last]))
        for tag, start, end, first, last in changes
        if tag != "equal"
    }

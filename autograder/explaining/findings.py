"""Put what was found into the student's words. What would give the solution away goes in the disclosure."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from autograder.dialects.edit import Edit
from autograder.explaining.versions import Change, Version
from autograder.language import phrase
from autograder.language.code_span import code_span
from autograder.language.shown_code import shown_code


@dataclass(frozen=True)
class Finding:
    cause: str
    title: str
    text: str
    disclosure: str = ""


def finding(language: str, cause: str, disclosure: str = "", /, **values: object) -> Finding:
    """Worded by `cause` and `cause-title` in language/explaining.toml."""
    title = phrase(language, f"explaining.{cause}-title")
    return Finding(cause, title, phrase(language, f"explaining.{cause}", **values), disclosure)


def of_a_repair(repair: Version, work: str, language: str, proven_elsewhere: bool, told: str = "") -> Finding:
    """`work` is the student's answer, and `told` what they have just read about it."""
    changes = repair.changes
    found = dict.fromkeys((_line_of(change, work), _hint(change.edit, work, language)) for change in changes)
    hints: list[str] = []
    for line, hint in found:
        is_quoted = code_span(work.split("\n")[line]) in (hints[-1] if hints else told)
        hints.append(
            f"{phrase(language, 'explaining.same-line') if is_quoted else _place(line, work, language)} {hint}"
        )
    if len(hints) > 1:
        hints.insert(0, phrase(language, "explaining.several-slips", count=len(hints)))
    advice = dict.fromkeys(_advice(change, language) for change in changes)
    proof = phrase(language, "explaining.proven" if proven_elsewhere else "explaining.proven-here")
    slip = changes[0].edit.slip
    return Finding(
        slip, phrase(language, f"slips.{slip}-title"), "\n\n".join(hints), " ".join([*advice, proof])
    )


def of_an_imitation(imitation: Version, work: str, language: str, typed: bool) -> Finding:
    edit = imitation.changes[0].edit
    slip = edit.slip_made
    title = phrase(language, f"slips.{slip}-title")
    text = phrase(
        language, "explaining.as-if-typed" if typed else "explaining.as-if", slip=_within_a_sentence(title)
    )
    how = {
        "replace": "as-if-replaced",
        "everywhere": "as-if-replaced",
        "exchange": "as-if-exchanged",
        "remove": "as-if-removed",
    }
    if len(edit.old) > len(imitation.changes[0].source) / 2:  # which would be to paste the solution in
        how["replace"] = "as-if-computed"
    disclosure = ""
    if edit.advice in how and not (how["replace"] == "as-if-computed" and edit.new in work):
        old, new = code_span(edit.old), code_span(edit.new)
        disclosure = phrase(language, f"explaining.{how[edit.advice]}", old=old, new=new)
    return Finding(slip, title, text, disclosure)


def pointer_to(repair: Version, work: str, language: str) -> str:
    """Only where the slip is, unless there is one line to look at."""
    if _is_one_line(work, language):
        return ""
    return phrase(
        language, "explaining.it-is-there", place=_place(_line_of(repair.changes[0], work), work, language)
    )


def _line_of(change: Change, work: str) -> int:
    """Counted from 0 in what the student wrote, even if an earlier edit of the repair has changed or moved it."""
    lines = [line.strip() for line in work.split("\n")]
    own = [line.strip() for line in change.source.split("\n")]
    text = own[change.line]
    if same := [at for at, line in enumerate(lines) if line == text]:
        return same[min(own[: change.line].count(text), len(same) - 1)]
    return max(range(len(lines)), key=lambda at: fuzz.ratio(text, lines[at]))


def _place(line: int, work: str, language: str) -> str:
    code = code_span(work.split("\n")[line])
    if _is_one_line(work, language):
        return phrase(language, "explaining.in-the-line", code=code)
    return phrase(language, "explaining.in-line", number=line + 1, code=code)


def _is_one_line(work: str, language: str) -> bool:
    return "\n" not in shown_code(work, language).strip()


def _hint(edit: Edit, work: str, language: str) -> str:
    quoted = [edit.old, edit.subject, edit.new if edit.advice == "exchange" else ""]
    if not all(part in work for text in quoted for part in text.split(", ")):
        # It quotes what an earlier edit wrote, which is not theirs to see yet.
        return phrase(
            language, "explaining.also", slip=_within_a_sentence(phrase(language, f"slips.{edit.slip}-title"))
        )
    subject, old, new = map(code_span, (edit.subject or edit.old, edit.old, edit.new))
    # Of an exchange, both sides are the student's own words.
    return phrase(
        language,
        f"slips.{edit.slip}",
        subject=subject,
        old=old,
        other=new if edit.advice == "exchange" else "",
    )


def _within_a_sentence(title: str) -> str:
    return title[0].lower() + title[1:]


def _advice(change: Change, language: str) -> str:
    edit, old = change.edit, code_span(change.edit.old)
    if edit.advice == "replace" and len(edit.splices) == 1:
        start = edit.splices[0].start
        line_start = change.source.rfind("\n", 0, start) + 1
        line = change.source[line_start:].partition("\n")[0]
        places = [found.start() for found in re.finditer(rf"(?<![\w.]){re.escape(edit.old)}(?!\w)", line)]
        if len(places) > 1 and start - line_start in places:
            rank = places.index(start - line_start) + 1
            old = phrase(language, "explaining.first" if rank == 1 else "explaining.nth", old=old, rank=rank)
    return phrase(language, f"explaining.{edit.advice}", old=old, new=code_span(edit.new))

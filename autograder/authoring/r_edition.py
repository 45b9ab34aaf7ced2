"""Read `EXERCISE.R`: the R solution of each question, and the R of each given cell, cut as knitr cuts a script.

## ---- slope
slope <- sxy / sxx
"""

import re
from pathlib import Path

from autograder.authoring.blame import show_place
from autograder.authoring.exercise import Exercise, RCode
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.note import reason_of

HEADING = re.compile(r"^## ?----+ *(.*?)[ -]*$\n?", re.MULTILINE)
DEMAND = re.compile(r"^#\| *(require|forbid):(.*)$\n?", re.MULTILINE)


def add_r_edition(exercise: Exercise, path: Path) -> None:
    """An exercise with nothing but written questions needs no file."""
    wanted = [name for name, question in exercise.questions.items() if question.kind != "written"]
    wanted += [f"given {name}" for name in exercise.given_code]
    path = path if path.exists() else path.with_suffix(".r")
    if wanted and not path.exists():
        return
    sections = _sections(path, wanted) if wanted else {}
    if missing := [name for name in wanted if name not in sections]:
        raise Problem(Message("r.section-missing", file=path, name=missing[0]))
    for name, question in exercise.questions.items():
        code = sections.get(name)
        if code and (question.required or question.forbidden) and not (code.required or code.forbidden):
            raise Problem(Message("r.demands-missing", place=show_place(code.place), question=name))
    exercise.in_r = sections


def _sections(path: Path, wanted: list[str]) -> dict[str, RCode]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise Problem(Message("r.unreadable", file=path, error=reason_of(error))) from error
    sections: dict[str, RCode] = {}
    headings = list(HEADING.finditer(text))
    if headings and re.search(r"^\s*[^#\s]", text[: headings[0].start()], re.MULTILINE):
        raise Problem(Message("r.before-sections", file=path))
    for heading, end in zip(headings, [*(other.start() for other in headings[1:]), None], strict=False):
        name, place = " ".join(heading[1].split()), (path, text.count("\n", 0, heading.start()) + 1)
        if name not in wanted or name in sections:
            raise Problem(
                Message("r.bad-section", place=show_place(place), name=name, known=", ".join(wanted))
            )
        body = text[heading.end() : end]
        demands = {word: re.findall(r"[\w.:]+", calls) for word, calls in DEMAND.findall(body)}
        code = DEMAND.sub("", body).strip()
        sections[name] = RCode(code, place, demands.get("require", []), demands.get("forbid", []))
    return sections

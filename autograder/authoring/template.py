"""Read an exercise's template: Markdown in one language, cut into sections by lines that start with `:::`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from autograder.authoring.blame import show_place
from autograder.authoring.exercise import Exercise, Place
from autograder.authoring.passage import Passage
from autograder.authoring.sharing import Sequel
from autograder.language import spoken_kernel
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.note import reason_of

DIRECTIVE = re.compile(r":::\s*(?P<kind>[\w-]*)\s*(?P<name>[^|]*?)\s*(?:\|\s*(?P<title>.*?))?\s*")
IN_STATEMENT = ("text", "data", "code", "figure", "question")
ABOUT_A_QUESTION = ("hint", "mistake", "worked", "worked-figure", "rubric")


@dataclass
class Section:
    kind: str
    name: str
    title: str
    body: Passage
    place: Place
    readings: dict[str, str] = field(default_factory=dict)  # each `see`, by the kernel that it names, or ""
    notes: list["Section"] = field(default_factory=list)  # of a question: hints, mistakes, worked solution

    @property
    def see(self) -> str:
        """What to read again."""
        return self.readings.get(spoken_kernel(), self.readings.get("", ""))

    def notes_of(self, *kinds: str) -> list["Section"]:
        return [note for note in self.notes if note.kind in kinds]


@dataclass(frozen=True)
class Template:
    statement: list[Section]
    questions: dict[str, Section]

    def mistake(self, question: str, name: str) -> Section:
        return next(note for note in self.questions[question].notes_of("mistake") if note.name == name)


def read_template(path: Path, language: str, exercise: Exercise) -> Template:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise Problem(Message("authoring.template-unreadable", file=path, error=reason_of(error))) from error
    statement: list[Section] = []
    question: Section | None = None
    subject: Section | None = None  # what a `see` line speaks of
    exercise_readings: dict[str, str] = {}
    for section in _sections(text, path, language):
        if section.kind in IN_STATEMENT:
            statement.append(section)
            if section.kind == "question":
                question = subject = section
                section.readings = exercise_readings
        elif section.kind in ABOUT_A_QUESTION and question:
            question.notes.append(section)
            if section.kind == "mistake":
                subject = section
        elif section.kind == "see" and subject:
            subject.readings = _with_reading(subject.readings, section)
        elif section.kind == "see":
            exercise_readings = _with_reading(exercise_readings, section)
        else:
            raise Problem(
                Message(
                    "authoring.unknown-section",
                    place=show_place(section.place),
                    kind=section.kind,
                    general=", ".join(IN_STATEMENT),
                    notes=", ".join(ABOUT_A_QUESTION),
                )
            )
    _check_against(exercise, statement, path)
    return Template(statement, {section.name: section for section in statement if section.kind == "question"})


def _with_reading(readings: dict[str, str], see: Section) -> dict[str, str]:
    """A plain `see` is for everyone, so it also replaces the one for R that a question inherits."""
    return readings | {"r": see.body.text} if see.name == "r" else {"": see.body.text}


def _sections(text: str, path: Path, language: str) -> Iterator[Section]:
    lines = ["::: text", *text.splitlines()]
    heads = {number: head for number, line in enumerate(lines) if (head := DIRECTIVE.fullmatch(line))}
    for start, end in pairwise([*heads, len(lines)]):
        head = heads[start]
        first = next((number for number in range(start + 1, end) if lines[number].strip()), end)
        body = Passage("\n".join(lines[first:end]).rstrip(), (path, first), language)
        if body.text or head["kind"] != "text":
            yield Section(head["kind"], head["name"], head["title"] or "", body, (path, start))


def _check_against(exercise: Exercise, statement: list[Section], path: Path) -> None:
    asked = [section for section in statement if section.kind == "question"]
    _same_names(path, "question", asked, exercise.questions)
    _same_names(
        path, "code", [section for section in statement if section.kind == "code"], exercise.given_code
    )
    if [section.name for section in asked] != list(exercise.questions):
        raise Problem(Message("authoring.question-order", file=path, questions=", ".join(exercise.questions)))
    if isinstance(exercise, Sequel) and all(section.kind != "data" for section in statement):
        raise Problem(Message("authoring.no-data-section", file=path))
    for section in asked:
        mistakes = [mistake.name for mistake in exercise.questions[section.name].mistakes]
        _same_names(
            path,
            "mistake",
            section.notes_of("mistake"),
            mistakes,
            Message("authoring.under-question", question=section.name),
        )
    for section in [*statement, *(note for question in asked for note in question.notes)]:
        where = show_place(section.place)
        if section.kind.endswith("figure") and section.name not in exercise.figures:
            raise Problem(Message("authoring.no-such-figure", place=where, name=repr(section.name)))
        if section.kind in ("question", "mistake") and not section.title:
            raise Problem(
                Message("authoring.no-section-title", place=where, kind=section.kind, name=section.name)
            )
        if section.kind in ("data", "code") and section.body.text:
            raise Problem(Message("authoring.prose-after-cell", place=where))


def _same_names(
    path: Path, kind: str, sections: list[Section], declared: Iterable[str], at: str = ""
) -> None:
    for section in sections:
        if section.name not in declared:
            raise Problem(
                Message(
                    "authoring.undeclared",
                    place=show_place(section.place),
                    kind=kind,
                    name=repr(section.name),
                    under=at,
                )
            )
    for name in declared:
        if all(section.name != name for section in sections):
            raise Problem(Message("authoring.section-missing", file=path, kind=kind, name=name, under=at))

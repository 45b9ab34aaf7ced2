"""Import a notebook, from reading it to the folder in source/."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from autograder.importing.answers import Place, find_answers
from autograder.importing.exercise_file import exercise_text, question_code
from autograder.importing.layout import Layout
from autograder.importing.notebook import Note, Notebook, read_notebook
from autograder.importing.program import Program
from autograder.importing.running import run
from autograder.importing.sources import Sources, find_sources
from autograder.importing.statements import Statement, read_statements
from autograder.importing.template_file import template_text
from autograder.importing.trial import try_out
from autograder.language.message import Message
from autograder.model.course import ASSIGNMENT_FILE, Course
from autograder.model.errors import Problem
from autograder.model.note import reason_of
from autograder.system.files import write_whole

MOST_NOTES = 50  # under a refusal, where each nests the message one level deeper
LANGUAGE_NAMES = {"en": Message("importing.english"), "fr": Message("importing.french")}


@dataclass(frozen=True)
class Asked:
    name: str
    points: float
    is_checked: bool  # or else a person marks it


@dataclass(frozen=True)
class Imported:
    files: list[Path]  # the exercise's Python file first
    questions: list[Asked]
    data: list[str]  # the names that can be varied
    notes: list[str]


def import_notebook(course: Course, assignment: str, exercise: str, path: Path) -> Imported:
    """The folder appears whole and verified, or not at all."""
    folder = course.step("source") / assignment
    if folder.exists():
        raise Problem(Message("importing.exists", folder=folder))
    notebook = read_notebook(path, course.settings.limits, course.settings.language)
    if notebook.language != course.settings.language:
        own, usual = LANGUAGE_NAMES[notebook.language], course.settings.language
        said = Message(
            "importing.other-language",
            own=own,
            usual=LANGUAGE_NAMES[usual],
            code=usual,
            file=ASSIGNMENT_FILE,
            exercise=exercise,
        )
        notebook.notes.append(Note(0, said))
    statements = read_statements(notebook)
    beside = run(course, notebook, statements)
    sources = find_sources(Program(statements), notebook.notes)
    refused: dict[Place, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        staged = Path(scratch).resolve() / "source" / assignment
        while True:
            layout = _laid_out(notebook, statements, sources, refused)
            files = _files(layout, assignment, exercise) | beside
            for name, content in files.items():
                write_whole(staged / name, content)
            if not (failing := _failing(course, layout, staged)):
                break
            refused |= failing
        _move_in(staged, folder)
    return Imported(
        [folder / name for name in files],
        [Asked(question.name, question.points, bool(question.answer)) for question in layout.questions],
        list(dict.fromkeys(datum.variable for data in sources.data.values() for datum in data)),
        [note.whole for note in sorted(layout.notes)],
    )


def _laid_out(
    notebook: Notebook, statements: list[Statement], sources: Sources, refused: dict[Place, str]
) -> Layout:
    notes = list(notebook.notes)
    tests = [statement for statement in statements if statement.part == "test"]
    layout = Layout(notebook, sources, find_answers(notebook, tests, sources, refused, notes), notes)
    if not layout.questions:
        refusal = Message("importing.no-solution", file=notebook.path)
        for note in sorted(notes)[:MOST_NOTES]:
            refusal = Message("importing.with-note", text=refusal, note=note.whole)
        raise Problem(refusal)
    return layout


def _files(layout: Layout, assignment: str, exercise: str) -> dict[str, str | bytes]:
    language = layout.notebook.language
    data = (datum for data in layout.sources.data.values() for datum in data)
    numbers = {
        datum.name: datum.value.number
        for datum in data
        if datum.value.kind == "number" and datum.value.number
    }
    title = tomlkit.string(layout.title or assignment).as_string()
    return {
        f"{exercise}.py": exercise_text(layout),
        f"{exercise}.{language}.md": template_text(layout.items, numbers),
        ASSIGNMENT_FILE: f'title.{language} = {title}\nexercises = ["{exercise}"]\n',
    }


def _failing(course: Course, layout: Layout, staged: Path) -> dict[Place, str]:
    """The answers that a person will have to mark, with the reason."""
    checked = {question.name: question for question in layout.questions if question.answer}
    failures: dict[str, str] = {}
    for name, question in checked.items():
        try:
            compile(question_code(question, layout), name, "exec", dont_inherit=True)
        except SyntaxError as error:
            failures[name] = Message("importing.not-in-function", error=error.msg)
    try:
        failures = failures or try_out(course, staged)
        if unchecked := failures.keys() - checked.keys():
            raise Problem(failures[min(unchecked)])
    except Problem as problem:
        cause = reason_of(problem)
        if isinstance(cause, Message):
            cause = cause.values.get("fault", cause)  # without the advice to edit files that were not written
        raise Problem(Message("importing.failed", file=layout.notebook.path, cause=cause)) from None
    return {answer.place: failures[answer.name] for answer in layout.answers if answer.name in failures}


def _move_in(staged: Path, folder: Path) -> None:
    draft = folder.with_name(f".{folder.name}.part")
    try:
        shutil.copytree(staged, draft, dirs_exist_ok=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)

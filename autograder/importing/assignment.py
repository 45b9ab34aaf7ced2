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
from autograder.model.course import ASSIGNMENT_FILE, Course
from autograder.model.errors import Problem
from autograder.system.files import write_whole

LANGUAGE_NAMES = {"en": "English", "fr": "French"}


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
        raise Problem(f"{folder} already exists. Choose another name for the new assignment.")
    notebook = read_notebook(path, course.settings.limits, course.settings.language)
    if notebook.language != course.settings.language:
        own, usual = LANGUAGE_NAMES[notebook.language], course.settings.language
        said = (
            f"The notebook is in {own}, and the course in {LANGUAGE_NAMES[usual]}. For students who read that, "
            f"add `title.{usual}` to {ASSIGNMENT_FILE}, and translate the template as {exercise}.{usual}.md."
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
        list(map(str, sorted(layout.notes))),
    )


def _laid_out(
    notebook: Notebook, statements: list[Statement], sources: Sources, refused: dict[Place, str]
) -> Layout:
    notes = list(notebook.notes)
    tests = [statement for statement in statements if statement.part == "test"]
    layout = Layout(notebook, sources, find_answers(notebook, tests, sources, refused, notes), notes)
    if not layout.questions:
        raise Problem(
            "\n".join(
                [
                    f"{notebook.path} holds no solution that could become a question. Put each between the lines "
                    "`### BEGIN SOLUTION` and `### END SOLUTION`, and try again.",
                    *(f"- {note}" for note in sorted(notes)),
                ]
            )
        )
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
    failures = {}
    for name, question in checked.items():
        try:
            compile(question_code(question, layout), name, "exec", dont_inherit=True)
        except SyntaxError as error:
            failures[name] = f"its code cannot run inside a function ({error.msg})"
    try:
        failures = failures or try_out(course, staged)
        if unchecked := failures.keys() - checked.keys():
            raise Problem(failures[min(unchecked)])
    except Problem as problem:
        cause = str(problem).removesuffix(" Fix it, then run `riskgrader verify`.")
        raise Problem(
            f"{layout.notebook.path} cannot be imported, and nothing was written: {cause}"
        ) from None
    return {answer.place: failures[answer.name] for answer in layout.answers if answer.name in failures}


def _move_in(staged: Path, folder: Path) -> None:
    draft = folder.with_name(f".{folder.name}.part")
    try:
        shutil.copytree(staged, draft, dirs_exist_ok=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)

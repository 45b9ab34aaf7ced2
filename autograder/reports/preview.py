"""Show an author any variant, blank and solved, without releasing it."""

from pathlib import Path

from autograder.authoring.assignment import Assignment
from autograder.gradebook.teams import Teams
from autograder.language.message import Message
from autograder.model.course import TEXTBOOK, Course
from autograder.model.errors import Problem
from autograder.model.ipynb import as_file
from autograder.model.kernel import Kernel
from autograder.model.team import is_team
from autograder.model.variant import read_record
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from autograder.reports.markup import to_html
from autograder.reports.pages import render_page
from autograder.system.files import write_whole
from autograder.verify.proof import SECRET


def write_preview(
    course: Course, assignment: Assignment, name: str, language: str | None, kernel: Kernel | None = None
) -> list[Path]:
    served = course.students_in("variants", assignment.name)
    owner = Teams.of(course, assignment.name).owner_of(name) if any(map(is_team, served)) else name
    recorded = read_record(course, owner, assignment.name) if owner in served else None
    if not (recorded or name == TEXTBOOK or name.isdecimal()):
        raise Problem(Message("reports.not-released", assignment=assignment.name, student=repr(name)))
    usual = (
        course.settings.language
        if course.settings.language in assignment.languages
        else assignment.languages[0]
    )
    language = language or (recorded.language if recorded else usual)
    assignment = assignment.asked_in(recorded) if recorded else assignment
    if not kernel:
        kernel = recorded.kernel if recorded else course.settings.kernel
        kernel = kernel if kernel in assignment.kernels else "python"
    variant = draw_variant(
        assignment,
        SECRET,
        name,
        language,
        kernel=kernel,
        keep=assignment.draws_in(recorded) if recorded else None,
    )
    rendered = render(assignment, variant, Addressee(name))
    files = {}
    for suffix, notebook in (("", rendered.released), ("-solved", rendered.solved)):
        stem = f"{name}-{language}{'-r' if kernel == 'r' else ''}{suffix}"
        files[f"{stem}.ipynb"] = as_file(notebook)
        files[f"{stem}.html"] = render_page(
            "preview.html",
            language=language,
            title=assignment.title[language],
            cells=notebook["cells"],
            to_html=to_html,
            kernel=kernel,
        )
    folder = course.root / "preview" / assignment.name
    for file, content in files.items():
        write_whole(folder / file, content)
    return [folder / file for file in files]

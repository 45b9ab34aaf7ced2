"""Show an author any variant, blank and solved, without releasing it."""

from pathlib import Path

from markupsafe import Markup

from autograder.authoring.assignment import Assignment
from autograder.course import TEXTBOOK, Course
from autograder.errors import Problem
from autograder.files import write_whole
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.ipynb import Node, as_file
from autograder.release.record import read_record
from autograder.release.render import render
from autograder.release.verify import SECRET
from autograder.reports.markup import to_html

PAGE = Markup("""<!doctype html>
<html lang="{language}"><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }}
pre {{ background: #f3f4f6; padding: .6rem .8rem; white-space: pre-wrap }}
img {{ max-width: 100% }} table {{ border-collapse: collapse }}
th, td {{ padding: .2rem .7rem; border: 1px solid #ccc }}
.solution {{ border-left: 4px solid #009e73; padding-left: 1rem }}
</style>
{cells}</html>""")


def write_preview(course: Course, assignment: Assignment, name: str, language: str | None) -> list[Path]:
    recorded = (
        read_record(course, name, assignment.name)
        if name in course.students_in("variants", assignment.name)
        else None
    )
    if not (recorded or name == TEXTBOOK or name.isdecimal()):
        raise Problem(f"{assignment.name} was not released to {name!r}. Preview `textbook`, or a number.")
    usual = (
        course.settings.language
        if course.settings.language in assignment.languages
        else assignment.languages[0]
    )
    language = language or (recorded.language if recorded else usual)
    variant = draw_variant(assignment, SECRET, name, language, keep=recorded.draws if recorded else None)
    rendered = render(assignment, variant, Addressee(name))
    files = {}
    for suffix, notebook in (("", rendered.released), ("-solved", rendered.solved)):
        stem = f"{name}-{language}{suffix}"
        cells = Markup("\n").join(map(_cell, notebook["cells"]))
        files[f"{stem}.ipynb"] = as_file(notebook)
        files[f"{stem}.html"] = PAGE.format(language=language, title=assignment.title[language], cells=cells)
    folder = course.root / "preview" / assignment.name
    for file, content in files.items():
        write_whole(folder / file, content)
    return [folder / file for file in files]


def _cell(cell: Node) -> Markup:
    source = cell["source"].partition("\n")[0] if "jupyter" in cell["metadata"] else cell["source"]
    html = (
        Markup("<pre>{}</pre>").format(source)
        if cell["cell_type"] == "code"
        else to_html(source, trusted=True)
    )
    return (
        Markup('<div class="solution">{}</div>').format(html) if "solution_of" in cell["metadata"] else html
    )

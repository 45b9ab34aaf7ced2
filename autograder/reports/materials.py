"""What a feedback page takes from a student's files: statements, outputs, pasted images and the solution."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.marks.reading import Mark
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import NUMBERED, Node, is_folded
from autograder.model.variant import Variant
from autograder.release.render import statement_images

SECTION = re.compile(r"^## +(.+)", re.MULTILINE)
ATTACHMENT = re.compile(r"attachment:([^)\n\"']{1,300})")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
OBJECT_ECHO = re.compile(r"\[?<[\w.]+[ :].*>\]?|Text\(.*\)", re.DOTALL)  # what a plotting call returns
IMAGE_TYPES = ("image/png", "image/jpeg")


@dataclass
class Material:
    """For one question."""

    number: str = ""
    section: str = ""
    statement: str = ""
    setting: list[Node] = field(default_factory=list)  # the text, data and figures since the question before
    printed: str = ""
    figures: list[str] = field(default_factory=list)  # data URIs, like the attachments
    attachments: dict[str, str] = field(default_factory=dict)
    solution: list[Node] = field(default_factory=list)

    def with_images(self, answer: str) -> str:
        """Each image once, so that a page grows no faster than the notebook."""
        unused = dict(self.attachments)
        return ATTACHMENT.sub(lambda link: unused.pop(unquote(link[1]), link[0]), answer)


def read_materials(course: Course, variant: Variant, solutions: bool) -> dict[str, Material]:
    materials: defaultdict[str, Material] = defaultdict(Material)
    pictures = _released_figures(course, variant)
    section = ""
    setting: list[Node] = []
    for cell in variant.cells:
        if cell.id.startswith("notebook-"):
            continue
        if cell.role == "text":
            section = (SECTION.findall(cell.source) or [section])[-1]
            setting.append({"cell_type": "markdown", "source": SECTION.sub("", cell.source)})
        elif cell.role == "figure":
            setting.append({"cell_type": "markdown", "source": pictures.get(cell.id, cell.source)})
        elif cell.role in ("data", "given"):
            sign = "<-" if variant.kernel == "r" else "="
            source = (
                f"{', '.join(cell.data)} {sign} ..." if cell.data and is_folded(cell.source) else cell.source
            )
            setting.append({"cell_type": "code", "source": source})
        elif cell.role == "statement":
            heading, _, statement = cell.source.partition("\n")
            number = NUMBERED.match(heading)
            shown = [node for node in setting if node["source"].strip()]
            materials[cell.question] = Material(
                number[1] if number else "", section, statement.strip(), shown
            )
            setting = []
    name, student = variant.assignment, variant.student
    if (autograded := course.notebook("autograded", student, name)).exists():
        _add_outputs(materials, variant, _cells(autograded, f"grade {name} --force"))
    if solutions:
        for node in _cells(course.notebook("solutions", student, name), f"release {name}"):
            if question := node["metadata"].get("solution_of"):
                materials[question].solution.append(node)
    return materials


def _released_figures(course: Course, variant: Variant) -> dict[str, str]:
    """By cell id. The record has their descriptions alone, and drawing them again is slow."""
    path = course.notebook("release", variant.student, variant.assignment)
    if not path.exists() or all(cell.role != "figure" for cell in variant.cells):
        return {}
    released = {node.get("id", ""): node["source"] for node in _cells(path, f"release {variant.assignment}")}
    if all(released.get(cell.id) == cell.source for cell in variant.cells if cell.role == "data"):
        return released
    # The student handed in an earlier edition, whose notebook is gone.
    assignment = load_assignment(course.source(variant.assignment))
    keys = assignment.keys_for(variant)
    drawn = replace(assignment, parts=[part for part in assignment.parts if part.name in keys])
    return statement_images(drawn, keys, variant.language)


def read_plain_materials(course: Course, assignment: str, mark: Mark) -> dict[str, Material]:
    """The images of the student's own cells, and no text: outputs may quote the hidden tests."""
    materials: defaultdict[str, Material] = defaultdict(Material)
    folder = course.folder("autograded", mark.student.id, assignment)
    for notebook in {verdict.grade_cell[0] for verdict in mark.questions.values()}:
        if not (path := folder / f"{notebook}.ipynb").exists():
            continue
        works = {name: v.work for name, v in mark.questions.items() if v.grade_cell[0] == notebook}
        for node in _cells(path, f"grade {assignment} --force"):
            role = node["metadata"].get("nbgrader")
            if role and not role["solution"]:
                continue
            questions = [name for name, work in works.items() if _is_part_of(node["source"], work)]
            for name in questions:
                materials[name].attachments |= _pasted(node)
            if questions:  # several tests of one answer show its plot once
                images = (inline_image(output.get("data", {})) for output in node.get("outputs", ()))
                materials[questions[0]].figures += filter(None, images)
    return materials


def _is_part_of(source: str, work: str) -> bool:
    """A question's work is whole cells, with a blank line between them."""
    cell = source.strip("\n")
    return bool(cell.strip()) and f"\n\n{cell}\n\n" in f"\n\n{work}\n\n"


def _pasted(node: Node) -> dict[str, str]:
    return {name: inline_image(bundle) for name, bundle in node.get("attachments", {}).items()}


def _add_outputs(materials: dict[str, Material], variant: Variant, nodes: list[Node]) -> None:
    """Only of the student's own cells, each given to the question that it follows."""
    released = {cell.id: cell for cell in variant.cells}
    question = ""
    for node in nodes:
        cell = released.get(node.get("id", ""))
        question = cell.question if cell else question
        if not question or (cell and cell.role not in ("answer", "written")):
            continue
        material = materials[question]
        material.attachments |= _pasted(node)
        for output in node.get("outputs", ()):
            bundle = output.get("data", {})
            if image := inline_image(bundle):
                material.figures.append(image)
            elif output.get("name") == "stdout":
                material.printed += COLOUR_CODE.sub("", "".join(output["text"]))
            elif (text := _text(bundle, "text/plain")) and not OBJECT_ECHO.fullmatch(text):
                material.printed += f"{text}\n"


def inline_image(bundle: Node) -> str:
    for kind in IMAGE_TYPES:
        if re.fullmatch(r"[A-Za-z0-9+/=]+", content := "".join(_text(bundle, kind).split())):
            return f"data:{kind};base64,{content}"
    return ""


def _text(bundle: Node, kind: str) -> str:
    content = bundle.get(kind, "")
    return "".join(map(str, content)) if isinstance(content, list) else str(content)


def _cells(path: Path, remedy: str) -> list[Node]:
    try:
        return [node | {"source": _text(node, "source")} for node in json.loads(path.read_bytes())["cells"]]
    except (OSError, ValueError, LookupError) as error:
        raise Problem(Message("reports.material-missing", file=path, command=remedy)) from error

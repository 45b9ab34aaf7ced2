"""Run the notebook once, in the sandbox, to learn what each statement reads, changes and holds."""

import ast
import inspect
import os
import re
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

from autograder import sandbox
from autograder.dialects.python.dataflow import steps_of
from autograder.dialects.step import ANY_NAME, Step
from autograder.grading.preloading import libraries_in
from autograder.importing import probe
from autograder.importing.notebook import Notebook
from autograder.importing.statements import Statement, Value
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.note import reason_of
from autograder.model.submission import MB
from autograder.sandbox.statement import describe

MOST_FOLDERS = 500  # searched below the notebook's, for the files that its code names
LARGEST_FILE_MB = 100
STOPS = ("timeout", "memory", "input")  # the failures that have a message of their own


def open_pool(course: Course, sources: list[str]) -> sandbox.Pool:
    # Only the instructor's own code runs here, so a machine that cannot confine may go on.
    confined = sandbox.why_unconfinable() is None
    return sandbox.Pool(1, confined=confined, preload=libraries_in(sources), hidden=course.private_paths)


def run(course: Course, notebook: Notebook, statements: list[Statement]) -> dict[str, bytes]:
    """Fills in each statement, and returns the files that were read."""
    files = _files_named(statements, notebook.path.parent)
    cells = [(cell, list(group)) for cell, group in groupby(statements, lambda statement: statement.cell)]
    start = f"exec({inspect.getsource(probe)!r}, own := {{}})\nprobe = own['Probe']({list(files)!r})\nseen = probe.seen"
    runs = [sandbox.Run("\n".join(map(_probing, group))) for _, group in cells]
    steps: tuple[sandbox.Run | sandbox.Read, ...]
    steps = (sandbox.Run(start), *runs, sandbox.Read("seen", reader="read = list"))
    try:
        with open_pool(course, [statement.code for statement in statements]) as pool:
            job = sandbox.Job(steps, files=files, limits=course.settings.limits)
            _, *replies, last = pool.submit(job).result()
    except sandbox.SandboxError as error:
        raise Problem(Message("importing.no-sandbox", error=reason_of(error))) from error
    for (cell, _), reply in zip(cells, replies, strict=True):
        if failure := reply.error:
            stop = failure.kind if failure.kind in STOPS else "other"
            raise Problem(Message(f"importing.stops-{stop}", file=notebook.path, cell=cell.number))
    if not isinstance(last.value, list):
        raise Problem(Message("importing.too-many-variables", file=notebook.path))
    for statement, seen in zip(statements, last.value, strict=True):
        assert isinstance(seen, dict)
        _fill_in(statement, **seen)  # type: ignore[arg-type]
    return {name: files[name] for statement in statements for name in statement.files}


def _probing(statement: Statement) -> str:
    return f"probe.run({statement.code!r}, {sorted(describe(statement.tree).binds)!r})"


def _fill_in(
    statement: Statement, error: str, files: list[str], is_random: bool, values: dict[str, dict[str, object]]
) -> None:
    tree = statement.tree
    step = next(iter(steps_of(statement.code)), Step(statement.code))
    described = describe(tree)
    changes = {name.partition(".")[0] for name in described.alters} - {ANY_NAME} | values.keys()
    changes |= set(_objects_altered(tree))
    statement.step = replace(step, changes=frozenset(changes))
    statement.values = {name: Value(**fields) for name, fields in values.items()}  # type: ignore[arg-type]
    statement.error, statement.files = error, files
    draws_inline = (
        re.search(r"(default_rng|RandomState)\([^()]*\)\.", statement.code) and not step.needs_later
    )
    statement.is_random = is_random or bool(draws_inline)


def _objects_altered(tree: ast.stmt) -> list[str]:
    """The run shows changes to data, but not to a model."""
    if isinstance(tree, ast.FunctionDef | ast.ClassDef):
        return []
    return [
        node.value.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        if re.fullmatch(r"(partial_)?fit(_\w+)?|set_params|train|step", node.attr)
    ]


def _files_named(statements: list[Statement], folder: Path) -> dict[str, bytes]:
    """By their path from the notebook. The code's path to a file outside its folder becomes the file's name."""
    paths, names = {}, set()
    for statement in statements:
        for node in ast.walk(statement.tree):
            if not (isinstance(node, ast.Constant) and isinstance(text := node.value, str)):
                continue
            if not re.fullmatch(r"[^\n\0]{1,200}\.\w{1,8}", text):
                continue
            path = folder / text
            names.add(name := Path(text.replace("\\", "/")).name)
            is_elsewhere = Path(text).is_absolute() or ".." in Path(text).parts or "\\" in text
            # A path of the author's own machine, or of Colab, may name a file that is now beside the notebook.
            found = next((each for each in (path, folder / name) if os.path.isfile(each)), None)  # noqa: PTH113
            if is_elsewhere and found and (written := ast.get_source_segment(statement.code, node)):
                paths[name] = found
                statement.code = statement.code.replace(written, repr(name))
    for parent, folders, files in islice(os.walk(folder), MOST_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in files if name in names):
            paths.setdefault(path.relative_to(folder).as_posix(), path)
    for path in paths.values():
        if path.stat().st_size > LARGEST_FILE_MB * MB:
            raise Problem(Message("importing.data-too-large", file=path, limit=LARGEST_FILE_MB))
    return {name: path.read_bytes() for name, path in paths.items()}

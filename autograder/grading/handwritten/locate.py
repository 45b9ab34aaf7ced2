"""Find which submitted file is which notebook, by its name or else by what it holds."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from autograder.grading.handwritten.master import Master, squeezed
from autograder.language.message import Message
from autograder.model.rmarkdown import is_rmarkdown
from autograder.model.saved import SavedCell, read_cells
from autograder.model.submission import Submission, Unreadable

LIKELY = 0.5  # of the released text, in a notebook that has lost its labels


@dataclass(frozen=True)
class Found:
    file: str
    cells: list[SavedCell]


def locate(submission: Submission, masters: list[Master], chosen: str | None) -> dict[str, Found]:
    """By notebook name. A notebook is left out only when no file could be it."""

    @cache
    def cells_of(file: str) -> list[SavedCell]:
        return read_cells(submission.read_notebook(file), file, submission.limits)

    @cache
    def master_of(file: str) -> str | None:
        named = PurePosixPath(file).name.casefold()
        likeness, _, name = max(
            (_likeness(cells_of(file), master), master.file.casefold() == named, master.name)
            for master in masters
        )
        return name if likeness >= LIKELY else None

    if not submission.notebooks or len(submission.files) > submission.limits.archive_files:
        submission.find_notebook(masters[0].file)  # says what is there instead
    files: dict[str, str] = {}
    if chosen in submission.files and (name := master_of(chosen)):
        files[name] = chosen
    for master in masters:
        present = master.name not in files and master.file in submission.files
        if present and master_of(master.file) == master.name:
            files[master.name] = master.file
    # Beside a notebook, R Markdown is a report, or jupytext's copy of it.
    notebooks = [file for file in submission.notebooks if not is_rmarkdown(file)] or submission.notebooks
    strays = [file for file in notebooks if file not in files.values()]
    for master in masters:
        if master.name in files:
            continue
        if candidates := [file for file in strays if master_of(file) == master.name]:
            named = [f for f in candidates if PurePosixPath(f).name.casefold() == master.file.casefold()]
            if any(cells_of(file) != cells_of((named or candidates)[0]) for file in named or candidates):
                raise _several(submission, master, candidates)
            files[master.name] = (named or candidates)[0]
        elif master.file in strays:
            raise _foreign(master.file, master)
    if not files:
        raise _foreign(strays[0], masters[0])
    for master in masters:
        if master.kernel == "r" and master.name in files and files[master.name] != chosen:
            versions = {files[master.name]: cells_of(files[master.name])}
            for file in filter(is_rmarkdown, submission.notebooks):
                with suppress(Unreadable):
                    if master_of(file) == master.name:
                        versions[file] = cells_of(file)
            files[master.name] = _worked_on(submission, master, versions)
    return {name: Found(file, cells_of(file)) for name, file in files.items()}


def text_kept(cells: list[SavedCell], master: Master) -> float:
    """The share of the released prose and code that is still there, word for word."""
    if not master.texts:
        return 1
    return len(master.texts & {squeezed(cell.source) for cell in cells}) / len(master.texts)


def _likeness(cells: list[SavedCell], master: Master) -> float:
    """One label is enough to be likely. More labels and more text tell the notebooks of an assignment apart."""
    labels = len({master.labelled(cell) for cell in cells} - {None})
    return text_kept(cells, master) + (labels and LIKELY + labels / len(master.cells))


def _worked_on(submission: Submission, master: Master, versions: dict[str, list[SavedCell]]) -> str:
    """Of a notebook and the R Markdown made from it, the one that holds all the student's code."""
    given = {"", *(cell.shown for cell in master.cells)}
    own = {
        file: {squeezed(cell.source) for cell in cells if cell.kind == "code"} - given
        for file, cells in versions.items()
    }
    for file, code in own.items():
        if all(code >= other for other in own.values()):
            return file
    raise _several(submission, master, list(versions))


def _several(submission: Submission, master: Master, candidates: list[str]) -> Unreadable:
    return Unreadable(
        "several",
        Message(
            "handwritten.several",
            expected=master.file,
            candidates=", ".join(candidates[:5]),
            assignment=submission.folder.name,
            student=submission.student,
        ),
    )


def _foreign(file: str, master: Master) -> Unreadable:
    return Unreadable(
        "other",
        Message("handwritten.other-notebook", file=file, expected=master.file),
    )

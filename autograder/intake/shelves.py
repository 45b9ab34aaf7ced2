"""What `collect` keeps beside the students' attempts, each in a folder attempts/_class/_<assignment>/<shelf>/.

collects    what each collect changed, so that it can be undone
undone      by student, the attempts and marks that an undo took back
unmatched   files that match nobody
inbox       uploads that are not yet attempts
unread, ungraded, practice      what the server still owes, and to whom
"""

import os
from pathlib import Path
from typing import Literal

from autograder.model.course import Course

Shelf = Literal["collects", "undone", "unmatched", "inbox", "unread", "ungraded", "practice"]


def shelf(course: Course, assignment: str, name: Shelf) -> Path:
    """No student or assignment starts with an underscore, so this cannot pass for anyone's work."""
    return course.step("attempts") / "_class" / f"_{assignment}" / name


def numbered(folder: Path) -> list[Path]:
    """Its subfolders 1, 2, 3, in that order."""
    return sorted(
        (path for path in folder.glob("[0-9]*") if path.name.isdecimal()), key=lambda p: int(p.name)
    )


def next_numbered(folder: Path) -> Path:
    taken = numbered(folder)
    return folder / str(int(taken[-1].name) + 1 if taken else 1)


def names_in(folder: Path) -> list[str]:
    """In order, without what is still being written. A folder that does not exist has none."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))  # noqa: PTH208
    except FileNotFoundError:
        return []

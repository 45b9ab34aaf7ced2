"""Files that people send."""

import re
import tempfile
import unicodedata
from collections.abc import Callable
from pathlib import Path

from werkzeug.datastructures import FileStorage

from autograder.model.course import Course
from autograder.web.access import View
from autograder.web.context import course
from autograder.web.wording import UPLOADS

LONGEST_NAME = 60  # characters, of up to four bytes each


def takes_upload(megabytes: Callable[[Course], float]) -> Callable[[View], View]:
    """Any other view takes a small form at most."""

    def mark(view: View) -> View:
        view.__dict__["upload_mb"] = megabytes
        return view

    return mark


def keep_upload(upload: FileStorage) -> Path:
    """In a folder of its own, under the name that its sender knows it by. Whoever reads it then removes the folder."""
    (uploads := course().root / UPLOADS).mkdir(exist_ok=True)
    name = unicodedata.normalize("NFC", upload.filename or "")
    name = re.sub(r"[\x00-\x1f\x7f]", "", re.split(r"[/\\]", name)[-1])[-LONGEST_NAME:].lstrip(". ")
    path = Path(tempfile.mkdtemp(dir=uploads)) / (name or "upload")
    upload.save(path)
    return path

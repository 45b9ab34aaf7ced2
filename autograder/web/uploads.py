"""Files that people send."""

import re
import tempfile
import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from flask import request
from werkzeug.datastructures import FileStorage

from autograder.model.course import Course
from autograder.web.access import View
from autograder.web.context import course
from autograder.web.wording import UPLOADS

LONGEST_NAME = 60  # characters, of up to four bytes each
RECEIVED = "received_at"  # a header of our own. No sender can set it, since theirs are put in capitals


def takes_upload(megabytes: Callable[[Course], float]) -> Callable[[View], View]:
    """Any other view takes a small form at most."""

    def mark(view: View) -> View:
        view.__dict__["upload_mb"] = megabytes
        return view

    return mark


def keep_upload(upload: FileStorage) -> Path:
    """In a folder of its own, under the name that its sender knows it by. Whoever reads it then removes the folder."""
    (uploads := course().root / UPLOADS).mkdir(exist_ok=True)
    path = Path(tempfile.mkdtemp(dir=uploads)) / name_of(upload)
    upload.save(path)
    return path


def name_of(upload: FileStorage) -> str:
    name = unicodedata.normalize("NFC", upload.filename or "")
    name = re.sub(r"[\x00-\x1f\x7f]", "", re.split(r"[/\\]", name)[-1])[-LONGEST_NAME:].lstrip(". ")
    return name or "upload"


def received_at() -> datetime:
    """When the whole of this request had reached us."""
    stamp = request.environ.get(f"HTTP_{RECEIVED}")
    return datetime.fromtimestamp(float(stamp), UTC) if stamp else datetime.now(UTC)

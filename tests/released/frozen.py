"""A course as release bd9528b stored it, with that release's docs. freeze.py tells how it was made."""

import tarfile
from pathlib import Path

from tests.classroom import REPOSITORY, Classroom

ARCHIVE = Path(__file__).with_name("bd9528b.tar.xz")
DOCS = ("today", "bd9528b")


def thaw(folder):
    with tarfile.open(ARCHIVE) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        archive.extractall(folder)
    return Classroom(folder / "statistics")


def guide(docs, page):
    if docs == "today":
        return (REPOSITORY / "docs" / page).read_text()
    with tarfile.open(ARCHIVE) as archive:
        return archive.extractfile(f"docs/{page}").read().decode()

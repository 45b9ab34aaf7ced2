"""Digests of files, to tell when what was made from them is outdated."""

import hashlib
import io
import os
import pickle
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import resources
from pathlib import Path


@cache
def program_digest() -> str:
    """Of our code itself, since a version number does not change between two releases."""
    files = (
        path
        for folder in our_folders()
        for path in files_under(folder)
        if path.suffix in (".py", ".toml", ".R") and not path.is_relative_to(folder / "bundled")
    )
    return content_digest(files)


def our_folders() -> list[Path]:
    return [Path(str(resources.files(package))) for package in ("autograder", "reference")]


def content_digest(files: Iterable[Path]) -> str:
    """It stays the same when the course is moved or copied."""
    prints = []
    for path in set(files):
        with path.open("rb") as file:
            prints.append(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(prints))).hexdigest()


def files_under(folder: Path) -> Iterator[Path]:
    """Without what editors and Python leave there."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, paths)


def value_digest(value: object) -> str:
    given = io.BytesIO()
    pickler = pickle.Pickler(given)
    pickler.fast = True  # so that equal values give equal bytes, whichever objects they share
    pickler.dump(value)
    return hashlib.sha256(given.getbuffer()).hexdigest()

"""Writes that outlast a power cut."""

import os
from pathlib import Path


def flush(*paths: Path) -> None:
    """Each is a file, or a folder whose list of names is to be on disk."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        flush(folder.parent)

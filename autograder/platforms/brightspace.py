"""Brightspace: the names in its archives. It takes marks as `--to csv`."""

from autograder.language.message import Message
from autograder.platforms.shared.interface import Archives, Platform


class BrightspaceArchives(Archives):
    form = r"(?P<key>\d+)-\d+ - (?P<name>[^/]+?) - (?P<when>[^/]*?\d{4}\D[^/]*?)(?:/| - )(?P<file>.+)"
    samples = (
        "4217-88012 - Ada Lovelace - Feb 11, 2024 905 PM - quiz.ipynb",
        "4217-88012 - Ada Lovelace - Feb 11, 2024 905 PM/quiz.ipynb",
    )
    next_step = Message("platforms.brightspace-roster")
    looseness = 20
    own_files = ("index.html",)  # its table of contents


PLATFORM = Platform("brightspace", "Brightspace", archives=BrightspaceArchives())

"""Blackboard: the names in its archives. It takes marks as `--to csv`."""

import os.path
import re
from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from autograder.language.message import Message
from autograder.platforms.shared.interface import Archives, Label, Platform

File = TypeVar("File")
STAMP = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)-(?P<hour>\d\d)-(?P<minute>\d\d)-(?P<second>\d\d)")


class BlackboardArchives(Archives):
    """The key is the assignment's title, then the username. A label with no file is a receipt."""

    form = r"(?P<key>[^/]+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
    samples = ("Week_3 quiz_a_lovelace_attempt_2024-02-11-21-05-09_quiz.ipynb",)
    next_step = Message("platforms.blackboard-roster")
    looseness = 30

    def label(self, path: str) -> Label | None:
        label = super().label(path)
        return label and replace(label, when=STAMP.sub(r"\g<day> \g<hour>:\g<minute>:\g<second>", label.when))

    def usernames(self, keys: Collection[str]) -> dict[str, list[str]]:
        """Titles and usernames both hold underscores, but the title is within what all keys begin with."""
        shared = len(os.path.commonprefix(list(keys)))  # noqa: RUF071  (not paths)
        return {key: [key[n + 1 :] for n in range(shared) if key[n] == "_"] for key in keys}

    def as_sent(self, files: list[tuple[str, File]]) -> list[tuple[str, File]]:
        """The receipt is work only when it is all there is: then it holds what the student typed."""
        if attached := [(name, file) for name, file in files if name]:
            return attached
        _, receipt = files[0]
        return [("receipt.txt", receipt)]


PLATFORM = Platform("blackboard", "Blackboard", archives=BlackboardArchives())

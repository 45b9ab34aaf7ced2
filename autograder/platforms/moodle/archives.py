"""The names in Moodle's archive of submissions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from autograder.language.message import Message
from autograder.platforms.shared.interface import Archives, Label
from autograder.platforms.shared.names import NO_NAME, is_alike
from autograder.spreadsheets.spelling import same_name, squashed

if TYPE_CHECKING:
    from autograder.model.student import Student
    from autograder.roster.directory import Directory

# Moodle's default group, which holds those in no other, has no id.
DEFAULT_GROUP = re.compile(r"(?P<name>[^_/]+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)")
NO_TEAMS = Message("moodle.no-teams")


class MoodleArchives(Archives):
    form = r"(?P<name>[^_/]*)_(?P<key>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
    samples = (
        "Ada Lovelace_4217_assignsubmission_file/quiz.ipynb",
        "Ada Lovelace_4217_assignsubmission_file_/quiz.ipynb",
        "Ada Lovelace_4217_assignsubmission_file_quiz.ipynb",
    )
    next_step = Message("moodle.give-worksheet")
    looseness = 10

    def group_label(self, path: str) -> Label | None:
        if found := DEFAULT_GROUP.fullmatch(path):
            return Label("", found["file"], found["name"])
        return self.label(path)

    def roster_keys(self, platform: str, assignment: str) -> tuple[str, ...]:
        """Each Moodle assignment gives students new ids."""
        from autograder.roster.directory import moodle_key

        return moodle_key(assignment), moodle_key(None)

    def next_step_for(self, label: Label, *, after_worksheet: bool) -> str:
        from autograder.spreadsheets.listing import ANONYMOUS

        if squashed(label.name) in NO_NAME:
            return ANONYMOUS
        if after_worksheet:
            return Message("moodle.add-to-roster")
        return self.next_step

    def why_refuse_unlabelled(self, path: str) -> str | None:
        if DEFAULT_GROUP.fullmatch(path):
            return Message("moodle.group-file", path=path, no_teams=NO_TEAMS)
        return None

    def why_refuse_match(self, path: str, label: Label, student: Student, directory: Directory) -> str | None:
        """Moodle labels a group's files as it does a student's, and only the name tells them apart."""
        from autograder.roster.directory import known_names

        names, written = known_names(student), squashed(label.name)
        if any(same_name(label.name, name) for name in names):
            return None
        is_close = any(is_alike(written, squashed(name)) for name in names)
        if is_close and not directory.named(label.name):
            return None
        return Message(
            "moodle.other-name",
            path=path,
            key=label.key,
            name=student.name,
            student=student.id,
            other_name=label.name,
            no_teams=NO_TEAMS,
        )

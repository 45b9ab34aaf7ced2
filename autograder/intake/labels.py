"""Tell which platform an archive comes from, by the names of its files."""

from dataclasses import dataclass

from autograder import platforms
from autograder.intake.entries import Entry
from autograder.platforms.shared.interface import Archives, Label


@dataclass(frozen=True)
class Reading:
    """An archive's names, as one platform would mean them."""

    platform: str
    rules: Archives
    labels: dict[Entry, Label]  # empty if no platform's form fits any name


def read_labels(entries: list[Entry], *, of_groups: bool = False) -> Reading:
    """By the one platform that fits most entries, so that no file name can pass for another's label."""
    readings = []
    for name, rules in platforms.archives().items():
        read = rules.group_label if of_groups else rules.label
        readings.append(
            Reading(name, rules, {entry: label for entry in entries if (label := read(str(entry)))})
        )
    return max(readings, key=lambda reading: (len(reading.labels), -reading.rules.looseness))


def why_refuse_unlabelled(entry: Entry) -> str | None:
    causes = (rules.why_refuse_unlabelled(str(entry)) for rules in platforms.archives().values())
    return next(filter(None, causes), None)

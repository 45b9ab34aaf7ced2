"""Make stock nbgrader's commands, exchange and formgrader work on a riskgrader course."""

from pathlib import Path
from typing import Any

from autograder.bridge.advice import advise_on_templates
from autograder.bridge.watching import watch
from autograder.platforms.exchange.course_id import default_course_id

CLASSES = {
    "Autograde.exporter_class": "converters.GradeTemplated",
    "GenerateAssignment.exporter_class": "converters.RefuseTemplated",
    "GenerateSolution.exporter_class": "converters.RefuseTemplated",
    "GenerateSourceWithTests.exporter_class": "converters.RefuseTemplated",
    "GenerateFeedback.exporter_class": "converters.WriteTemplatedFeedback",
    "ExchangeFactory.release_assignment": "transfers.ReleasePersonal",
    "ExchangeFactory.collect": "transfers.CollectAttempts",
    "ExchangeFactory.release_feedback": "transfers.ReleaseDueFeedback",
    "ExportApp.plugin_class": "export.MarksExport",
}


def configure(config: Any, config_file: str) -> None:
    """Called by nbgrader_config.py. Every command reads that file, so nothing heavy is imported here."""
    root = Path(config_file).resolve().parent
    config.CourseDirectory.root = str(root)
    config.CourseDirectory.setdefault("solution_directory", "solutions")
    config.CourseDirectory.setdefault("course_id", default_course_id(root))
    for setting, ours in CLASSES.items():
        section, name = setting.split(".")
        config[section].setdefault(name, f"{__name__}.{ours}")
    advise_on_templates()
    watch(root)

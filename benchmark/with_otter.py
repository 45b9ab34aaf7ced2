"""The twin for otter-grader. As a command, grades notebooks in one process, its quickest way without Docker."""

import json
import sys
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchmark.twin import Twin

SCORES = "scores.json"
TEST = """from otter.test_files import test_case

OK_FORMAT = False
name = "{name}"


@test_case(points={points}, hidden=True)
def test(np, {name}):
{asserts}
"""


def write_tests(folder: Path, twin: "Twin") -> None:
    (folder / "tests").mkdir(parents=True)
    for question in twin.cohort.automatic:
        asserts = indent(twin.tests[question.name], "    ")
        text = TEST.format(name=question.name, points=question.points, asserts=asserts)
        (folder / "tests" / f"{question.name}.py").write_text(text)


def main() -> None:
    from otter.api import grade_submission  # type: ignore[import-untyped, import-not-found, unused-ignore]

    archive, *notebooks = sys.argv[1:]
    scores = {Path(path).stem: grade_submission(path, archive, quiet=True).total for path in notebooks}
    Path(SCORES).write_text(json.dumps(scores))


if __name__ == "__main__":
    main()

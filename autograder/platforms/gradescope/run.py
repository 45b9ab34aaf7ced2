"""Grade one submission in Gradescope's folders. Results without a score are an error there, and not a mark."""

import json
import sys
import traceback
from pathlib import Path
from typing import Any

from autograder.course import Course
from autograder.errors import Problem
from autograder.files import write_whole
from autograder.grading.marker import TemplatedMarker
from autograder.grading.result import Result, Verdict
from autograder.grading.submission import Submission, Unreadable
from autograder.language import phrase
from autograder.platforms.gradescope import FORMAT, MANIFEST
from autograder.sandbox import Pool, why_unconfinable

HIDDEN = {"visibility": "after_published", "stdout_visibility": "hidden"}


class UnknownSender(Problem):
    pass


def main(root: Path) -> int:
    """What is printed is for the instructor alone."""
    course = Course(root / "source" / "course")
    try:
        results = _scores(_grade(root, course))
    except Exception as error:
        print(error if isinstance(error, Problem | Unreadable) else traceback.format_exc())
        key = {Unreadable: "unreadable", UnknownSender: "unknown"}.get(type(error), "failed")
        output = "\n\n".join(phrase(language, f"gradescope.{key}") for language in ("en", "fr"))
        results = HIDDEN | {"visibility": "visible", "output": output}
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1))
    return int("score" not in results)


def _grade(root: Path, course: Course) -> Result:
    manifest = json.loads((root / "source" / MANIFEST).read_bytes())
    if manifest["format"] != FORMAT:
        raise Problem(f"{MANIFEST} has format {manifest['format']}. Make the bundle again.")
    users = json.loads((root / "submission_metadata.json").read_bytes())["users"]
    emails = [user["email"].strip().casefold() for user in users]
    if len(emails) != 1 or emails[0] not in manifest["students"]:
        raise UnknownSender(
            f"The submission is from {', '.join(emails) or 'nobody'}, but must be from one student of this "
            "bundle. Add them to the roster, release, make the bundle again and upload it."
        )
    if manifest["confined"] and (reason := why_unconfinable()):
        raise Problem(
            f"Student code was not run, since it could have read the checks and written its own mark. {reason} "
            "Download the submissions and grade them with riskgrader, or make the bundle with --unconfined."
        )
    submission = Submission.at(root / "submission", manifest["students"][emails[0]], course.settings.limits)
    task = TemplatedMarker(course, manifest["assignment"]).start(submission, None)
    with Pool(1, confined=manifest["confined"], hidden=[root]) as pool:
        result, _ = task.finish([pool.submit(job).result() for job in task.jobs])
    print(
        *result.attention,
        *filter(None, (verdict.traceback for verdict in result.questions.values())),
        sep="\n",
    )
    if result.failed:
        raise Problem(
            "A check failed, so there is no score. Correct it, make the bundle again and upload it."
        )
    return result


def _scores(result: Result) -> dict[str, Any]:
    tests = [_test(name, verdict, result.language) for name, verdict in result.questions.items()]
    return HIDDEN | {"score": round(sum(test.get("score", 0) for test in tests), 6), "tests": tests}


def _test(name: str, verdict: Verdict, language: str) -> dict[str, Any]:
    test = {
        "name": f"{verdict.title} ({name})" if verdict.title else name,
        "visibility": HIDDEN["visibility"],
    }
    if verdict.written:
        return test | {"output": phrase(language, "gradescope.written")}
    output = "\n\n".join(filter(None, (verdict.mistake_title, verdict.message)))
    return test | {
        "score": verdict.score,
        "max_score": verdict.max_score,
        "output": output,
        "output_format": "md",
    }


if __name__ == "__main__":
    sys.exit(main(Path.cwd()))

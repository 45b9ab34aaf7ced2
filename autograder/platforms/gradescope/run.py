"""Grade one submission in Gradescope's folders. Results without a score are an error there, and not a mark."""

import json
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from autograder.grading.templated.grader import TemplatedGrader
from autograder.language import phrase
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.result import Result, Verdict
from autograder.model.saved import read_cells
from autograder.model.submission import Submission, Unreadable
from autograder.model.variant import read_record
from autograder.platforms.gradescope import FORMAT, MANIFEST
from autograder.platforms.gradescope.text import as_text
from autograder.sandbox import Pool, why_unconfinable
from autograder.system.files import write_whole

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
    if manifest["confined"] and (reason := why_unconfinable()):
        raise Problem(
            f"Student code was not run, since it could have read the checks and written its own mark. {reason} "
            "Download the submissions and grade them with riskgrader, or make the bundle with --unconfined."
        )
    users = json.loads((root / "submission_metadata.json").read_bytes()).get("users") or []
    emails = [(user.get("email") or "").strip().casefold() for user in users]
    owners = {manifest["students"].get(email) for email in emails}  # teammates have the same
    if len(owners) == 1 and (owner := owners.pop()):
        return _grade_as(root, course, manifest, owner)
    # It may be the instructor's trial, which must try everything that a student's submission would.
    print(f"The submission is from {', '.join(emails) or 'nobody'}, who is not one student of this bundle.")
    owner = _whose_data(root, course, manifest)
    verdicts = [v for v in _grade_as(root, course, manifest, owner).questions.values() if not v.written]
    print(
        f"As a trial, it ran {'confined' if manifest['confined'] else 'unconfined'} on the data of {owner} and "
        f"earned {sum(v.score or 0 for v in verdicts):g} of {sum(v.max_score for v in verdicts):g} automatic "
        "points. The autograder works here."
    )
    raise UnknownSender(
        "A trial gets no score. If this is a student, add them to the roster, release, make the bundle again "
        "and upload it."
    )


def _whose_data(root: Path, course: Course, manifest: dict[str, Any]) -> str:
    """The student with whose data the notebook has most in common."""
    assignment = manifest["assignment"]
    submission = Submission.at(root / "submission", "", course.settings.limits)
    file = submission.find_notebook(f"{assignment}.ipynb")
    sources = {cell.source for cell in read_cells(submission.read_notebook(file), file, submission.limits)}

    def in_common(student: str) -> int:
        variant = read_record(course, student, assignment)
        return sum(cell.source in sources for cell in variant.cells if cell.data) if variant else 0

    return str(max(manifest["students"].values(), key=in_common))


def _grade_as(root: Path, course: Course, manifest: dict[str, Any], student: str) -> Result:
    deadline = time.monotonic() + manifest["seconds"]
    submission = Submission.at(root / "submission", student, course.settings.limits)
    task = TemplatedGrader(course, manifest["assignment"]).start(submission, None)
    with Pool(1, confined=manifest["confined"], hidden=[root]) as pool:
        try:
            result, _ = task.carry_out(lambda job: pool.submit(job).result(deadline - time.monotonic()))
        except TimeoutError:
            raise Problem(
                f"Grading was stopped after {manifest['seconds']} seconds, before Gradescope's timeout could give 0. "
                "Raise that timeout and make the bundle with --minutes, or grade this notebook with riskgrader."
            ) from None
    print(
        *map(str, result.attention),
        *dict.fromkeys(verdict.held for verdict in result.questions.values() if verdict.held),
        *filter(None, (verdict.traceback for verdict in result.questions.values())),
        sep="\n",
    )
    if result.failed:
        raise Problem(
            "A check failed or a question is held, so there is no score. See the cause above: mend it, make the "
            "bundle again and upload it."
        )
    return result


def _scores(result: Result) -> dict[str, Any]:
    tests = [_test(name, verdict, result.language) for name, verdict in result.questions.items()]
    return HIDDEN | {"score": round(sum(test.get("score", 0) for test in tests), 6), "tests": tests}


def _test(name: str, verdict: Verdict, language: str) -> dict[str, Any]:
    test = {
        "name": f"{as_text(verdict.title)} ({name})" if verdict.title else name,
        "visibility": HIDDEN["visibility"],
    }
    if verdict.written:
        return test | {"output": phrase(language, "gradescope.written")}
    output = "\n\n".join(as_text(part) for part in (verdict.mistake_title, verdict.message) if part)
    return test | {
        "score": verdict.score,
        "max_score": verdict.max_score,
        "output": output,
        "output_format": "text",
    }


if __name__ == "__main__":
    sys.exit(main(Path.cwd()))

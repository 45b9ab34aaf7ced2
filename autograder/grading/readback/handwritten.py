"""Read back the notebooks of a plain assignment. No test cell runs, since each may hold hidden tests."""

from autograder.grading.handwritten.grader import HandwrittenGrader
from autograder.grading.handwritten.locate import locate
from autograder.grading.handwritten.master import squeezed
from autograder.grading.handwritten.preludes import prelude
from autograder.grading.handwritten.restore import Piece, restore
from autograder.grading.readback.reader import MOST_FAILURES, Reading, failure_in_words, line_of
from autograder.grading.spellings import as_spelt
from autograder.language import phrase
from autograder.language.code_span import code_span
from autograder.model.readback import ReadAnswer, Readback
from autograder.model.submission import Submission
from autograder.sandbox.protocol import Job, Reply, Run

UNTOUCHED = ("NotImplementedError", "Error")  # what nbgrader's stub raises, in Python and in R


def start(grader: HandwrittenGrader, submission: Submission) -> Reading:
    course, support = grader.course, grader.support
    student = grader.roster.get(submission.student)
    language = (student and student.language) or course.settings.language
    found, released = locate(submission, grader.masters, None), course.step("release") / grader.assignment
    answers: list[ReadAnswer] = []
    ran: list[Piece] = []
    job = None
    for master in reversed(grader.masters):
        if (notebook := found.get(master.name)) is None:
            answers.insert(0, ReadAnswer(code_span(master.file), "missing"))
            continue
        restored = restore(notebook.cells, master)
        answers[:0] = [
            ReadAnswer(
                code_span(f"{master.name}/{piece.master.name}"),
                "present" if restored.answer_at(position) else "missing",
            )
            for position, piece in enumerate(restored.pieces)
            if piece.master and piece.master.answer
        ]
        pieces = [
            piece
            for position, piece in enumerate(restored.pieces)
            if restored.runs(position) and _is_as_released(piece)
        ]
        files = {
            name: content
            for name, content in support.laid_over(submission.files_beside(notebook.file)[0]).items()
            if name not in support.files or (released / name).exists()
        }
        opening = prelude(master.kernel, support.modules)
        steps = (Run(opening, ours=True), *(Run(piece.source) for piece in pieces))
        ran[:0] = [Piece("code", opening), *pieces]
        limits = grader.config.limits_for(sum(cell.kind == "code" for cell in master.cells))
        files = as_spelt(files, [piece.source for piece in pieces], master.kernel)
        job = Job(steps, 0, files, limits, tuple(map(str, course.off_limits)), job, master.kernel)

    def finish(replies: list[Reply]) -> Readback:
        failures, first = [], 0
        for link in job.chain if job else ():
            for step in range(len(link.steps)):
                piece, failure = ran[first + step], replies[first + step].failure
                if (
                    failure
                    and piece.saved
                    and piece.students
                    and not (piece.blank and failure.name in UNTOUCHED)
                ):
                    line = line_of(ran[first + (failure.step or step)].source, failure.line)
                    where = phrase(language, "marking.the-line", code=code_span(line)) if line else ""
                    failures.append(f"{failure_in_words(failure, language)} {where}".strip())
            first += len(link.steps)
        return Readback(answers, failures[:MOST_FAILURES])

    return Reading(job, finish)


def _is_as_released(piece: Piece) -> bool:
    """The student's own cell, or given code with nothing that was taken out of their copy."""
    if piece.master is None or piece.students:
        return True
    return not piece.master.test and squeezed(piece.source) == piece.master.shown

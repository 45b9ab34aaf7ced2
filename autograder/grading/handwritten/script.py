"""One notebook of a plain assignment, between its restoration and its marks."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from autograder.dialects.discovery import DIALECTS
from autograder.grading.handwritten.credit import credit
from autograder.grading.handwritten.master import Master, MasterCell
from autograder.grading.handwritten.restore import Piece, restore
from autograder.grading.holding import cause_of, held
from autograder.language import phrase
from autograder.language.code_span import code_span
from autograder.language.message import Message
from autograder.model.ipynb import KERNEL_METADATA, Node, free_cell
from autograder.model.kernel import Kernel
from autograder.model.result import Outcome, Verdict
from autograder.model.saved import SavedCell, images_digest
from autograder.sandbox.compiling import precompile
from autograder.sandbox.protocol import Failure, Obstacle, Reply, Run


def blank_verdict(master: Master, cell: MasterCell, message: str) -> Verdict:
    return Verdict(
        "missing",
        0.0,
        cell.points or 0.0,
        message,
        title=f"{master.name}/{cell.name}",
        written=not cell.test,
        grade_cell=(master.name, cell.name),
    )


def loses_points(verdict: Verdict) -> bool:
    return not verdict.written and verdict.score is not None and verdict.score < verdict.max_score


def shared_out(scripts: "list[Script]", replies: list[Reply]) -> "list[tuple[Script, list[Reply]]]":
    """The notebooks of an assignment run as one chain of jobs, whose replies come in one list."""
    remaining = iter(replies)
    return [(script, list(islice(remaining, len(script.steps)))) for script in scripts]


class Script:
    def __init__(self, master: Master, saved: list[SavedCell], prelude: str, language: str, harmless: str):
        self.master, self.language, self.harmless = master, language, harmless
        self.tracing = DIALECTS[master.kernel].tracing
        self.restored = restore(saved, master)
        pieces = self.restored.pieces
        self.ran = [piece for position, piece in enumerate(pieces) if self.restored.runs(position)]
        ours = [Run(prelude, ours=True)] if prelude else []
        self.steps = (
            *ours,
            *(_run_of(piece, step, master.kernel) for step, piece in enumerate(self.ran, len(ours))),
        )
        if prelude:
            self.ran.insert(0, Piece("code", prelude))
        self.flags: list[str] = []
        self.unanswered: list[str] = []

    def is_students(self, obstacle: Obstacle) -> bool:
        """Met by code that came with the submission."""
        return obstacle.step is None or self.ran[obstacle.step].students

    def is_in_an_answer(self, obstacle: Obstacle) -> bool:
        piece = None if obstacle.step is None else self.ran[obstacle.step]
        return bool(piece and (piece.added or (piece.master and piece.master.answer)))

    def mark(self, replies: list[Reply], is_ours: Callable[[Obstacle], bool]) -> dict[str, Verdict]:
        """Also fills in `flags` and `unanswered`. A test that fails on an obstacle of ours is held."""
        replied = dict(zip(self.ran, replies, strict=True))
        verdicts = {}
        answers: list[list[Piece]] = []  # the code answers since the tests before
        tested = False
        for position, piece in enumerate(self.restored.pieces):
            if (cell := piece.master) is None:
                continue
            name, reply = f"{self.master.name}/{cell.name}", replied.get(piece, Reply())
            answer = self.restored.answer_at(position) if cell.answer or cell.task else []
            if cell.answer and not any(part.kind == cell.kind for part in answer):
                answer = []
                self.unanswered.append(name)
            if cell.answer and cell.kind == "code":
                answers = [*([] if tested else answers), [part for part in answer if part.kind == "code"]]
                tested = False
            if cell.test:
                work, tested = [part for parts in answers for part in parts], True
                verdict = self._tested(cell, reply, [replied.get(part, Reply()) for part in work])
                if answers and not work and verdict.score == 0:
                    verdict = replace(verdict, outcome="missing", message=self._say("plain.blank"))
                elif loses_points(verdict) and (obstacles := list(filter(is_ours, reply.obstacles))):
                    verdict = held(verdict, cause_of(obstacles), self.language)
                verdicts[name] = _with_work(verdict, work)
            elif cell.points is not None:
                verdicts[name] = _with_work(
                    self._manual(cell, answered=bool(answer) or not cell.answer), answer
                )
        return verdicts

    def autograded(self, replies: list[Reply]) -> Node:
        """As nbgrader writes it, hidden tests included."""
        ran = {piece: step for step, piece in enumerate(self.ran)}
        cells = []
        for position, piece in enumerate(self.restored.pieces):
            metadata = {"nbgrader": _metadata(piece.master)} if piece.master else {}
            cell = free_cell(f"cell-{position}", piece.kind, piece.source, **metadata)
            if piece in ran:
                cell |= {"outputs": replies[ran[piece]].outputs, "execution_count": ran[piece] + 1}
            origin = piece.saved if piece.students else piece.master
            if piece.kind == "markdown" and origin and origin.attachments:
                cell["attachments"] = origin.attachments
            cells.append(cell)
        usual = KERNEL_METADATA[self.master.kernel]
        about = usual | {"kernelspec": usual["kernelspec"] | self.master.kernelspec}
        return {"cells": cells, "metadata": about, "nbformat": 4, "nbformat_minor": 5}

    def _manual(self, cell: MasterCell, *, answered: bool) -> Verdict:
        verdict = blank_verdict(self.master, cell, self._say("marking.unwritten"))
        return self._for_a_person(verdict) if answered else verdict

    def _tested(self, cell: MasterCell, reply: Reply, work: list[Reply]) -> Verdict:
        verdict = blank_verdict(self.master, cell, "")
        if failure := reply.error:
            errors = [output for output in reply.outputs if output["output_type"] == "error"]
            trace = errors[-1]["traceback"] if errors else [f"{failure.name}: {failure.message}"]
            # When the answer's own cell failed, the test's failure is usually its echo.
            earlier = next((part.failure for part in work if part.failure), None)
            cause = earlier if earlier and self.tracing.is_unknown_name(failure) else failure
            return self._failed(replace(verdict, traceback="\n".join(trace)), cause)
        earned = credit(reply.outputs, cell.source, verdict.max_score, self.harmless, self.master.kernel)
        if earned.doubt:
            self.flags.append(Message("handwritten.test-doubt", test=verdict.title, doubt=earned.doubt))
        if earned.score is None:
            return self._for_a_person(verdict)
        full = earned.score == verdict.max_score and not earned.complained
        outcome: Outcome = "correct" if full else "partial" if earned.score else "wrong"
        message = self._say("plain.stderr" if earned.complained else f"plain.{outcome}")
        return replace(verdict, outcome=outcome, score=earned.score, message=message)

    def _failed(self, verdict: Verdict, failure: Failure) -> Verdict:
        """An error's text can quote a hidden test, so the student gets only its name and their own line."""
        piece = None if failure.step is None else self.ran[failure.step]
        saved = piece.saved if piece and piece.students else None
        if not saved and self._is_assertion(failure):
            return replace(verdict, outcome="wrong", message=self._say("plain.wrong"))
        key = "plain.raised" if failure.kind == "exception" and not saved else f"marking.{failure.kind}"
        message = self._say(key, error=code_span(failure.name))
        lines = saved.source.split("\n") if saved else []
        if saved and failure.line and 0 < failure.line <= len(lines):
            line = code_span(lines[failure.line - 1])
            message += " " + self._say("plain.at-line", code=line)
        return replace(verdict, outcome="timeout" if failure.kind == "timeout" else "error", message=message)

    def _is_assertion(self, failure: Failure) -> bool:
        """R's errors have no classes to speak of: `stopifnot` raises the same as any other function."""
        if self.master.kernel == "r":
            return failure.kind == "exception" and not self.tracing.is_unknown_name(failure)
        return failure.name == "AssertionError"

    def _for_a_person(self, verdict: Verdict) -> Verdict:
        return replace(
            verdict, outcome="needs-marking", score=None, message=self._say("marking.needs-marking")
        )

    def _say(self, key: str, **values: object) -> str:
        return phrase(self.language, key, **values)


def _with_work(verdict: Verdict, work: list[Piece]) -> Verdict:
    first = work[0].saved if work else None
    return replace(
        verdict,
        work="\n\n".join(part.source.strip("\n") for part in work),
        images=images_digest(part.saved for part in work),
        cell=first.number if first else None,
    )


def _metadata(cell: MasterCell) -> Node:
    return {
        "cell_type": cell.kind,
        "checksum": cell.checksum or "",
        "grade": cell.points is not None and not cell.task,
        "grade_id": cell.name,
        "locked": not cell.answer,
        "schema_version": 3,
        "solution": cell.answer,
        "task": cell.task,
    } | ({} if cell.points is None else {"points": cell.points})


def _run_of(piece: Piece, step: int, kernel: Kernel) -> Run:
    worked = bool(piece.saved and piece.saved.worked)
    compiled = b"" if piece.students or kernel == "r" else precompile(piece.source, step)
    return Run(piece.source, worked=worked, verbatim=worked and piece.students, compiled=compiled)

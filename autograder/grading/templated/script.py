"""Grade one notebook of a templated assignment: restore it, plan its job, then judge the replies."""

from dataclasses import replace

from autograder.authoring.assignment import Assignment
from autograder.grading.spellings import as_spelt
from autograder.grading.templated.autograded import Marked, unmarked_cells
from autograder.grading.templated.findings import Findings, Prose, calls_of
from autograder.grading.templated.job import Plan
from autograder.grading.templated.marking import mark
from autograder.grading.templated.pieces import Piece
from autograder.grading.templated.restore import restore
from autograder.language.message import Message
from autograder.model.ipynb import Node
from autograder.model.limits import Limits
from autograder.model.result import Result
from autograder.model.saved import SavedCell, images_digest
from autograder.model.variant import Variant
from autograder.sandbox.protocol import Job, Reply, Run, SandboxError


class Script:
    """One student's notebook, between its restoration and its marks."""

    def __init__(self, assignment: Assignment, variant: Variant, saved: list[SavedCell], file: str):
        self.assignment, self.variant = assignment, variant
        self.restored = restore(saved, variant, file)
        self.keys = assignment.keys_for(variant)
        self.asked = {cell.question for cell in variant.cells}
        calls = calls_of(assignment, self.keys, self.asked)
        self.plan = Plan(self.restored.pieces, variant, calls, self.keys.values())

    def job(self, files: dict[str, bytes], limits: Limits, off_limits: tuple[str, ...] = ()) -> Job:
        sources = (piece.source for piece in self.plan.ran.values())
        job = self.plan.job(as_spelt(files, sources, self.variant.kernel), limits)
        steps = list(job.steps)
        for number, piece in self.plan.ran.items():
            if piece.saved and piece.saved.worked and isinstance(step := steps[number], Run):
                steps[number] = replace(step, worked=True, verbatim=piece.own)
        return replace(job, steps=tuple(steps), off_limits=off_limits)

    def result(self, replies: list[Reply]) -> Result:
        """From this one run. `substitution.py` may add to it."""
        return mark(self.assignment, self.keys, self.findings(replies))

    def findings(self, replies: list[Reply]) -> Findings:
        self._require_given_code_ran(replies)
        prose = {
            piece.question: _prose_in(piece)
            for piece in reversed(self.restored.pieces)
            if piece.question and piece.index is not None
        }
        return Findings(
            replace(self.variant, cells=[]),
            self.asked,
            self.plan.observe(replies, self.keys.values()),
            prose,
            self.restored.repairs,
            self.restored.flags,
        )

    def cells(self, replies: list[Reply]) -> list[Node | Marked]:
        """Of the autograded notebook."""
        outputs = {self.plan.positions[step]: replies[step].outputs for step in self.plan.ran}
        return list(unmarked_cells(self.restored.pieces, self.variant.cells, outputs))

    def _require_given_code_ran(self, replies: list[Reply]) -> None:
        """A released cell that fails before any code of the student's has run is our failure."""
        for step, piece in self.plan.ran.items():
            if piece.own:
                return
            if failure := replies[step].failure:
                raise SandboxError(
                    Message(
                        "grading.released-cell-failed",
                        kind=failure.kind,
                        name=failure.name,
                        error=failure.message,
                    )
                )


def _prose_in(piece: Piece) -> Prose:
    return Prose(piece.source, piece.number, images_digest([piece.saved]))

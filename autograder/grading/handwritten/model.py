"""The instructor's own solution, run as a student's would be. A point that it loses is no student's fault."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property

from autograder.grading.handwritten.script import Script, loses_points, shared_out
from autograder.language.message import Message
from autograder.model.result import Verdict
from autograder.sandbox.protocol import Reply


@dataclass
class Model:
    scripts: list[Script] = field(default_factory=list)  # one for each source notebook that can be read
    replies: Future[list[Reply]] | None = None

    @cached_property
    def lost(self) -> dict[str, str]:
        """Why it loses points, by test."""
        causes: dict[str, str] = {}
        first_hold = ""
        for script, replies in self._runs():
            for name, verdict in script.mark(replies, lambda obstacle: True).items():
                if verdict.held:
                    causes[name] = Message("handwritten.model-held", cause=verdict.held)
                    first_hold = first_hold or causes[name]
                elif loses_points(verdict):  # perhaps only for want of what an earlier cell could not make
                    causes[name] = first_hold or _own_fault(name, verdict)
        return causes

    @cached_property
    def obstacles(self) -> set[tuple[str, str]]:
        replies = (reply for _, replies in self._runs() for reply in replies)
        return {(obstacle.kind, obstacle.subject) for reply in replies for obstacle in reply.obstacles}

    def covers(self, notebook: str) -> bool:
        return any(script.master.name == notebook for script in self.scripts)

    def _runs(self) -> list[tuple[Script, list[Reply]]]:
        return shared_out(self.scripts, self.replies.result()) if self.replies else []


def _own_fault(name: str, verdict: Verdict) -> str:
    error = verdict.traceback.rpartition("\n")[2][:200] or Message(
        "handwritten.out-of", score=verdict.score, points=verdict.max_score
    )
    return Message("handwritten.model-fails", test=name, error=error)

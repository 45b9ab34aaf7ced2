"""nbgrader's exchange, with a personal folder for each student."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.language.message import Message
from autograder.platforms.shared.interface import HandoutOptions, Outlet, Platform

if TYPE_CHECKING:
    from pathlib import Path

    from autograder.gradebook.marks.life import Life
    from autograder.gradebook.publications import Publication
    from autograder.model.course import Course
    from autograder.platforms.handout import Handout
    from autograder.platforms.shared.changes import Changes


class ExchangeOutlet(Outlet):
    takes = ("feedback",)
    left_to_staff = Message("exchange.fetched-stays")

    def usual_place(self, handout: Handout) -> Path:
        return handout.course.exchange_root.resolve() / handout.course.course_id

    def hand_out(self, handout: Handout, place: Path, options: HandoutOptions) -> str:
        from autograder.model.errors import Problem
        from autograder.platforms.exchange.folders import hand_out
        from autograder.platforms.handout import require_someone

        if handout.personal:
            require_someone(handout)
        elif handout.to_named:
            raise Problem(Message("exchange.same-for-all", assignment=handout.assignment))
        ids = [student.id for student in handout.students]
        handout.notes += hand_out(handout.course, handout.assignment, ids, feedback=handout.feedback)
        return Message("exchange.can-fetch")

    def follow(self, handout: Handout, publication: Publication) -> Changes:
        from autograder.platforms.exchange.follow import follow

        return follow(handout, publication)

    def recognise(self, handout: Handout, publication: Publication) -> None:
        from autograder.platforms.exchange.follow import recognise

        recognise(handout, publication)

    def may_hold(self, course: Course, assignment: str) -> bool:
        from autograder.platforms.exchange.course_id import PIN

        outbound = course.exchange_root / course.course_id / "outbound" / assignment
        return (course.root / PIN).exists() and outbound.is_dir()

    def follow_others(self, course: Course, assignment: str, life: Life) -> list[str]:
        from autograder.platforms.exchange.follow import withdraw_stock_pages

        if withdrawn := withdraw_stock_pages(course, assignment, life):
            return [Message("exchange.stock-pages", assignment=assignment, withdrawn=withdrawn)]
        return []


PLATFORM = Platform("exchange", Message("recorded.exchange"), outlet=ExchangeOutlet())

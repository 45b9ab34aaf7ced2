"""What an instructor can change about one student's work. Each form has its prefix, as they share a page."""

from typing import Any

from flask_wtf.file import FileField, FileRequired
from wtforms import SelectField
from wtforms.widgets import DateTimeLocalInput

from autograder.model.team import is_team
from autograder.services import student_work, teams
from autograder.services.collect import ListedAttempt
from autograder.services.marks import Mark
from autograder.services.outlines import outline_of
from autograder.web.context import course
from autograder.web.forms import Form, NumberField
from autograder.web.text_fields import choices, line_field, reason_field
from autograder.web.wording import number, t, when


class WorkForm(Form):
    action: str  # its view in work_changes.py

    def __init__(self, **options: Any):
        super().__init__(prefix=self.action, **options)


class Extend(WorkForm):
    action = "extend"
    until = line_field("work.until", widget=DateTimeLocalInput(), description="work.until-hint")
    reason = reason_field(required=False)


class Override(WorkForm):
    action = "override"
    question = SelectField("work.what", validate_choice=False)
    score = NumberField("work.score", description="work.score-hint")
    reason = reason_field(required=True)


class Excuse(WorkForm):
    action = "excuse"
    reason = reason_field(required=True)


class Upload(WorkForm):
    action = "upload"
    file = FileField("work.file", [FileRequired()])
    sent = line_field("work.sent-on", widget=DateTimeLocalInput(), description="work.sent-hint")
    reason = reason_field(required=False)


class Pick(WorkForm):
    action = "pick"
    attempt = SelectField("work.attempt", coerce=int, validate_choice=False)
    reason = reason_field(required=False)


class Redate(WorkForm):
    action = "redate"
    sent = line_field("work.sent-on", required=True, widget=DateTimeLocalInput())
    reason = reason_field(required=False)


class ChooseNotebook(WorkForm):
    action = "notebook"
    notebook = SelectField("work.notebook", validate_choice=False)


class Move(WorkForm):
    action = "move"
    team = SelectField("roster.team", validate_choice=False, description="work.move-hint")
    reason = reason_field(required=False)


NO_ATTEMPT = 0


def forms_for(
    assignment: str, mark: Mark, attempts: list[ListedAttempt], refused: Form | None
) -> dict[str, Any]:
    """Those that make sense now, by action. The services check each choice."""
    forms: dict[str, Any] = {}

    def offer(kind: type[WorkForm], **menus: dict[str, str]) -> None:
        forms[kind.action] = form = refused if isinstance(refused, kind) else kind(formdata=None)
        for name, labels in menus.items():
            form[name].choices = choices(labels)

    questions = {
        name: t("work.question-out-of", name=name, points=number(verdict.max_score))
        for name, verdict in mark.questions.items()
    }
    offer(Extend)
    offer(Override, question={"": t("work.whole", points=number(mark.max_score)), **questions})
    offer(Excuse)
    offer(Upload)
    if attempts:
        listed = {
            str(a.number): t("work.attempt-of", number=a.number, sent=when(a.sent)) for a in attempts[::-1]
        }
        offer(Pick, attempt=listed | {str(NO_ATTEMPT): t("work.no-attempt")})
    if any(attempt.counts for attempt in attempts):
        offer(Redate)
    if len(notebooks := student_work.notebooks_sent(course(), assignment, mark)) > 1:
        offer(ChooseNotebook, notebook={name: name for name in notebooks})
    if outline_of(course(), assignment).teams and not is_team(mark.student.id):
        others = teams.team_names(course(), assignment)
        others.pop(mark.owner, None)
        offer(Move, team=(others | {teams.ALONE: t("work.alone")}) if mark.team else others)
    return forms

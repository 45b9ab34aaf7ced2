"""The tables. nbgrader's are described again here, in part, because importing nbgrader takes two seconds.

A change to ours needs a revision in migrations/versions/.
"""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Enum,
    Float,
    Index,
    Integer,
    Interval,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    Text,
)

OURS = MetaData()
THEIRS = MetaData()
_CELL_TYPE = Enum("code", "markdown", name="grade_cell_type")


def _theirs(name: str, texts: str, **typed: Any) -> Table:
    """`texts` names its text columns, and `typed` gives the type of each other one."""
    types = dict.fromkeys(texts.split(), String) | typed
    columns = [Column(column, kind) for column, kind in types.items()]
    return Table(name, THEIRS, Column("id", String, primary_key=True), *columns)


course = _theirs("course", "")
student = _theirs("student", "first_name last_name email")
assignment = _theirs("assignment", "name course_id", duedate=DateTime)
notebook = _theirs("notebook", "name assignment_id kernelspec")
base_cell = _theirs("base_cell", "name notebook_id type")
grade_cell = _theirs("grade_cells", "", max_score=Float, cell_type=_CELL_TYPE)
task_cell = _theirs("task_cells", "", max_score=Float, cell_type=_CELL_TYPE)
solution_cell = _theirs("solution_cells", "")
submission = _theirs(
    "submitted_assignment", "assignment_id student_id", timestamp=DateTime, extension=Interval
)
submitted_notebook = _theirs(
    "submitted_notebook", "assignment_id notebook_id", flagged=Boolean, late_submission_penalty=Float
)
grade = _theirs(
    "grade",
    "notebook_id cell_id",
    auto_score=Float,
    manual_score=Float,
    extra_credit=Float,
    needs_manual_grade=Boolean,
)
comment = _theirs("comment", "notebook_id cell_id auto_comment manual_comment")
nbgrader_revision = Table("alembic_version", MetaData(), Column("version_num", String(32), nullable=False))

# Every riskgrader reads this one first, so an earlier one refuses the gradebook. Alembic keeps the same number below.
version = Table("riskgrader_format", OURS, Column("version", Integer, primary_key=True, autoincrement=False))
revision = Table(
    "riskgrader_alembic_version",
    OURS,
    Column("version_num", String(32), nullable=False),
    PrimaryKeyConstraint("version_num", name="riskgrader_alembic_version_pkc"),
)

enrolment = Table(
    "riskgrader_student",
    OURS,
    Column("id", String(128), primary_key=True),
    Column("language", String(8)),
    Column("enrolled", Boolean, nullable=False),
    Column("keys", Text, nullable=False),  # JSON
    Column("tutorial_group", Text),
    Column("team", Text),
    Column("kernel", String(8)),
)

result = Table(
    "riskgrader_result",
    OURS,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("work", String(64), nullable=False),  # digest of the submission
    Column("checks", String(64), nullable=False),  # digest of what it was graded by
    Column("failed", Boolean, nullable=False),
    Column("attention", Text, nullable=False),  # JSON
    Column("manual", Text, nullable=False),  # JSON: which answer each manual mark was given to
    Column("body", Text, nullable=False),  # JSON
)

explanation = Table(
    "riskgrader_explanation",
    OURS,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("body", Text, nullable=False),  # JSON
)

# Never updated: the latest row of a kind holds. The student is "" for the whole class.
decision = Table(
    "riskgrader_decision",
    OURS,
    Column("id", Integer, primary_key=True),
    Column("assignment", String(128), nullable=False, index=True),
    Column("student", String(128), nullable=False),
    Column("kind", String(32), nullable=False),
    Column("value", Text, nullable=False),  # JSON; null withdraws the decision
    Column("reason", Text, nullable=False),
    Column("at", DateTime, nullable=False),
    Column("out_of", Float),  # of an override: the assignment's points when it was given
    Column("actor", Text),  # who made it
    Index("riskgrader_decision_of", "assignment", "kind"),  # markers' comments add a row each
)

publication = Table(
    "riskgrader_publication",
    OURS,
    Column("assignment", String(128), primary_key=True),
    Column("route", String(32), primary_key=True),
    Column("what", String(32), primary_key=True),
    Column("place", Text, primary_key=True),  # relative if it is in the course folder
    Column("url", Text, nullable=False),
    Column("files", Text, nullable=False),  # JSON
    Column("course", Text, nullable=False),  # the course folder at the time
)

# Each mark that was exported into a platform's own sheet.
export = Table(
    "riskgrader_export",
    OURS,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("platform", String(32), primary_key=True),
    Column("target", Text, primary_key=True),  # Moodle: the row as downloaded. Canvas: the column's id
    Column("score", String(32), primary_key=True),  # as written
)

history = Table(
    "riskgrader_history",
    OURS,
    Column("id", Integer, primary_key=True),
    Column("assignment", String(128), nullable=False),
    Column("student", String(128), nullable=False),
    Column("question", String(260), nullable=False),
    Column("manual", Boolean, nullable=False),
    Column("before", Float),
    Column("after", Float),
    Column("reason", Text, nullable=False),
    Column("at", DateTime, nullable=False),
    Column("actor", Text),  # unknown when another program wrote the mark
    Index("riskgrader_history_of", "assignment", "student"),
)

staff = Table(
    "riskgrader_staff",
    OURS,
    Column("id", String(128), primary_key=True),
    Column("role", String(16), nullable=False),
    Column("name", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("tutorial_groups", Text, nullable=False),  # JSON
    Column("language", String(8)),
)

# Only those who have been revoked have a row, under a digest of who they are.
access = Table(
    "riskgrader_access",
    OURS,
    Column("subject", String(160), primary_key=True),
    Column("generation", Integer, nullable=False),
)

task = Table(
    "riskgrader_task",
    OURS,
    Column("id", Integer, primary_key=True),
    Column("name", String(128), nullable=False),
    Column("assignment", String(128), nullable=False),
    Column("arguments", Text, nullable=False),  # JSON
    Column("actor", Text, nullable=False),
    Column("at", DateTime, nullable=False),
    Column("state", String(16), nullable=False, index=True),
    Column("progress", Text, nullable=False),  # JSON
    Column("outcome", Text, nullable=False),  # JSON
)

# A random number that triggers renew with any row of a submission, whichever program writes it.
stamp = Table(
    "riskgrader_stamp",
    OURS,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("stamp", BigInteger, nullable=False),
)

# The bodies are JSON, and `model/lti.py` defines them.
lti_setting = Table(
    "riskgrader_lti_setting",
    OURS,
    Column("name", String(32), primary_key=True),
    Column("body", Text, nullable=False),
)

lti_user = Table(
    "riskgrader_lti_user",
    OURS,
    Column("id", String(255), primary_key=True),
    Column("student", String(128), nullable=False),
    Column("body", Text, nullable=False),
)

lti_delivery = Table(
    "riskgrader_lti_delivery",
    OURS,
    Column("line_item", Text, primary_key=True),
    Column("user_id", String(255), primary_key=True),
    Column("student", String(128), nullable=False),
    Column("failed", Boolean, nullable=False),
    Column("body", Text, nullable=False),
)

lti_spent = Table(
    "riskgrader_lti_spent",
    OURS,
    Column("token", String(64), primary_key=True),
    Column("until", DateTime, nullable=False),
)

rubric_item = Table(
    "riskgrader_rubric_item",
    OURS,
    Column("id", Integer, primary_key=True),
    Column("assignment", String(128), nullable=False),
    Column("question", String(260), nullable=False),
    Column("texts", Text, nullable=False),  # JSON, by language
    Column("share", Float, nullable=False),
    Column("adds", Boolean, nullable=False),
    Column("deleted", Boolean, nullable=False),
)

# The rubric items of one answer. No foreign key: an undone collect takes the grade out, and may put it back.
ticks = Table(
    "riskgrader_ticks",
    OURS,
    Column("grade", String(32), primary_key=True),
    Column("assignment", String(128), nullable=False),
    Column("student", String(128), nullable=False),
    Column("ticked", Text, nullable=False),  # JSON: the items' ids
    Column("counted", Float, nullable=False),
    Column("out_of", Float, nullable=False),
    Index("riskgrader_ticks_of", "assignment", "student"),
)

# A trigger, because the formgrader and instructors' scripts write manual marks without going through us.
_LOG_MANUAL_MARK = """
    INSERT INTO riskgrader_history (assignment, student, question, manual, "before", "after", reason, "at")
    SELECT a.name, s.student_id, c.name, true,
           coalesce(old.manual_score, old.auto_score) + coalesce(old.extra_credit, 0),
           coalesce(new.manual_score, new.auto_score) + coalesce(new.extra_credit, 0), '', {now}
    FROM submitted_notebook n, submitted_assignment s, assignment a, base_cell c
    WHERE n.id = new.notebook_id AND s.id = n.assignment_id AND a.id = s.assignment_id AND c.id = new.cell_id;
"""
_WHEN = """
    CREATE TRIGGER riskgrader_manual_mark AFTER UPDATE ON grade FOR EACH ROW
    WHEN (old.manual_score {differs} new.manual_score OR old.extra_credit {differs} new.extra_credit)
"""
# After `nbgrader db student remove` or `assignment remove`, a result left behind would pass for graded work.
_FORGET_RESULT = """
    DELETE FROM riskgrader_result
    WHERE student = old.student_id AND assignment = (SELECT name FROM assignment WHERE id = old.assignment_id);
"""
_ON_REMOVAL = "CREATE TRIGGER riskgrader_removal AFTER DELETE ON submitted_assignment FOR EACH ROW "
_SUBMISSION = "submitted_assignment s JOIN assignment a ON a.id = s.assignment_id"
_OF_CELL = (
    f"a.name, s.student_id, {{random}} FROM {_SUBMISSION} JOIN submitted_notebook n ON n.assignment_id = s.id "
    "WHERE n.id = {row}.notebook_id"
)
_OF_OURS = "{row}.assignment, {row}.student, {random} WHERE true"
_WHOSE_ROW = {
    "submitted_assignment": "a.name, {row}.student_id, {random} FROM assignment a WHERE a.id = {row}.assignment_id",
    "submitted_notebook": f"a.name, s.student_id, {{random}} FROM {_SUBMISSION} WHERE s.id = {{row}}.assignment_id",
    "grade": _OF_CELL,
    "comment": _OF_CELL,
    "riskgrader_result": _OF_OURS,
    "riskgrader_explanation": _OF_OURS,
}


def _stamping(dialect: str) -> Iterator[str]:
    random = "random()" if dialect == "sqlite" else "floor(random() * 1e15)"
    for table, whose in _WHOSE_ROW.items():
        for event, row in (("insert", "new"), ("update", "new"), ("delete", "old")):
            name = f"riskgrader_stamp_{table.removeprefix('riskgrader_')}_{event}"
            trigger = f"CREATE TRIGGER {name} AFTER {event} ON {table} FOR EACH ROW"
            renew = (
                f"INSERT INTO riskgrader_stamp SELECT {whose.format(row=row, random=random)} "
                "ON CONFLICT (assignment, student) DO UPDATE SET stamp = excluded.stamp;"
            )
            if dialect == "sqlite":
                yield f"{trigger} BEGIN {renew} END"
            else:
                body = f"$$ BEGIN {renew} RETURN NULL; END $$"
                yield f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS {body}"
                yield f"{trigger} EXECUTE FUNCTION {name}()"


TRIGGERS = {
    "sqlite": [
        _WHEN.format(differs="IS NOT") + f"BEGIN {_LOG_MANUAL_MARK.format(now='CURRENT_TIMESTAMP')} END",
        f"{_ON_REMOVAL} BEGIN {_FORGET_RESULT} END",
        *_stamping("sqlite"),
    ],
    "postgresql": [
        "CREATE FUNCTION riskgrader_manual_mark() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        + _LOG_MANUAL_MARK.format(now="now() AT TIME ZONE 'UTC'")
        + " RETURN new; END $$",
        _WHEN.format(differs="IS DISTINCT FROM") + "EXECUTE FUNCTION riskgrader_manual_mark()",
        "CREATE FUNCTION riskgrader_removal() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        f"{_FORGET_RESULT} RETURN old; END $$",
        f"{_ON_REMOVAL} EXECUTE FUNCTION riskgrader_removal()",
        *_stamping("postgresql"),
    ],
}

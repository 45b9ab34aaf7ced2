"""A stamp on each submission, by which a server knows whose mark to read again."""

from collections.abc import Iterator

from alembic import op
from sqlalchemy import BigInteger, Column, String

revision = "8"
down_revision = "7"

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


def upgrade() -> None:
    op.create_table(
        "riskgrader_stamp",
        Column("assignment", String(128), primary_key=True),
        Column("student", String(128), primary_key=True),
        Column("stamp", BigInteger, nullable=False),
    )
    db = op.get_bind()
    if db.dialect.name in ("sqlite", "postgresql"):
        for statement in _stamping(db.dialect.name):
            db.exec_driver_sql(statement)

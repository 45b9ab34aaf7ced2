"""Staff accounts, the server's tasks, and who made each change."""

from alembic import op
from sqlalchemy import Column, DateTime, Integer, String, Text

revision = "7"
down_revision = "6"


def upgrade() -> None:
    op.add_column("riskgrader_decision", Column("actor", Text))
    op.add_column("riskgrader_history", Column("actor", Text))
    op.create_table(
        "riskgrader_staff",
        Column("id", String(128), primary_key=True),
        Column("role", String(16), nullable=False),
        Column("name", Text, nullable=False),
        Column("email", Text, nullable=False),
        Column("tutorial_groups", Text, nullable=False),
        Column("language", String(8)),
    )
    op.create_table(
        "riskgrader_access",
        Column("subject", String(160), primary_key=True),
        Column("generation", Integer, nullable=False),
    )
    op.create_table(
        "riskgrader_task",
        Column("id", Integer, primary_key=True),
        Column("name", String(128), nullable=False),
        Column("assignment", String(128), nullable=False),
        Column("arguments", Text, nullable=False),
        Column("actor", Text, nullable=False),
        Column("at", DateTime, nullable=False),
        Column("state", String(16), nullable=False, index=True),
        Column("progress", Text, nullable=False),
        Column("outcome", Text, nullable=False),
    )

"""Rubric items, and the answers that have them."""

from alembic import op
from sqlalchemy import Boolean, Column, Float, Integer, String, Text

revision = "10"
down_revision = "9"


def upgrade() -> None:
    op.create_table(
        "riskgrader_rubric_item",
        Column("id", Integer, primary_key=True),
        Column("assignment", String(128), nullable=False),
        Column("question", String(260), nullable=False),
        Column("texts", Text, nullable=False),
        Column("share", Float, nullable=False),
        Column("adds", Boolean, nullable=False),
        Column("deleted", Boolean, nullable=False),
    )
    op.create_table(
        "riskgrader_ticks",
        Column("grade", String(32), primary_key=True),
        Column("assignment", String(128), nullable=False),
        Column("student", String(128), nullable=False),
        Column("ticked", Text, nullable=False),
        Column("counted", Float, nullable=False),
        Column("out_of", Float, nullable=False),
    )
    op.create_index("riskgrader_ticks_of", "riskgrader_ticks", ["assignment", "student"])
    op.create_index("riskgrader_decision_of", "riskgrader_decision", ["assignment", "kind"])

"""Keep what `feedback` finds about each wrong answer."""

from alembic import op
from sqlalchemy import Column, String, Text

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.create_table(
        "riskgrader_explanation",
        Column("assignment", String(128), primary_key=True),
        Column("student", String(128), primary_key=True),
        Column("body", Text, nullable=False),
    )

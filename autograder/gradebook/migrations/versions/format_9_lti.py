"""The connection to a learning platform."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, String, Text

revision = "9"
down_revision = "8"


def upgrade() -> None:
    op.create_table(
        "riskgrader_lti_setting",
        Column("name", String(32), primary_key=True),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "riskgrader_lti_user",
        Column("id", String(255), primary_key=True),
        Column("student", String(128), nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "riskgrader_lti_delivery",
        Column("line_item", Text, primary_key=True),
        Column("user_id", String(255), primary_key=True),
        Column("student", String(128), nullable=False),
        Column("failed", Boolean, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "riskgrader_lti_spent",
        Column("token", String(64), primary_key=True),
        Column("until", DateTime, nullable=False),
    )

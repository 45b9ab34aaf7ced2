"""Keep the roster's `group` and `team`."""

from alembic import op
from sqlalchemy import Column, Text

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.add_column("riskgrader_student", Column("tutorial_group", Text))
    op.add_column("riskgrader_student", Column("team", Text))

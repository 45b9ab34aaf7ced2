"""Keep the roster's `kernel`."""

from alembic import op
from sqlalchemy import Column, String

revision = "11"
down_revision = "10"


def upgrade() -> None:
    op.add_column("riskgrader_student", Column("kernel", String(8)))

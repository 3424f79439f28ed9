"""What format 2 adds to the log."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "photos", sa.Column("name", sa.Text, primary_key=True), sa.Column("data", sa.LargeBinary, nullable=False)
    )
    op.create_table(
        "experiment_totals",
        sa.Column("experiment", sa.Integer, primary_key=True),
        sa.Column("user", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("arm", "lists", "measured", "choices")),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("km", "clicks", "stars", "reciprocal_ranks")),
    )
    op.create_index("ix_experiment_totals_user", "experiment_totals", ["user"])
    op.create_table(
        "decisions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("value", sa.JSON, nullable=False),
        sa.Column("user", sa.Text),
    )
    op.create_index("ix_decisions_subject", "decisions", ["kind", "subject"])
    op.add_column("plans", sa.Column("revision", sa.Integer, nullable=False, server_default="1"))
    op.add_column("plans", sa.Column("link", sa.Text))
    op.add_column("plans", sa.Column("workings", sa.LargeBinary))
    op.create_index("ix_plans_link", "plans", ["link"], unique=True)
    op.create_table(
        "handovers",
        sa.Column("code", sa.Text, primary_key=True),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.create_table(
        "unmet_wishes",
        sa.Column("digest", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("askers", "times", "last_day")),
        sa.Column("words", sa.Text),
    )

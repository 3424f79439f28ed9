"""What format 2 adds to the log."""

revision = "2"
down_revision = "1"


def upgrade() -> None:
    pass

"""Making the log's tables, and bringing older ones up to date."""

from pathlib import Path
from threading import Lock

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

_ONE_AT_A_TIME = Lock()  # Alembic keeps its context in globals


def upgrade(connection: Connection) -> None:
    """Within the caller's transaction, which keeps other processes out."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with _ONE_AT_A_TIME:
        command.upgrade(config, "head")

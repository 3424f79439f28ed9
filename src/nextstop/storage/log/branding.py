"""The operator's name and logo. They are among the decisions in the log, so that every replica shows the same."""

import json
from typing import Any

from nextstop.storage.log.link import Link

_KIND = "branding"


def stored_branding(log: Link, subject: str) -> Any:
    sql = "SELECT CAST(value AS TEXT) FROM {log}decisions WHERE kind = ? AND subject = ?"
    return next((json.loads(value) for (value,) in log.query(sql, (_KIND, subject))), None)


def store_branding(log: Link, values: dict[str, Any]) -> None:
    """By subject."""
    from nextstop.storage.log.decisions import decide

    with log.writing() as connection:
        for subject, value in values.items():
            decide(connection, _KIND, subject, value)

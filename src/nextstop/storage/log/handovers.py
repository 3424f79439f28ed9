"""Codes that let another device become the same visitor. Each works once, and for a few minutes."""

import hashlib
import re
import secrets
import time

from nextstop.storage.log.link import Link

HANDOVER_SECONDS = 600
_LETTERS, _LENGTH = "ABCDEFGHJKMNPQRSTVWXYZ23456789", 12  # none looks like another; 58 bits


def new_handover(log: Link, user: str) -> str:
    """It replaces the visitor's earlier code."""
    from sqlalchemy import delete, insert

    from nextstop.storage.log.schema import handovers

    code, now = "".join(secrets.choice(_LETTERS) for _ in range(_LENGTH)), time.time()
    with log.writing() as connection:
        connection.execute(delete(handovers).where((handovers.c.user == user) | (handovers.c.expires < now)))
        connection.execute(insert(handovers), {"code": _digest(code), "user": user, "expires": now + HANDOVER_SECONDS})
    return "-".join(code[at : at + 4] for at in range(0, _LENGTH, 4))


def take_handover(log: Link, code: str) -> str | None:
    """The visitor whose code it is, however it was typed."""
    from sqlalchemy import delete

    from nextstop.storage.log.schema import handovers

    valid = (handovers.c.code == _digest(code)) & (handovers.c.expires >= time.time())
    with log.writing() as connection:
        return connection.scalar(delete(handovers).where(valid).returning(handovers.c.user))


def _digest(code: str) -> str:
    return hashlib.sha256(re.sub("[^A-Z0-9]", "", code.upper()).encode()).hexdigest()

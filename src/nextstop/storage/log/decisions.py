"""What the operator has decided about feedback, columns and rules. The log keeps it, for every replica to follow."""

from hashlib import blake2b
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, and_, delete, false, func, insert, or_, select, true

from nextstop.core.voices import ANONYMOUS
from nextstop.storage.log.link import Link
from nextstop.storage.log.schema import decisions, events
from nextstop.storage.log.statements import take_ids
from nextstop.storage.log.updates import withdraw_updates

_TEXT, _BURST, _COLUMNS, _RULE = "text", "burst", "columns", "rule"


class Burst(NamedTuple):
    """The feedback that arrived between two times."""

    since: float
    until: float
    place_id: str | None = None  # only about this place
    named: bool = False  # also from visitors with an id of the operator's, and not only anonymous ones

    @property
    def events(self) -> ColumnElement[bool]:
        return and_(
            events.c.received.between(self.since, self.until),
            true() if self.place_id is None else events.c.place_id == self.place_id,
            true() if self.named else func.substr(events.c.user, 1, len(ANONYMOUS)) == ANONYMOUS,
        )


class Decisions(NamedTuple):
    """All that are in force."""

    texts: dict[str, bool]  # whether each was approved, by its `text_id`
    discarded: list[tuple[str, str]]  # a visitor and a place, for each event of a discarded burst
    public_columns: list[str]
    rules: list[dict[str, Any]]  # the last to be changed is last

    @classmethod
    def of(cls, log: Link) -> Self:
        with log.reading() as connection:
            pairs = select(events.c.user, events.c.place_id).where(is_discarded(connection)).distinct()
            discarded = [(user, place) for user, place in connection.execute(pairs)]
            rules = [rule for rule in _values(connection, _RULE).values() if rule]
            return cls(_values(connection, _TEXT), discarded, _values(connection, _COLUMNS).get("", []), rules)


def text_id(identity: str, user: str, place_id: str, text: str) -> str:
    """It changes with the text, so that an approval never covers words that the operator did not see."""
    said = "\0".join([user, place_id, text]).encode(errors="replace")
    return blake2b(said, digest_size=8, key=identity.encode()).hexdigest()


def decide_texts(log: Link, authors: dict[str, str], approved: bool) -> None:
    """`authors` are by `text_id`."""
    with log.writing() as connection:
        for subject, user in authors.items():
            decide(connection, _TEXT, subject, approved, user)


def decide_columns(log: Link, columns: list[str]) -> None:
    with log.writing() as connection:
        decide(connection, _COLUMNS, "", columns)


def decide_rule(log: Link, name: str, rule: dict[str, Any] | None) -> None:
    """None removes it."""
    with log.writing() as connection:
        decide(connection, _RULE, name, rule)


def discard(log: Link, burst: Burst) -> int:
    """Returns its number. The live updates that may have learned from it are withdrawn."""
    with log.writing() as connection:
        number = len(_values(connection, _BURST)) + 1
        decide(connection, _BURST, str(number), burst._asdict())
        if first := connection.scalar(select(func.min(events.c.id)).where(burst.events)):
            withdraw_updates(connection, first)
    return number


def restore(log: Link, number: int) -> bool:
    """False if no such burst is discarded."""
    with log.writing() as connection:
        if found := number in _bursts(connection):
            decide(connection, _BURST, str(number), None)
    return found


def discarded_bursts(log: Link) -> dict[int, Burst]:
    with log.reading() as connection:
        return _bursts(connection)


def events_by_visitor(log: Link, burst: Burst) -> dict[str, int]:
    with log.reading() as connection:
        counts = select(events.c.user, func.count()).where(burst.events).group_by(events.c.user)
        return dict(connection.execute(counts).all())


def is_discarded(connection: Connection) -> ColumnElement[bool]:
    return or_(false(), *(burst.events for burst in _bursts(connection).values()))


def _bursts(connection: Connection) -> dict[int, Burst]:
    return {int(number): Burst(**burst) for number, burst in _values(connection, _BURST).items() if burst}


def _values(connection: Connection, kind: str) -> dict[str, Any]:
    found = select(decisions.c.subject, decisions.c.value).where(decisions.c.kind == kind).order_by(decisions.c.id)
    return dict(connection.execute(found).all())


def decide(connection: Connection, kind: str, subject: str, value: object, user: str | None = None) -> None:
    """A new id, also for a change of mind, tells each replica that its tables are behind."""
    connection.execute(delete(decisions).where(decisions.c.kind == kind, decisions.c.subject == subject))
    row = {"id": take_ids(connection, 1)[0], "kind": kind, "subject": subject, "value": value, "user": user}
    connection.execute(insert(decisions), row)

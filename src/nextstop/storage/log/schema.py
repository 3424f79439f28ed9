"""The log's tables. A change here needs a migration, and its number in `database.REVISION`.

Times are seconds since 1970. Events, tombstones, place changes and decisions take their ids from one clock, in order of
commit.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData()
_ID = BigInteger().with_variant(Integer, "sqlite")  # where an INTEGER key is the row's own

clock = Table("clock", metadata, Column("id", BigInteger, nullable=False))  # one row: the last id given out
events = Table(
    "events",
    metadata,
    Column("id", _ID, primary_key=True, autoincrement=False),
    Column("user", Text, nullable=False),
    Column("event_id", Text, nullable=False),
    Column("place_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("rating", Double),
    Column("text", Text),
    Column("instant", Double, nullable=False),
    Column("has_clock", Boolean, nullable=False),
    Column("received", Double, nullable=False, index=True),
    Column("list_id", Text, index=True),
    UniqueConstraint("user", "event_id", name="events_once"),
    Index("ix_events_user", "user", "id"),
)
dismissals = Table(  # those in force, so that a request need not look through old events
    "dismissals", metadata, Column("user", Text, primary_key=True), Column("place_id", Text, primary_key=True)
)
_IN_EXPERIMENT = text("experiment IS NOT NULL")
lists = Table(
    "lists",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("list_id", Text, nullable=False, unique=True),
    Column("user", Text, index=True),
    Column("time", Double, nullable=False),
    Column("model", Integer),
    Column("update", Integer),
    Column("experiment", Integer),
    Column("arm", Integer),
    Column("millis", Double, nullable=False),
    Column("length", Integer, nullable=False),
    Column("mean_km", Double),
    Column("request", JSON, nullable=False),
    Column("places", JSON, nullable=False),
    Column("probabilities", JSON, nullable=False),
    Column("km", JSON, nullable=False),
    Index("ix_lists_time", "time", "millis"),
    Index(
        "ix_lists_experiment",
        "experiment",
        "user",
        "arm",
        "length",
        "mean_km",
        sqlite_where=_IN_EXPERIMENT,
        postgresql_where=_IN_EXPERIMENT,
    ),
)
tombstones = Table(
    "tombstones",
    metadata,
    Column("id", _ID, primary_key=True, autoincrement=False),
    Column("visitor", Text, nullable=False, index=True),  # a keyed hash of the id
    Column("until", Double, nullable=False),  # imports leave out the visitor's rows up to this time
)
place_changes = Table(
    "place_changes",
    metadata,
    Column("id", _ID, primary_key=True, autoincrement=False),
    Column("place_id", Text, nullable=False),
    Column("fields", JSON, nullable=False),
)
photos = Table(  # of places, as the operator uploaded them
    "photos", metadata, Column("name", Text, primary_key=True), Column("data", LargeBinary, nullable=False)
)
plans = Table(
    "plans",
    metadata,
    Column("user", Text, primary_key=True),
    Column("plan", JSON, nullable=False),
    Column("revision", Integer, nullable=False, server_default="1"),
    Column("link", Text, index=True, unique=True),  # the secret by which companions see it
    Column("workings", LargeBinary),  # what edits and undo need
)
handovers = Table(
    "handovers",
    metadata,
    Column("code", Text, primary_key=True),  # a hash of it
    Column("user", Text, nullable=False),
    Column("expires", Double, nullable=False),
)
updates = Table(
    "updates",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False),
    Column("base", Text, nullable=False, index=True),  # the trained ranker that it belongs to
    Column("verdict", Text, nullable=False),
    Column("through", BigInteger, nullable=False),  # the last event that it read
    Column("report", JSON),
    Column("weights", LargeBinary),
    sqlite_autoincrement=True,
)
experiments = Table(
    "experiments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("started", Double, nullable=False),
    Column("stopped", Double),
    Column("salt", Text, nullable=False),
    Column("arms", JSON, nullable=False),
    sqlite_autoincrement=True,
)
experiment_totals = Table(  # of each visitor's lists that have expired
    "experiment_totals",
    metadata,
    Column("experiment", Integer, primary_key=True),
    Column("user", Text, primary_key=True, index=True),
    *(Column(name, Integer, nullable=False) for name in ("arm", "lists", "measured", "choices")),
    *(Column(name, Double, nullable=False) for name in ("km", "clicks", "stars", "reciprocal_ranks")),
)
decisions = Table(  # the operator's
    "decisions",
    metadata,
    Column("id", _ID, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("value", JSON, nullable=False),
    Column("user", Text),  # the author of a text
    Index("ix_decisions_subject", "kind", "subject"),
)
unmet_wishes = Table(  # names no visitor; see unmet_wishes.py
    "unmet_wishes",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("askers", Integer, nullable=False),
    Column("times", Integer, nullable=False),
    Column("last_day", Integer, nullable=False),  # since 1970
    Column("words", Text),
)
leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("expires", Double, nullable=False),
)

# Each names a visitor in its column `user`.
PERSONAL = (events, dismissals, lists, plans, handovers, experiment_totals, decisions)

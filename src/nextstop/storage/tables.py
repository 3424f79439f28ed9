"""The guide's tables, which hold everything that was imported, and the arrays that requests read instead."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from nextstop.core.arrays import Floats, nested
from nextstop.core.ids import Ids
from nextstop.core.moments import CLOCK, DATE
from nextstop.core.places import NO_CATEGORY, Places
from nextstop.core.visits import RECORD, Visits
from nextstop.core.voices import ANONYMOUS, SESSION, SESSIONS_OF_A_VOICE
from nextstop.storage.bundles import save_bundle
from nextstop.storage.visit_details import detail_arrays

PLACES = pl.Schema(
    {
        "place_id": pl.String(),
        "name": pl.String(),
        "category": pl.String(),
        "description": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "opening_hours": pl.String(),
        "dwell_minutes": pl.Float64(),
        "listed": pl.Boolean(),  # null: not stated, so the category decides
        "closed": pl.Boolean(),
        "extra": pl.String(),  # a JSON object
        # Like those above, these hold only what a source states. `places.arrays` works out the rest.
        "kind": pl.String(),
        "names": pl.String(),  # a JSON object, by language
        "wheelchair": pl.Boolean(),
        "diet": pl.String(),  # joined with ", ", like the next
        "cuisine": pl.String(),
        "price": pl.Int8(),
        "free": pl.Boolean(),
        "indoor": pl.Boolean(),
        "kids": pl.Boolean(),
        "outdoor_seating": pl.Boolean(),
        "image": pl.String(),
        "image_credit": pl.String(),
        "website": pl.String(),
        "phone": pl.String(),
        "address": pl.String(),
        "wikidata": pl.String(),
        "chain": pl.Boolean(),
        "importance": pl.Float64(),  # from 0 to 1
        "fame": pl.Float64(),  # a count on any scale, such as page views
        "featured": pl.Boolean(),  # in an editors' list
        "outside_only": pl.Boolean(),
        "hiking": pl.Boolean(),
        "part_of": pl.String(),  # a place's id
        "temporarily_closed": pl.Boolean(),
        "opening_date": pl.String(),  # ISO 8601, like the next
        "end_date": pl.String(),
    }
)
# What each source says of each place, under the source's own id. `places` is merged from these and the edits.
SOURCES = pl.Schema(
    PLACES
    | {
        "place": pl.Int32(),  # a row of the places table
        "source": pl.String(),
        "form": pl.String(),  # map, table, list (a table without ids) or visits
        "state": pl.String(),  # null, or "gone" from a newer map, or "replaced" by a row with a new id
        "doubt": pl.Int32(),  # another place that this may be
    }
)
EDITS = pl.Schema({"place": pl.Int32(), "fields": pl.String()})  # oldest first; see `places.edits`
ALIASES = pl.Schema({"alias": pl.String(), "place": pl.Int32()})  # other sources' ids, and those of merged places
CHANGES = pl.Schema(  # by the last import of each source
    {
        "source": pl.String(),
        "time": pl.Float64(),
        "place": pl.Int32(),
        "change": pl.String(),
        "fields": pl.List(pl.String()),
    }
)
USERS = pl.Schema({"user_id": pl.String()})
VISITS = pl.Schema(
    {
        "key": pl.Int64(),  # stable, and rising in order of arrival, so it also breaks ties in time
        "user": pl.Int32(),  # a row of the users table
        "place": pl.Int32(),  # a row of the places table
        "instant": pl.Datetime("us", "UTC"),  # a date stands at its local midnight
        "offset": pl.Int32(),  # seconds that local time is ahead of UTC; null while neither row nor guide tells it
        "has_clock": pl.Boolean(),
        "left": pl.Datetime("us", "UTC"),
        "rating": pl.Float64(),
        "text": pl.String(),
        "visit_id": pl.String(),
        "trip_id": pl.String(),
        "split": pl.String(),
        "received": pl.Datetime("us", "UTC"),  # by the event log; null for an imported visit
        "merged_from": pl.Int32(),  # the place that was visited, while that is merged into `place`
        "amended": pl.Boolean(),  # true once a logged opinion has changed the rating or the text
        "approved": pl.Boolean(),  # true where the operator has approved an anonymous visitor's text
        "discarded": pl.Boolean(),  # true where the operator has discarded the feedback
    }
)
ERASED = "\0erased "  # with a row or a hash, this replaces the id of an erased visitor or home
# Anyone can send events, so what one visitor's may teach the crowd and the models is bounded.
FLOOD = 100  # logged visits that arrive in one day; with more, none of that day's count
_PEERS = 10  # unless the day's tenth busiest visitor sent a tenth as many, as when a past is replayed
MOST_AT_A_PLACE, MOST_COUNTED = 5, 200  # of a visitor's other logged visits, the latest count
_NAMES, _LAYERS = ("places", "users", "visits"), ("sources", "edits", "aliases", "changes")
_GROUP_ROWS = 20_000  # the writer holds copies of a few groups, with their reviews
_PLAUSIBLE_STAY_MINUTES = 5, 480
_FEWEST_STAYERS = 5
_PRIVATE_HOME = (
    r"(?i)\(private\)|private[ _](home|residence|house)|residential[ _]building|apartment or condo"
    r"|housing[ _]development|residence[ _]hall|dormitory"
    r"|^(my |our |\w+['’]s )?(home|house|residence|apartment|apt\.?|flat|condo)$"
    r"|^(homes|residential|(my|our) (place|crib))$|^home sweet home\W*$"
)
IS_HOME = pl.coalesce("category", "name", pl.lit("")).str.contains(_PRIVATE_HOME)  # Gowalla's has only its name


@dataclass(frozen=True, eq=False)
class Tables:
    """Rows of `places` and `users` are only ever appended; `visits` is sorted by instant, then key."""

    places: pl.DataFrame
    users: pl.DataFrame
    visits: pl.DataFrame
    timezone: str | None  # None while nothing tells it; local time is then taken as UTC
    sources: pl.DataFrame = field(default_factory=SOURCES.to_frame)
    edits: pl.DataFrame = field(default_factory=EDITS.to_frame)
    aliases: pl.DataFrame = field(default_factory=ALIASES.to_frame)
    changes: pl.DataFrame = field(default_factory=CHANGES.to_frame)

    @classmethod
    def empty(cls) -> Self:
        return cls(PLACES.to_frame(), USERS.to_frame(), VISITS.to_frame(), None)

    @classmethod
    def read(cls, folder: Path, timezone: str | None) -> Self:
        places, users, visits = (pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in _NAMES)
        places = pl.concat([PLACES.to_frame(), places], how="diagonal")
        files = {name: folder / f"{name}.parquet" for name in _LAYERS}  # format 1 has none
        layers = {name: pl.read_parquet(file, glob=False) for name, file in files.items() if file.exists()}
        if "sources" in layers:
            layers["sources"] = pl.concat([SOURCES.to_frame(), layers["sources"]], how="diagonal")
        return cls(places, users, pl.concat([VISITS.to_frame(), visits], how="diagonal"), timezone, **layers)

    def with_aliases(self, ids: Ids) -> Ids:
        """`ids` are the places'."""
        return ids.with_aliases(self.aliases["alias"], self.aliases["place"].to_numpy()) if len(self.aliases) else ids

    def next_key(self) -> int:
        return self.visits.select(pl.col("key").max().fill_null(-1)).item() + 1

    @cached_property
    def counted(self) -> pl.Series:
        """For each visit, whether it counts for other visitors."""
        newer = pl.int_range(pl.len()).reverse()
        logged = self.visits.select("user", "place", "received").with_row_index("row").drop_nulls("received")
        day = pl.col("received").dt.date()
        peer = pl.col("sent").filter(pl.col("user").is_first_distinct()).sort(descending=True).slice(_PEERS - 1, 1)
        rows = (
            logged.with_columns(sent=pl.len().over("user", day))
            .filter(pl.col("sent") <= pl.max_horizontal(FLOOD, _PEERS * peer.sum().over(day)))
            .filter(newer.over("user", "place") < MOST_AT_A_PLACE)
            .filter(newer.over("user") < MOST_COUNTED)
        )
        is_bounded = self.visits["received"].is_null().scatter(rows["row"], True)
        return (is_bounded & self.visits["discarded"].is_null()).scatter(self._of_surplus_sessions(), False)

    @cached_property
    def anonymous(self) -> pl.Series:
        """For each visit, whether a session of the service made it. That holds after an export and an import too."""
        ids, user = self.users["user_id"], self.visits["user"]
        is_logged = self.visits["received"].is_not_null()
        return (ids.str.starts_with(ANONYMOUS).gather(user) & is_logged) | ids.str.contains(SESSION).gather(user)

    def _of_surplus_sessions(self) -> pl.Series:
        """The rows of all but the latest few sessions from each address."""
        rows = self.visits.select("user", "key").with_row_index("row")
        rows = rows.filter(self.anonymous & self.visits["discarded"].is_null())
        rows = rows.with_columns(
            voice=self.users["user_id"].gather(rows["user"]).str.extract(SESSION), last=pl.max("key").over("user")
        )
        is_surplus = pl.col("last").rank("dense", descending=True).over("voice") > SESSIONS_OF_A_VOICE
        return rows.drop_nulls("voice").filter(is_surplus)["row"]

    def reviews(self) -> pl.DataFrame:
        """Of the visits that count. An anonymous visitor's text needs the operator's approval too."""
        is_public = self.counted & (~self.anonymous | self.visits["approved"].is_not_null())
        return self.visits.select("key", "user", "place", "text").filter(is_public & pl.col("text").is_not_null())

    def write(self, folder: Path, places: Places) -> None:
        """Store the tables beside their arrays."""
        with ThreadPoolExecutor(1) as pool:
            frames = pool.submit(self._write_frames, folder)
            self._write_arrays(folder, places)
            frames.result()

    def _write_frames(self, folder: Path) -> None:
        for name in (*_NAMES, *_LAYERS):
            getattr(self, name).write_parquet(
                folder / f"{name}.parquet", compression="lz4", statistics=False, row_group_size=_GROUP_ROWS
            )

    def _write_arrays(self, folder: Path, places: Places) -> None:
        visits = self.visit_arrays()
        save_bundle(folder / "places", places.to_bundle())
        save_bundle(folder / "users", Ids.of(self.users["user_id"]).bundle)
        arrays, rows = {"records": visits.records, "starts": visits.starts}, {"keys": self.visits["key"].to_numpy()}
        if self.visits["received"].count():
            instants = self.visits["instant"].filter(self.visits["received"].is_null()).dt.epoch("us") / 1e6
            arrays["imported"] = np.array([instants.min() or 0.0, instants.max() or 0.0])
        if not self.counted.all():
            rows["counted"] = self.counted.to_numpy()
        if self.visits["visit_id"].count():
            named = self.visits.select(pl.concat_str("user", "visit_id", separator=" ").drop_nulls()).to_series()
            rows |= nested("ids", Ids.of(named).bundle)
        save_bundle(folder / "visits", arrays)
        save_bundle(folder / "stays", {"minutes": self.stayed_minutes(places)})
        save_bundle(folder / "rows", rows | detail_arrays(self.visits))

    def stayed_minutes(self, places: Places) -> Floats:
        """The median stay in each category; NaN where too few visitors tell it."""
        stays = (
            self.visits.select("user", "place", minutes=(pl.col("left") - pl.col("instant")).dt.total_seconds() / 60)
            .filter(pl.col("minutes").is_between(*_PLAUSIBLE_STAY_MINUTES))
            .group_by(category=pl.lit(pl.Series(places.category)).gather(pl.col("place")))
            .agg(pl.median("minutes"), pl.n_unique("user"))
            .filter(pl.col("user") >= _FEWEST_STAYERS, pl.col("category") != NO_CATEGORY)
        )
        minutes = np.full(len(places.categories), np.nan)
        minutes[stays["category"].to_numpy()] = stays["minutes"].to_numpy()
        return minutes

    def visit_arrays(self) -> Visits:
        columns = self.visits.with_row_index("row").select(
            "user",
            "place",
            pl.col("offset").fill_null(0),
            "rating",
            "row",
            instant=pl.col("instant").dt.epoch("us") / 1e6,
            precision=pl.when("has_clock").then(CLOCK).otherwise(DATE),
            trip=pl.when(pl.col("trip_id").is_null()).then(-1).otherwise(pl.min("row").over("user", "trip_id")),
        )
        records = np.zeros(len(columns), RECORD)
        for column in columns:
            records[column.name] = column.to_numpy()
        return Visits.of(records, len(self.users))

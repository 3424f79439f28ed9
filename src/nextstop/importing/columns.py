"""Which header means which field."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from nextstop.core.arguments import several
from nextstop.core.errors import InputError
from nextstop.core.wording import some
from nextstop.importing.account import Table
from nextstop.importing.calendar_names import unaccented
from nextstop.importing.options import ImportOptions
from nextstop.importing.translated_headers import TRANSLATED

_SITES = ("place", "venue", "business", "poi", "location", "attraction", "spot", "item")
_PLACE_ID = " ".join(f"{site}_id" for site in _SITES) + " fsq_place_id fsq_id gmap_id"
_DETAILS = {
    "name": " ".join(f"{site}_name" for site in _SITES) + " name",
    "category": "category place_category venue_category category_name categories poi_theme theme place_type",
    "lat": "lat latitude",
    "lon": "lon longitude lng long",
    "opening_hours": "opening_hours opening_times open_hours business_hours",
    "city": "city town locality",
}
ATTRIBUTE_HEADERS = {
    "kind": "kind",
    "names": "names",
    "wheelchair": "wheelchair wheelchair_accessible wheelchair_access step_free",
    "diet": "diet diets",
    "cuisine": "cuisine cuisines",
    "price": "price price_level price_range",
    "free": "free free_entry free_admission",
    "indoor": "indoor indoors",
    "kids": "kids good_for_kids child_friendly family_friendly",
    "outdoor_seating": "outdoor_seating terrace",
    "image": "image image_url photo photo_url picture",
    "image_credit": "image_credit photo_credit",
    "website": "website web homepage url",
    "phone": "phone telephone tel phone_number",
    "address": "address full_address street_address",
    "wikidata": "wikidata wikidata_id qid",
} | {
    name: name
    for name in (
        "chain", "importance", "fame", "featured", "outside_only", "hiking", "part_of", "temporarily_closed",
        "opening_date", "end_date",
    )
}  # fmt: skip
# The earlier a synonym stands, the more it counts. A bare `id` is no visit_id: two exports would both start at 1.
_ENGLISH: dict[Table, dict[str, str]] = {
    "places": {
        "place_id": f"{_PLACE_ID} id",
        **_DETAILS,
        "name": f"name {_DETAILS['name']} title place venue business poi attraction",
        "category": f"{_DETAILS['category']} type kind section",
        "opening_hours": f"{_DETAILS['opening_hours']} hours",
        "description": "description about summary",
        "dwell_minutes": "dwell_minutes dwell dwell_time visit_minutes duration_minutes",
        "listed": "listed is_listed",
        "closed": "closed is_closed permanently_closed",
        "extra": "extra",
        **ATTRIBUTE_HEADERS,
    },
    "visits": {
        "user_id": "user_id visitor_id customer_id reviewer_id author_id member_id uid user visitor username",
        "place_id": f"{_PLACE_ID} {' '.join(_SITES)}",
        "time": "time timestamp datetime visit_time visited_at checkin_time utc_timestamp utc_time local_time "
        "timestamp_utc datetime_utc time_utc date_utc "
        "date_taken arrival arrived arrival_time start_time visit_date date review_date created_at",
        "date": "date visit_date",
        "year": "year visit_year",
        "month": "month visit_month",
        "day": "day visit_day",
        "left": "left left_at departure departed departure_time end_time checkout_time",
        "rating": "rating stars review_rating star_rating score",
        "text": "text review review_text comment comments tip",
        "visit_id": "visit_id event_id review_id checkin_id",
        "trip_id": "trip_id trajectory_id traj_id seq_id session_id trip",
        "split": "split",
        "event_kind": "event_kind event_type interaction_type feedback_type action_type kind interaction action event",
        **_DETAILS,
        "description": "place_description venue_description description",
        "dwell_minutes": "dwell_minutes",
        "listed": "listed",
        "closed": "closed",
    },
}
_SYNONYMS = {
    table: {name: f"{headers} {TRANSLATED[table].get(name, '')}" for name, headers in fields.items()}
    for table, fields in _ENGLISH.items()
}
# Only remarks that agree with how a cell is read anyway: `Dwell (hours)` is not `dwell`.
_REMARK = (
    r"(?<=.)[(\[](?:required|optional|°|deg(?:rees)?|decimal(?: degrees)?|wgs ?84|min(?:ute)?s?|1 ?[-–] ?5|local"
    r"|yyyy-mm-dd(?: hh:mm(?::ss)?)?)[)\]]"
)
REQUIRED: dict[Table, tuple[str, ...]] = {"places": ("place_id",), "visits": ("user_id", "place_id", "time")}


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    """`User ID`, `userId` and `User ID (required)` are one header."""
    return re.sub(rf"{_REMARK}|[\W_]", "", unicodedata.normalize("NFC", unaccented(header[:200])))


def asked(options: ImportOptions, table: Table, name: str) -> list[str]:
    """The headers that the options name for a field."""
    return [header for key in (f"{table}.{name}", name) for header in several(options.columns.get(key, ()))]


def match(headers: Iterable[str], table: Table, options: ImportOptions) -> dict[str, str]:
    """Each field's header. What the options name goes first, and an empty name there turns a field off."""
    headers = list(headers)
    unclaimed = {plain(header): header for header in reversed(headers) if plain(header)}
    found: dict[str, str] = {}
    for name in _SYNONYMS[table]:
        for wanted in asked(options, table, name):
            if header := wanted if wanted in headers else unclaimed.get(plain(wanted)):
                found.setdefault(name, header)
    unclaimed = {key: header for key, header in unclaimed.items() if header not in found.values()}
    for name, synonyms in _SYNONYMS[table].items():
        if name == "name" and table == "places" and "place_id" in found:  # names can serve as ids
            unclaimed |= {plain(found["place_id"]): found["place_id"]}
        if name not in found and "" not in asked(options, table, name):
            for synonym in map(plain, synonyms.split()):
                if synonym in unclaimed:
                    found[name] = unclaimed.pop(synonym)
                    break
    return {name: found[name] for name in _SYNONYMS[table] if name in found}


def is_complete(columns: dict[str, str], table: Table) -> bool:
    """Places without ids are known by their names."""
    return all(name in columns for name in REQUIRED[table]) or (table == "places" and "name" in columns)


def require(columns: dict[str, str], table: Table, file: str, headers: list[str]) -> None:
    if not is_complete(columns, table):
        lacking = [name for name in REQUIRED[table] if name not in columns] + ["name"] * (table == "places")
        raise InputError(
            f"{file} has no column for {' or '.join(lacking)}, which {table} need. Its headers are "
            f"{some(headers, 20) or 'missing'}. Name the column with --column {lacking[0]}=HEADER, or add a header row."
        )
    for header in columns.values():
        if renamed_twin(header, 2) in headers:
            raise InputError(f"{file} has two columns called {header!r}. Remove or rename one of them.")


def renamed_twin(header: str, number: int) -> str:
    return f"{header} ({number})"


def tidy_headers(headers: Iterable[object]) -> list[str]:
    """Headers that are neither empty nor repeated."""
    tidy: dict[str, None] = {}
    for position, header in enumerate(headers, 1):
        name = stem = " ".join(re.sub(r"[\0-\x1f\ufeff]", " ", str(header)).split()) or f"column {position}"
        number = 1
        while name in tidy:
            number += 1
            name = renamed_twin(stem, number)
        tidy[name] = None
    return list(tidy)


def likeness_to_header(cells: Sequence[str], table: Table, options: ImportOptions) -> tuple[int, int]:
    """Titles and notes above a table name fewer fields than its header does, or fill fewer cells."""
    filled = [cell for cell in cells if cell.strip()]
    return len(match(filled, table, options)), len(filled)


def check_fields(options: ImportOptions) -> None:
    known = {key for table, names in _SYNONYMS.items() for name in names for key in (name, f"{table}.{name}")}
    for key in options.columns:
        if key not in known:
            fields = "; ".join(f"{table} have {', '.join(names)}" for table, names in _SYNONYMS.items())
            raise InputError(f"--column {key}=...: there is no field {key!r}. Write FIELD=HEADER; {fields}.")


def check_headers_exist(options: ImportOptions, headers: list[str]) -> None:
    present = set(map(plain, headers))
    for key, wanted in options.columns.items():
        for header in several(wanted):
            if header and plain(header) not in present:
                raise InputError(
                    f"--column {key}={header}: no file has a column {header!r}. "
                    f"The headers are {some(list(dict.fromkeys(headers)), 30)}."
                )

"""Dates and times as people and programs write them."""

from datetime import date
from functools import cache

import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing.calendar_names import LANGUAGES, day_names, month_names
from nextstop.importing.cells import as_written

WRITTEN = pl.Schema(
    {
        "wall": pl.Datetime("us"),  # what the clock showed; null where the cell cannot be read
        "offset": pl.Int32(),  # seconds that this clock was ahead of UTC, if the cell says
        "has_clock": pl.Boolean(),
    }
)
_DAY = 86_400
_EARLIEST, _LATEST = date(1700, 1, 1), date(2200, 1, 1)
_SPREADSHEET_EPOCH = 25_569  # 1970-01-01 as a spreadsheet's day number
_ISO_DAY, _ISO_CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d:[0-5]\d"
_COMMON = [  # a shape, its format, its offset; parsed in one step when a whole column has it
    (_ISO_DAY, "%Y-%m-%d", None),
    (f"{_ISO_DAY} {_ISO_CLOCK}", "%Y-%m-%d %H:%M:%S", None),
    (f"{_ISO_DAY}T{_ISO_CLOCK}", "%Y-%m-%dT%H:%M:%S", None),
    (rf"{_ISO_DAY}T{_ISO_CLOCK}\.\d{{6}}", "%Y-%m-%dT%H:%M:%S%.6f", None),
    (f"{_ISO_DAY}T{_ISO_CLOCK}Z", "%Y-%m-%dT%H:%M:%SZ", 0),
    (rf"\w{{3}} \w{{3}} \d\d {_ISO_CLOCK} \+0000 \d{{4}}", "%a %b %d %H:%M:%S +0000 %Y", 0),
]
_CLOCK = (
    r"(?:^|[ t,])(?<hour>\d\d?)(?:(?:[:h](?<minute>\d\d)(?::(?<second>\d\d)(?<fraction>[.,]\d+)?)?)"
    r" ?(?<half>[ap]\.?m\b\.?)?| ?(?<bare_half>[ap]\.?m\b\.?))"
    r" ?(?<utc>z|utc|gmt)? ?(?:(?<sign>[+-])(?<zone_hour>\d\d?)(?::?(?<zone_minute>\d\d))?(?::(?<zone_second>\d\d))?)?"
)
_FILLER = "at|of|the|de|del|el|a|las?|le|am|den|um|uhr|il|alle|ore|as|em|feira|h"
CLOCK_ALONE = (
    r"(?i)^(?:1899-12-3[01] )?(\d\d?(?::\d\d){1,2}(?:\.\d+)? ?(?:[ap]\.?m\.?)?|\d\d? ?[ap]\.?m\.?|\d\d?h\d\d"
    r"|(?:[1-9]|\d\d)\.\d\d(?:\.\d\d)?)$"  # 9.30, but not 0.25, which may be a spreadsheet's 06:00
)


class UnsettledDatesError(InputError):
    """The column does not tell whether its days or its months come first."""

    def __init__(self, value: str) -> None:
        self.value = value


def parse_times(cells: pl.Series, day_first: bool | None) -> pl.DataFrame:
    """Each cell in the form WRITTEN."""
    if cells.dtype == pl.Date:
        written = pl.select(wall=cells, offset=None, has_clock=False)
    elif isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
        wall, utc = cells.dt.replace_time_zone(None), cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        written = pl.select(wall=wall, offset=(wall - utc).dt.total_seconds(), has_clock=True)
    elif cells.dtype == pl.Datetime:
        written = pl.select(wall=cells, offset=None, has_clock=True)
    else:
        written = _from_text(as_written(cells), day_first)
    written = written.cast(WRITTEN)
    wall_time, offset = pl.col("wall"), pl.col("offset")
    # Spreadsheets and pandas have no type for a date alone, and write it as midnight.
    only_dates = (wall_time.dt.epoch("us") % (_DAY * 10**6) == 0).all() & offset.is_null().all()
    only_dates &= (pl.col("has_clock") | wall_time.is_null()).all()
    return written.with_columns(
        pl.when(wall_time.is_between(_EARLIEST, _LATEST)).then(wall_time), pl.col("has_clock") & ~only_dates
    )


def _from_text(cells: pl.Series, day_first: bool | None) -> pl.DataFrame:
    for shape, form, offset in _COMMON:
        if cells.head(20).str.contains(f"^{shape}$").all() and cells.str.contains(f"^{shape}$").all():
            wall = cells.str.to_datetime(form, time_unit="us", strict=False, cache="%H" not in form)
            return pl.select(wall=wall, offset=offset, has_clock="%H" in form)
    distinct = cells.drop_nulls().unique(maintain_order=True).alias("cell")
    is_number = distinct.str.contains(r"^-?[0-9]+(?:[.,][0-9]+)?(?:[eE]\+?[0-9]+)?$")
    parsed = [_from_numbers(distinct.filter(is_number)), _from_words(distinct.filter(~is_number), day_first)]
    table = pl.concat(part.cast(WRITTEN) for part in parsed)
    return cells.to_frame("cell").join(table, "cell", "left", maintain_order="left").drop("cell")


def _from_numbers(cells: pl.Series) -> pl.DataFrame:
    """20240314, a spreadsheet's day numbers, and seconds, milli-, micro- or nanoseconds since 1970, by their size."""
    cell, value = pl.col("cell"), pl.col("value")
    size = value.abs()
    is_compact = cell.str.contains(r"^(?:18|19|20)\d\d[01]\d[0-3]\d(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?$")
    are_epochs = size.median() >= 1e8
    compact = cell.str.pad_end(14, "0").str.to_datetime("%Y%m%d%H%M%S", time_unit="us", strict=False)
    whole = cell.cast(pl.Int64, strict=False)
    micros = (
        pl.when(~are_epochs)
        .then(pl.when(value.is_between(10_000, 100_000)).then(((value - _SPREADSHEET_EPOCH) * _DAY).round() * 1e6))
        .when(size < 1e11)
        .then(value * 1e6)
        .when(size < 1e14)
        .then(value * 1e3)
        .when(size < 1e17)
        .then(value)
        .otherwise(pl.coalesce(whole // 1000, value / 1e3))
        .round()
        .cast(pl.Int64, strict=False)
    )
    are_compact = is_compact.mean() > 0.5
    is_epoch = are_epochs & ~are_compact & ~(micros % (_DAY * 10**6) == 0).all()  # all at midnight: dates
    return (
        cells.to_frame()
        .with_columns(value=cell.str.replace(",", ".").cast(pl.Float64, strict=False))
        .select(
            cell,
            wall=pl.when(are_compact).then(pl.when(is_compact).then(compact)).otherwise(micros.cast(pl.Datetime("us"))),
            offset=pl.when(is_epoch).then(0),
            has_clock=True,
        )
    )


def _from_words(cells: pl.Series, day_first: bool | None) -> pl.DataFrame:
    text = (
        cells.str.head(100)
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_many(list("áàâãäçéèêíìóôúûü"), list("aaaaaceeeiioouuu"))
        .str.replace_all(r"\s+", " ")
        .str.replace(r"\b([ap])\. m\.", "${1}m")
        .str.replace(r"^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)", "$1-$2-$3 $4:$5:$6")
        .str.replace(r"^(\d+[-./]\d+[-./]\d+,? \d\d?)\.(\d\d)(?:\.(\d\d))?$", "$1:$2:$3")  # 14.3.2024 15.30
        .str.strip_suffix(":")
        .str.replace(r" ?(?:\([\w ]+\)|\[[\w/]+\])$", "")  # a zone's name, after its offset
    )
    named_zone_alone = cells.str.contains(r"[)\]]$") & ~text.str.contains(r"[+-]\d\d:?\d\d$")
    parts = text.str.extract_groups(_CLOCK).struct.unnest().with_columns(cell=cells, day=text.str.replace(_CLOCK, " "))
    parts = parts.filter(~named_zone_alone)
    days = parts.unique("day", maintain_order=True).select("day", "cell")
    parts = parts.join(days.select("day", date=_dates(days, day_first)), "day", "left", maintain_order="left")

    def part(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)

    half = pl.coalesce("half", "bare_half").str.head(1)
    hour = pl.when(half.is_null()).then(part("hour")).otherwise(part("hour") % 12 + 12 * (half == "p").cast(pl.Int64))
    seconds = hour * 3600 + part("minute") * 60 + part("second")
    micros = pl.col("fraction").str.slice(1, 6).str.pad_end(6, "0").cast(pl.Int64, strict=False).fill_null(0)
    ahead = part("zone_hour") * 3600 + part("zone_minute") * 60 + part("zone_second")
    is_valid = (seconds <= _DAY) & (part("minute") < 60) & (part("second") <= 60) & (ahead <= 16 * 3600)
    is_valid &= half.is_null() | (part("hour") <= 12)
    return parts.select(
        "cell",
        wall=pl.when(is_valid).then(
            pl.col("date").cast(pl.Datetime("us")) + pl.duration(seconds=seconds, microseconds=micros)
        ),
        offset=pl.when(pl.col("sign") == "-").then(-ahead).when(pl.coalesce("sign", "utc").is_not_null()).then(ahead),
        has_clock=pl.col("hour").is_not_null(),
    )


def _dates(days: pl.DataFrame, day_first: bool | None) -> pl.Series:
    """Each `day` is three parts: numbers, or two numbers and a month's name. A month alone stands at its first day."""
    months, weekdays = _names()
    tokens = (
        pl.col("day")
        .str.replace_all(rf"\b(?:{_FILLER}|{weekdays})\b", " ")
        .str.replace_all(r"(\d)(?:st|nd|rd|th|er|o|°)", "$1")
        .str.replace_all("[年月日년월일]", " ")
        .str.replace(r"^\W*(\d{4})\W+(\d\d?|[a-z]+)\W*$", "$1-$2-1")
        .str.replace(r"^\W*(\d\d?|[a-z]+)\W+(\d{4})\W*$", "$2-$1-1")
        # `mar` before a whole date is a Tuesday.
        .str.extract_groups(r"^\W*(?:mar\W+)?(?<a>\d+|[a-z]+)\W+(?<b>\d+|[a-z]+)\W+(?<c>\d{4}|\d\d?)\W*$")
    )
    parts = days.select("cell", tokens.struct.unnest())
    a, b, c = (pl.col(name).cast(pl.Int64, strict=False) for name in "abc")
    named_a, named_b = (pl.col(name).replace_strict(months, default=None, return_dtype=pl.Int64) for name in "ab")
    year_leads = pl.col("a").str.contains(r"^\d{4}$")
    if day_first is None:
        numeric = parts.filter(~year_leads & a.is_between(1, 31) & b.is_between(1, 31))
        day_first = _days_come_first(numeric.select("cell", a, b, c))
    this_year = date.today().year
    last = pl.when(pl.col("c").str.len_bytes() == 2).then(this_year + 5 - (this_year + 5 - c) % 100).otherwise(c)
    month_leads = named_a.is_not_null() | (named_b.is_null() & (not day_first))
    year = pl.when(year_leads).then(a).otherwise(last)
    month = pl.when(~year_leads & month_leads).then(pl.coalesce(named_a, a)).otherwise(pl.coalesce(named_b, b))
    day = pl.when(year_leads).then(c).when(month_leads).then(b).otherwise(a)
    iso = pl.concat_str(year, month, day, separator="-")
    return parts.select(iso.str.to_date("%Y-%m-%d", strict=False)).to_series()


@cache
def _names() -> tuple[dict[str, int], str]:
    """The months in every language, and a pattern of the weekdays that are not also a month."""
    months = {name: month for language in LANGUAGES for name, month in month_names(language).items()}
    return months, "|".join({name for language in LANGUAGES for name in day_names(language)} - months.keys())


def _days_come_first(dates: pl.DataFrame) -> bool:
    """Settle a/b/c from the whole column."""
    a, b, c = pl.col("a"), pl.col("b"), pl.col("c")
    days_lead, months_lead = dates.filter(a > 12, b <= 12), dates.filter(a <= 12, b > 12)
    years_may_lead = dates.select(((a <= date.today().year % 100) & (b <= 12) & (c <= 31)).all()).item()
    if len(days_lead) and (len(months_lead) or years_may_lead):
        raise UnsettledDatesError(min(days_lead, months_lead if len(months_lead) else days_lead, key=len)["cell"][0])
    if not len(days_lead) and not len(months_lead) and len(open_to_doubt := dates.filter(a != b, a <= 12)):
        raise UnsettledDatesError(open_to_doubt["cell"][0])
    return not len(months_lead)

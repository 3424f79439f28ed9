"""A place's attributes from cells as people and publishers write them. What cannot be read is not known."""

import calendar
import json
import re
from collections.abc import Callable
from datetime import date

import polars as pl

from nextstop.core.attributes import DIETS
from nextstop.core.kinds import NAMED
from nextstop.importing import cells
from nextstop.importing.columns import ATTRIBUTE_HEADERS, plain
from nextstop.places.lookup import folded
from nextstop.storage.tables import PLACES

_KINDS = {folded(name): name for name in NAMED}
_YES = dict.fromkeys(["ja", "oui", "si", "sí", "sì", "sim", "designated", "only"], "true")
_NO = dict.fromkeys(["nein", "non", "não", "nao", "limited", "partial"], "false")
_PRICES = {"cheap": 1, "budget": 1, "inexpensive": 1, "moderate": 2, "mid-range": 2, "expensive": 3, "splurge": 4}
_LANGUAGE = re.compile(r"[a-z]{2,3}([-_][A-Za-z]+)*")
_LONGEST = 2_000


def _truth(given: pl.Series) -> pl.Series:
    return cells.truth(given.str.to_lowercase().replace(_YES | _NO) if given.dtype == pl.String else given)


def _rewritten(rewrite: Callable[[str], str | None]) -> Callable[[pl.Series], pl.Series]:
    return lambda given: cells.mapped(cells.text(given), lambda cell: rewrite(cell[:_LONGEST]))


def _items(cell: str) -> list[str]:
    """Of a list with commas or semicolons, or a JSON array."""
    items = (" ".join(item.strip("[]\"' ").replace("_", " ").lower().split()) for item in re.split("[,;|]", cell))
    return list(dict.fromkeys(filter(None, items)))


def _diets(cell: str) -> str | None:
    named = {re.sub("[ -]", "_", item) for item in _items(cell)}
    named |= {"vegetarian"} if "vegan" in named else set()
    return ", ".join(diet for diet in DIETS if diet in named) or None


def _price(cell: str) -> str | None:
    """A level, and not an amount: a column of prices with numbers above 4 is left unread as a whole."""
    if re.fullmatch(r"([$€£¥₩₹])\1{0,3}", cell):
        return str(len(cell))
    return cell[0] if re.fullmatch(r"[1-4]([.,]0+)?", cell) else str(_PRICES.get(cell.lower(), "")) or None


def _prices(given: pl.Series) -> pl.Series:
    amounts = cells.number(given)
    if not amounts.drop_nulls().is_in([1.0, 2.0, 3.0, 4.0]).all():
        given = given.set(amounts.is_not_null(), None)
    return _rewritten(_price)(given).cast(PLACES["price"])


def _web_addresses(given: pl.Series) -> pl.Series:
    """Only http and https, since pages link to these."""
    first = cells.text(given).str.extract(r"^([^\s;]+)")
    whole = first.str.replace(r"(?i)^((?:[\w-]+\.)+[a-z]{2,}(?:/|$))", "https://$1")
    return whole.str.extract(r"(?i)^(https?://[^\s<>\x22]+)$")


def _images(given: pl.Series) -> pl.Series:
    """A bare file name is no address, although `photo.jpg` looks like a host's."""
    return _web_addresses(cells.text(given).str.extract(r"^(.*/.*)$"))


def _names(cell: str) -> str | None:
    try:
        pairs = json.loads(cell).items()
    except (ValueError, AttributeError, RecursionError):
        return None
    names = {code: name for code, name in sorted(pairs) if _LANGUAGE.fullmatch(code) and name and isinstance(name, str)}
    return json.dumps(names, ensure_ascii=False).encode(errors="replace").decode() if names else None


def iso_day(cell: str, last: bool = False) -> str | None:
    """The first or `last` day of a year, a month or a day in ISO 8601."""
    if not (found := re.match(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:$|[T ])", cell)):
        return None
    try:
        year, month = int(found[1]), int(found[2] or (12 if last else 1))
        return date(year, month, int(found[3] or (calendar.monthrange(year, month)[1] if last else 1))).isoformat()
    except ValueError:
        return None


def _within(low: float, high: float) -> Callable[[pl.Series], pl.Series]:
    def read(given: pl.Series) -> pl.Series:
        numbers = cells.number(given)
        return numbers.set(~numbers.is_between(low, high).fill_null(True), None)

    return read


_READERS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "kind": _rewritten(lambda cell: _KINDS.get(folded(cell.replace("_", " ")))),
    "names": lambda given: cells.mapped(given, _names),
    "diet": _rewritten(_diets),
    "cuisine": _rewritten(lambda cell: ", ".join(_items(cell)) or None),
    "price": _prices,
    "image": _images,
    "website": _web_addresses,
    "wikidata": lambda given: cells.text(given).str.to_uppercase().str.extract(r"(?:^|/)(Q[1-9]\d*)(?:$|;)"),
    "importance": _within(0, 1),
    "fame": _within(0, float("inf")),
    "opening_date": _rewritten(iso_day),
    "end_date": _rewritten(lambda cell: iso_day(cell, last=True)),
}


def accepted(name: str) -> str:
    """What to write in a cell."""
    return {
        "kind": f"one of {', '.join(NAMED)}",
        "names": 'a JSON object such as {"de": "Dom"}',
        "diet": f"any of {', '.join(DIETS)}",
        "price": "a level from 1 to 4, or $ to $$$$",
        "wikidata": "an id such as Q243",
        "importance": "a number from 0 to 1",
        "fame": "a count",
        **dict.fromkeys(("image", "website"), "an address that begins with https:// or http://"),
        **dict.fromkeys(("opening_date", "end_date"), "a date such as 2026-05-31"),
    }.get(name, "yes or no" if PLACES[name] == pl.Boolean else "text")


def read_attribute(name: str, given: pl.Series) -> pl.Series:
    """A column of the places table; null where a cell is empty or cannot be read."""
    if given.dtype == pl.Struct:
        given = given.struct.json_encode()
    elif given.dtype == pl.List(pl.String):
        given = given.list.join(", ")
    if given.dtype.is_nested() or given.dtype in (pl.Binary, pl.Object) or given.null_count() == len(given):
        return pl.repeat(None, len(given), dtype=PLACES[name], eager=True).alias(name)
    read = _READERS.get(name, _truth if PLACES[name] == pl.Boolean else cells.text)
    return read(cells.stated(given)).cast(PLACES[name]).alias(name)


def with_attributes_from_extra(places: pl.DataFrame) -> pl.DataFrame:
    """Guides and exports of format 1 keep in `extra` whatever they know of these."""
    extras = [{plain(key): value for key, value in json.loads(text or "{}").items()} for text in places["extra"]]
    keys = set().union(*extras)
    for name, headers in ATTRIBUTE_HEADERS.items():
        if key := next(filter(keys.__contains__, map(plain, headers.split())), None):
            values = (extra.get(key) for extra in extras)
            texts = [value if isinstance(value, str | None) else json.dumps(value) for value in values]
            read = read_attribute(name, pl.Series(texts, dtype=pl.String))
            places = places.with_columns(places[name].fill_null(read) if name in places.columns else read)
    return places

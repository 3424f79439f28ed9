"""What the service answers: JSON written quickly, and its shapes for the OpenAPI document."""

from dataclasses import dataclass
from typing import Any

import orjson
from fastapi.responses import JSONResponse

from nextstop.core.suggestion import Suggestion
from nextstop.serving.branding import Brand


class Json(JSONResponse):
    """A route that returns this is not validated a second time: its `response_model` only documents it."""

    def render(self, content: Any) -> bytes:
        return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


@dataclass
class Failure:
    error: str


@dataclass
class OfferAnswer:
    list_id: str
    suggestions: list[Suggestion]


@dataclass
class Recorded:
    recorded: bool | list[bool]


@dataclass
class History:
    visits: list[dict[str, Any]]
    events: list[dict[str, Any]]


@dataclass
class Session:
    user: str


@dataclass
class Token:
    token: str
    user: str
    expires: str


@dataclass
class Named:
    name: str


@dataclass
class Category:
    name: str
    count: int
    kind: str | None


@dataclass
class Tiles:
    url: str
    attribution: str


@dataclass
class Summary:
    name: str
    timezone: str
    notice: str | None
    brand: Brand
    places: int
    bounds: list[list[float]] | None
    centre: list[float] | None
    kinds: dict[str, int]  # how many places each has
    categories: list[Category]
    has_streets: bool
    has_transit: bool
    has_ratings: bool
    tiles: Tiles | None
    limits: dict[str, Any]

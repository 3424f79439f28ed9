"""What callers send. These fix types and sizes; the library judges the values, in the words that it always uses."""

from dataclasses import fields
from typing import Annotated, Any, TypeAlias

import orjson
from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, create_model, model_validator

from nextstop.core.feedback import LONGEST_TEXT, EventKind
from nextstop.core.visits import Visit
from nextstop.ranking.list_request import ListRequest, Names
from nextstop.service.http.limits import LONGEST_ID, MOST_K, MOST_KEYS, MOST_LISTED


def _several(given: object) -> object:
    return [given] if isinstance(given, str) else given


def few_keys(given: object) -> object:
    if isinstance(given, dict) and len(given) > MOST_KEYS:
        raise ValueError(f"it has {len(given):,} keys, and the limit is {MOST_KEYS}")
    return given


LISTED = Field(max_length=MOST_LISTED, fail_fast=True)
Id: TypeAlias = Annotated[str, Field(min_length=1, max_length=LONGEST_ID)]
Short: TypeAlias = Annotated[str, Field(max_length=100)]
Text: TypeAlias = Annotated[str, Field(max_length=LONGEST_TEXT)]
Ids: TypeAlias = Annotated[list[Id], LISTED, BeforeValidator(_several)]
Number: TypeAlias = Annotated[float, Field(strict=True)]  # or `true` would be 1
Whole: TypeAlias = Annotated[int, Field(strict=True)]
Rating: TypeAlias = Annotated[Number, Field(ge=1, le=5)]
Where: TypeAlias = tuple[float, float] | Id


class Body(BaseModel):
    """Unknown keys are refused, and a number will do for an id."""

    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    _bounded = model_validator(mode="before")(few_keys)


class OpenBody(Body):
    """One with parts that may hold anything, all of which must be fit to be answered with."""

    @model_validator(mode="before")
    @classmethod
    def _writable(cls, given: object) -> object:
        try:
            return orjson.loads(orjson.dumps([[[[given]]]]))[0][0][0][0]  # an answer nests it a little deeper
        except TypeError as error:
            raise ValueError(f"it cannot be kept as JSON ({error})") from None


def examples_of(*examples: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": list(examples)})


class VisitBody(Body):
    place_id: Id
    time: Short | None = None
    rating: Rating | None = None
    text: Text | None = None


class Personal(Body):
    user: Id | None = None
    """Any id with the operator's key. A token or a cookie acts as itself, and may leave it out."""
    visited: Annotated[list[Id | VisitBody], LISTED, BeforeValidator(_several)] | None = None
    """Ids or visits that follow the stored history, for this request only."""

    def visits(self) -> list[Visit | str] | None:
        if self.visited is None:
            return None
        return [each if isinstance(each, str) else Visit(**vars(each)) for each in self.visited]


def _list_fields() -> dict[str, Any]:
    """The fields of `ListRequest` that `Personal` lacks, each with the bounded type that stands for its own."""
    bounded: dict[Any, Any] = {
        str | None: Text | None,
        Names: Ids | None,
        float | None: Number | None,
        bool: bool,
        bool | None: bool | None,
        int: Whole,
    }
    special = {"near": Where | None, "at": Short | None, "k": Annotated[Whole, Field(ge=1, le=MOST_K)]}
    return {
        each.name: (
            special.get(each.name) or bounded[each.type],
            Field(each.default, description=each.metadata["http"]),
        )
        for each in fields(ListRequest)
        if each.name not in Personal.model_fields
    }


_ListFields: Any = create_model("_ListFields", __base__=Personal, **_list_fields())


class RecommendBody(_ListFields):  # type: ignore[misc]
    model_config = examples_of({"user": "u17", "near": [35.01, 135.77], "at": "2027-04-03T14:00", "k": 5})


class StarsBody(Personal):
    model_config = examples_of({"places": ["ginkakuji"], "visited": [{"place_id": "kinkakuji", "rating": 5}]})

    places: Ids
    at: Short | None = None


class RouteBody(Personal):
    model_config = examples_of({"start": "kyoto-station", "end": "gion", "stops": 5})

    start: Id
    end: Id
    stops: Whole = 5


class FeedbackBody(Body):
    model_config = examples_of({"event_id": "e1", "user": "u17", "place_id": "ginkakuji", "kind": "visit", "rating": 5})

    event_id: Id
    """Chosen by the caller. The same id again changes nothing, so a request can be repeated safely."""
    user: Id | None = None
    place_id: Id
    kind: EventKind
    rating: Rating | None = None
    text: Text | None = None
    """On a click, an empty one removes the text of the latest visit to the place."""
    time: Short | None = None
    list_id: Id | None = None
    """The list in which the place was offered."""
    waited: Annotated[Number, Field(ge=0)] | None = None
    """Seconds for which a device has held it back. If the visitor was erased meanwhile, it is not recorded."""


_MANY = Field(min_length=1, max_length=1000, fail_fast=True)
FeedbackBodies: TypeAlias = Annotated[
    Annotated[FeedbackBody, Tag("FeedbackBody")] | Annotated[list[FeedbackBody], _MANY, Tag("list[FeedbackBody]")],
    Discriminator(lambda given: "list[FeedbackBody]" if isinstance(given, list) else "FeedbackBody"),
]


class PlaceBody(OpenBody):
    """The columns to change; null empties one. Any other key is kept as `extra`."""

    model_config = examples_of({"opening_hours": "Mo-Su 08:30-17:00", "closed": False})
    model_config["extra"] = "allow"

    name: Text | None = None
    category: Text | None = None
    description: Text | None = None
    lat: Annotated[Number, Field(ge=-90, le=90)] | None = None
    lon: Annotated[Number, Field(ge=-180, le=180)] | None = None
    opening_hours: Text | None = None
    dwell_minutes: Number | None = None
    listed: bool | None = None
    closed: bool | None = None
    extra: dict[str, Any] = {}


class TokenBody(Body):
    model_config = examples_of({"seconds": 3600})

    seconds: Annotated[Whole, Field(ge=1, le=30 * 86_400)] = 86_400
    """How long the token lasts."""

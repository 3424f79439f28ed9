"""What callers send to make or change a plan, and the shapes of the answers."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from nextstop.geo.routing import TravelMode
from nextstop.messages import Why
from nextstop.planning.editing.saved import Operation
from nextstop.planning.itinerary import Day, Skipped
from nextstop.planning.trip import MOST_DAYS, MOST_SECONDS
from nextstop.service.http.bodies import (
    LISTED,
    Body,
    Id,
    Ids,
    Number,
    OpenBody,
    Personal,
    Short,
    Text,
    Where,
    Whole,
    examples_of,
    few_keys,
)


class BookingBody(Body):
    place: Id
    at: Short
    minutes: Number | None = None


class BookedJourneyBody(Body):
    start: Where
    end: Where
    depart: Short
    arrive: Short
    name: Short | None = None
    early_minutes: Whole = 20
    """How long before it leaves the traveller is to be at its start."""


class BookmarkBody(Body):
    name: Text | None = None
    lat: Number | None = None
    lon: Number | None = None


class DayBody(Body):
    model_config = ConfigDict(validate_by_name=True)

    from_: Short = Field("09:00", alias="from")
    until: Short = "18:00"
    start: Where | None = None
    end: Where | None = None


class TripBody(Body):
    """What is asked of a trip. In `replan`, what is left out stays as it was."""

    model_config = ConfigDict(validate_by_name=True)

    start: Where | None = None
    first_day: Short | None = None
    days: Annotated[Whole, Field(ge=1, le=MOST_DAYS)] = 1
    end: Where | None = None
    from_: Short = Field("09:00", alias="from")
    until: Short = "18:00"
    per_day: Annotated[dict[Short, DayBody], BeforeValidator(few_keys)] | None = None
    """A day's own hours and ends, by its number or date."""
    mode: TravelMode = "walk"
    pace: Literal["full", "relaxed"] = "full"
    lunch: Short | Literal[False] | None = "12:00-14:00"
    dinner: Short | Literal[False] | None = "18:30-20:30"
    revisits: bool = False
    like: Text | None = None
    needs: Ids | None = None
    categories: Ids | None = None
    must: Ids | None = None
    ordered: bool = False
    """Keep the must-sees, and then the bookmarks, in the order given."""
    avoid: Ids | None = None
    bookings: Annotated[list[BookingBody], LISTED] | None = None
    booked_journeys: Annotated[list[BookedJourneyBody], LISTED] | None = None
    # Never bare text, which the library takes for the path of a file.
    bookmarks: Annotated[list[Id | BookmarkBody | tuple[Id, float, float]], LISTED] | None = None
    only: bool = False
    time_limit: Annotated[Number, Field(gt=0, le=MOST_SECONDS)] | None = None
    """Seconds. Without it the search takes a fixed number of steps, and repeats exactly."""
    seed: Whole = 0


class PlanBody(TripBody, Personal, OpenBody):
    model_config = examples_of({"start": [35.0, 135.76], "first_day": "2027-04-03", "days": 2, "must": ["fushimi"]})

    start: Where
    first_day: Short
    previous: dict[str, Any] | None = None
    """A plan as it was returned. Its stops until `now` are kept, but for those `missed`."""
    missed: Ids | None = None
    now: Short | None = None
    here: Where | None = None
    keep: dict[str, Any] | None = None
    """A plan as it was returned, to change as little as `must` and `avoid` allow."""
    lang: Short | None = None
    """The language of names and reasons."""
    save: bool = False
    """Keep it as the visitor's plan."""

    def options(self) -> dict[str, Any]:
        """As `Guide.plan` takes them."""
        return self.model_dump(exclude_unset=True, by_alias=True) | {"visited": self.visits()}


class EditBody(OpenBody):
    model_config = examples_of({"operation": "swap", "stop": "ginkakuji", "revision": 3})
    model_config["validate_by_name"] = True

    operation: Operation
    revision: Whole | None = None
    """The revision that the change is meant for. Without it, the change is made to the latest."""
    now: Short = "now"
    """Stops begun before this are the past."""
    stop: Id | None = None
    place: Id | None = None
    day: Short | None = None
    """A day's number, from 1, or its date."""
    at: Short | None = None
    minutes: Whole | None = None
    order: Ids | None = None
    done: Ids | None = None
    here: Where | None = None
    from_: Short | None = Field(None, alias="from")
    until: Short | None = None
    options: TripBody | None = None
    lang: Short | None = None

    def arguments(self) -> dict[str, Any]:
        """As `SavedPlans.edit` takes them."""
        return self.model_dump(exclude_unset=True, by_alias=True)


class AdoptBody(Body):
    link: Short
    lang: Short | None = None


@dataclass
class Plan:
    days: list[Day]
    skipped: list[Skipped]
    notes: list[str]
    why: list[Why]
    timezone: str
    language: str | None


@dataclass
class SavedPlan:
    request: dict[str, Any] | None
    plan: Plan | None
    revision: int | None = None
    link: str | None = None
    applied: bool = True
    changes: list[Why] | None = None
    problems: list[Why] | None = None
    can_undo: bool = False
    can_redo: bool = False


@dataclass
class SharedBy:
    link: str

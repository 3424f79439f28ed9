"""The editor of places. Every route needs the key, but for the photos themselves."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Response
from pydantic import Base64Bytes, Field

from nextstop.core.attributes import DIETS
from nextstop.core.kinds import NAMED
from nextstop.service.http.access import Operating, PublicGuide
from nextstop.service.http.bodies import Body, Id, OpenBody, Short, Text
from nextstop.service.http.limits import LONGEST_ID, MOST_FOUND, MOST_KEYS
from nextstop.service.runtime.editor_jobs import edit, edit_fields
from nextstop.serving.directory import LONGEST_QUERY
from nextstop.storage.log.places import stored_photo

router = APIRouter(tags=["editing places"])
Details = dict[str, Any]
Named = Annotated[str, Query(max_length=LONGEST_ID, description="A place's id or name.")]
Fields = Annotated[dict[Short, Any], Field(max_length=MOST_KEYS, examples=[{"opening_hours": "Tue-Sun 10am-5pm"}])]


class PlaceNamed(Body):
    place: Id
    """Its id or name."""


class PlaceChange(PlaceNamed, OpenBody):
    fields: Fields
    """Null empties one."""


class NewPlace(OpenBody):
    name: Text
    place_id: Id | None = None
    fields: Fields = Field(default_factory=dict)
    """With `opening_date` and `end_date`, it is an event."""


class Reverting(PlaceNamed):
    fields: list[Short] = Field(default_factory=list, max_length=MOST_KEYS)
    """By default all."""


class Closure(PlaceNamed):
    first_day: Short
    """As 2026-11-01, or as 11-01 for every year."""
    last_day: Short


class Merging(PlaceNamed):
    into: Id


class KeepingApart(PlaceNamed):
    other: Id


class Photo(PlaceNamed):
    photo: Base64Bytes
    """A JPEG, PNG or WebP file in Base64, of up to 700 kB."""
    credit: Text


@router.get("/editor/search")
async def search_all_places(
    call: Operating,
    q: Annotated[str, Query(max_length=LONGEST_QUERY)] = "",
    limit: Annotated[int, Query(ge=1, le=MOST_FOUND)] = 20,
) -> list[Details]:
    """With the hidden, deleted and merged places too."""
    return await call.elsewhere(edit, "search", q, limit)


@router.get("/editor/details")
async def place_details(call: Operating, place: Named) -> Details:
    """Each field with its origin, and the place's state, closures, sources and history."""
    return await call.elsewhere(edit, "details", place)


@router.get("/editor/history")
async def edit_history(call: Operating, place: Named = "", limit: int = 100) -> list[Details]:
    """The edits of one place or of all, newest first."""
    return await call.elsewhere(edit, "history", place or None, limit)


@router.get("/editor/todo")
async def todo(call: Operating, limit: int = 50) -> list[Details]:
    """What most needs attention, weightiest first."""
    return await call.elsewhere(edit, "todo", limit)


@router.get("/editor/choices")
async def field_choices(call: Operating) -> dict[str, list[str]]:
    """The values that `kind` and `diet` take."""
    return {"kind": list(NAMED), "diet": list(DIETS)}


@router.get("/editor/hours")
async def check_hours(
    call: Operating,
    text: Annotated[str, Query(max_length=1_000)],
    first_day: Annotated[str, Query(max_length=10)] = "",
    place: Named = "",
) -> Details:
    """How typed hours are understood, with a week of them. Nothing is stored."""
    return await call.elsewhere(edit, "check_hours", text, first_day, place)


@router.post("/editor/change")
async def change_fields(call: Operating, body: PlaceChange) -> Details:
    return await call.elsewhere(edit_fields, "change", body.place, body.fields)


@router.post("/editor/add")
async def add_place(call: Operating, body: NewPlace) -> Details:
    return await call.elsewhere(edit_fields, "add", body.name, body.fields | {"place_id": body.place_id})


@router.post("/editor/revert")
async def revert_place(call: Operating, body: Reverting) -> Details:
    """Go back to what the sources say. This also undoes `listed`, `closures`, `deleted` and `merged_into`."""
    return await call.elsewhere(edit, "revert", body.place, *body.fields)


@router.post("/editor/close")
async def close_place(call: Operating, body: Closure) -> Details:
    """Close a place for a season."""
    return await call.elsewhere(edit, "close", body.place, body.first_day, body.last_day)


@router.post("/editor/hide")
async def hide_place(call: Operating, body: PlaceNamed) -> Details:
    return await call.elsewhere(edit, "hide", body.place)


@router.post("/editor/delete")
async def delete_place(call: Operating, body: PlaceNamed) -> Details:
    return await call.elsewhere(edit, "delete", body.place)


@router.post("/editor/merge")
async def merge_places(call: Operating, body: Merging) -> Details:
    """Answers with the place that remains."""
    return await call.elsewhere(edit, "merge", body.place, body.into)


@router.post("/editor/keep_apart")
async def keep_places_apart(call: Operating, body: KeepingApart) -> Details:
    return await call.elsewhere(edit, "keep_apart", body.place, body.other)


@router.post("/editor/mark_checked")
async def mark_place_checked(call: Operating, body: PlaceNamed) -> Details:
    """Take what the last import changed in a place off the to-do list."""
    return await call.elsewhere(edit, "mark_checked", body.place)


@router.post("/editor/set_photo")
async def set_photo(call: Operating, body: Photo) -> Details:
    """The photo is stored smaller, and without its metadata."""
    return await call.elsewhere(edit, "set_photo", body.place, body.photo, body.credit)


@router.get("/photos/{name}", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def photo(guide: PublicGuide, name: Annotated[str, Path(pattern=r"^[0-9a-f]{32}\.jpg$")]) -> Response:
    """An uploaded photo. Its place's `image` is this address, relative to the guide's."""
    if (data := stored_photo(guide.log, name)) is None:
        raise HTTPException(404, "There is no such photo.")
    return Response(data, media_type="image/jpeg", headers={"Cache-Control": "public, max-age=86400"})

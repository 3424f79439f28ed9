"""Finding places, and changing them."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from nextstop.core.errors import RequestError
from nextstop.service.http.access import Operating, PublicGuide
from nextstop.service.http.answers import Json
from nextstop.service.http.bodies import PlaceBody
from nextstop.service.http.limits import MOST_FOUND
from nextstop.service.http.public import shown
from nextstop.service.routes.ids import PathId
from nextstop.service.runtime.editor_jobs import put_place
from nextstop.serving.directory import LONGEST_QUERY, Place

router = APIRouter(tags=["places"])


@router.get("/places", response_model=list[Place])
def search(
    guide: PublicGuide,
    q: Annotated[str, Query(max_length=LONGEST_QUERY, examples=["kinkaku"])] = "",
    category: Annotated[list[str] | None, Query(max_length=100)] = None,
    near: Annotated[str, Query(max_length=100, examples=["35.01,135.77"])] = "",
    limit: Annotated[int, Query(ge=1, le=MOST_FOUND)] = 20,
) -> Json:
    """The best matches first, despite accents and slips. Without `q`: the nearest, or the best known."""
    wanted = [name for name in category or () if name]
    return Json(shown(guide, guide.places(q, category=wanted, near=near or None, limit=limit)))


@router.get("/places/{place_id:id}", response_model=Place)
def place(guide: PublicGuide, place_id: PathId) -> Json:
    try:
        return Json(shown(guide, [guide.place(place_id)])[0])
    except RequestError as error:
        raise HTTPException(404, str(error)) from None


@router.put("/places/{place_id:id}", response_model=Place)
async def change_place(call: Operating, place_id: PathId, body: PlaceBody) -> Json:
    """Add a place, or change the columns given. What GET answered can be sent back."""
    fields = body.model_dump(exclude_unset=True)
    is_sent_back = "place_id" in fields
    fields.pop("distance_km", None)
    if str(fields.pop("place_id", place_id)) != place_id:
        raise RequestError("`place_id` differs from the id in the address. Leave it out: an id cannot be changed.")
    return Json(await call.elsewhere(put_place, place_id, fields, is_sent_back))

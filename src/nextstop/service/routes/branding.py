"""The operator's name on the traveller's page."""

from fastapi import APIRouter, HTTPException, Response
from pydantic import Base64Bytes

from nextstop.service.http.access import OperatorGuide, PublicGuide
from nextstop.service.http.answers import Json
from nextstop.service.http.bodies import Body, Ids, Text
from nextstop.serving.branding import Brand

router = APIRouter(tags=["branding"])


class BrandBody(Body):
    title: Text | None = None
    welcome: Text | None = None
    colour: Text | None = None
    logo: Base64Bytes | None = None
    """A PNG, JPEG, WebP or GIF file, in Base64."""
    privacy: Text | None = None
    contact: Text | None = None
    frames: Ids | None = None


@router.put("/brand", response_model=Brand)
def change_brand(guide: OperatorGuide, body: BrandBody) -> Json:
    """Change the fields given; null removes one. The guide's summary shows the brand to everyone."""
    return Json(guide.branding.set(**{name: getattr(body, name) for name in body.model_fields_set}))


@router.get("/logo", response_class=Response, responses={200: {"content": {"image/png": {}}}})
def logo(guide: PublicGuide) -> Response:
    if (picture := guide.branding.logo()) is None:
        raise HTTPException(404, "This guide has no logo.")
    return Response(picture, media_type="image/png", headers={"Cache-Control": "max-age=86400"})

"""The operator's name on the traveller's page."""

import os
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import blake2b
from io import BytesIO
from typing import Any

from nextstop.core.arguments import check_options, checked_path, several
from nextstop.core.errors import RequestError, UnavailableError
from nextstop.core.origins import checked_origin
from nextstop.storage.log.branding import store_branding, stored_branding
from nextstop.storage.log.link import Link

MOST_LOGO_BYTES = 700_000
_MOST_LOGO_PIXELS, _LOGO_SIZE = 25_000_000, (512, 192)
_MOST_FRAMES = 20
_LONGEST = {"title": 60, "welcome": 200, "colour": 7, "privacy": 500, "contact": 500}
_FORMS = {
    "colour": (r"#[0-9a-f]{6}", "a colour such as #1f63b8"),
    "privacy": (r"https?://[^\s/]+\S*", "an address such as https://example.org/privacy"),
    "contact": (r"(https?://[^\s/]|mailto:\S+@|tel:)\S+", "an address that begins with https://, mailto: or tel:"),
}


@dataclass(frozen=True)
class Brand:
    title: str | None = None
    welcome: str | None = None  # one line, above the first list
    colour: str | None = None  # as #rrggbb; the page lightens or darkens it until text can be read on it
    logo: str | None = None  # a digest of the picture, which changes with it
    privacy: str | None = None  # the address of the privacy notice
    contact: str | None = None
    frames: list[str] = field(default_factory=list)  # the origins whose pages may show the guide in a frame


class Branding:
    """Reached as `guide.branding`."""

    def __init__(self, log: Link) -> None:
        self._log, self._last = log, Brand()

    def get(self) -> Brand:
        """While the log's database is down, the one last seen."""
        with suppress(UnavailableError):
            self._last = Brand(**stored_branding(self._log, "brand") or {})
        return self._last

    def logo(self) -> bytes | None:
        """As a PNG file."""
        stored = stored_branding(self._log, "logo")
        return stored and b64decode(stored)

    def set(self, **changes: Any) -> Brand:
        """Change fields of `Brand`; None or "" removes one. `logo` is a picture's path or its bytes."""
        check_options(changes, Brand, "A brand")
        values = {name: _checked_text(name, changes[name]) for name in changes.keys() & _LONGEST}
        brand: dict[str, Any] = (stored_branding(self._log, "brand") or asdict(Brand())) | values
        stored: dict[str, str | None] = {}
        if "frames" in changes:
            brand["frames"] = list(dict.fromkeys(map(checked_origin, filter(None, several(changes["frames"])))))
            if len(brand["frames"]) > _MOST_FRAMES:
                raise RequestError(f"Name at most {_MOST_FRAMES} sites that may frame the page.")
        if "logo" in changes:
            picture = _as_png(changes["logo"]) if changes["logo"] else None
            stored["logo"] = b64encode(picture).decode() if picture else None
            brand["logo"] = picture and blake2b(picture, digest_size=8).hexdigest()
        store_branding(self._log, stored | {"brand": brand})
        return self.get()


def _checked_text(name: str, value: object) -> str | None:
    if not isinstance(value, str | None):
        raise RequestError(f"The {name} is text, not {repr(value)[:80]}.")
    text = " ".join((value or "").replace("\0", "").encode(errors="replace").decode().split())
    if name == "contact" and re.fullmatch(r"[^\s:/]+@\S+", text):
        text = f"mailto:{text}"
    if text and name in _FORMS and not re.fullmatch(_FORMS[name][0], text, re.IGNORECASE):
        raise RequestError(f"The {name} is {text[:80]!r}. Give {_FORMS[name][1]}.")
    if len(text) > _LONGEST[name]:
        raise RequestError(f"The {name} has {len(text):,} characters, and the limit is {_LONGEST[name]}.")
    return text or None


def _as_png(logo: bytes | str | os.PathLike[str]) -> bytes:
    """Drawn afresh, so that nothing of the file but its pixels is served."""
    from PIL import Image, ImageOps

    try:
        if not isinstance(logo, bytes):
            with checked_path(logo).open("rb") as file:
                logo = file.read(MOST_LOGO_BYTES + 1)
        if len(logo) > MOST_LOGO_BYTES:
            raise RequestError(f"The logo is over {MOST_LOGO_BYTES:,} bytes, which is the limit. Save it smaller.")
        picture = Image.open(BytesIO(logo), formats=("PNG", "JPEG", "WEBP", "GIF"))
        if picture.width * picture.height > _MOST_LOGO_PIXELS:
            raise Image.DecompressionBombError(f"it has over {_MOST_LOGO_PIXELS:,} pixels")
        pixels = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise RequestError("The logo cannot be read, or is too large. Give a PNG, JPEG, WebP or GIF file.") from error
    pixels.thumbnail(_LOGO_SIZE)
    pixels.info.clear()
    pixels.save(png := BytesIO(), "PNG")
    return png.getvalue()

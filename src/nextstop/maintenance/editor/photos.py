"""An uploaded photo as a new JPEG of its pixels alone. A camera's metadata tells where, when and by whom."""

from io import BytesIO

from PIL import Image, ImageCms, ImageOps

from nextstop.core.errors import RequestError

MOST_BYTES, MOST_PIXELS = 30_000_000, 80_000_000
LONGEST_SIDE = 1600
_FORMATS = ("JPEG", "PNG", "WEBP")


def reencoded(data: bytes) -> bytes:
    if len(data) > MOST_BYTES:
        raise RequestError(f"The photo is over {MOST_BYTES:,} bytes, which is the limit. Save it smaller.")
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as given:
            if given.width * given.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            given.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = _in_srgb(ImageOps.exif_transpose(given)).convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise RequestError(f"The photo has over {MOST_PIXELS:,} pixels, which is the limit. Save it smaller.") from None
    except (OSError, ValueError, SyntaxError, ImageCms.PyCMSError):
        raise RequestError("This is no whole JPEG, PNG or WebP picture. Save it as one of those.") from None
    plain, written = Image.new("RGB", upright.size, "white"), BytesIO()
    plain.paste(upright, mask=upright)
    plain.save(written, "JPEG", quality=82, optimize=True, progressive=True)
    return written.getvalue()


def _in_srgb(image: Image.Image) -> Image.Image:
    """The colour profile is dropped with the other metadata, and a phone's wide colours would look dull without it."""
    if image.mode not in ("RGB", "CMYK") or not (profile := image.info.get("icc_profile")):
        return image
    return ImageCms.profileToProfile(image, BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB") or image

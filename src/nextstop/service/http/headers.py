"""What a browser is told that a page may do."""

from collections.abc import Sequence

_POLICY = (
    "default-src 'self'; img-src {images}; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors {}"
)


def page_headers(tile_origin: str | None, frames: Sequence[str] = ()) -> dict[str, str]:
    """`frames` are the origins that may show the page in a frame."""
    images = " ".join(filter(None, ["'self' data:", tile_origin]))
    return {
        "content-security-policy": _POLICY.format(" ".join(frames) or "'none'", images=images),
        "referrer-policy": "strict-origin",  # tile servers ask for this much
        "permissions-policy": "geolocation=(self), camera=(), microphone=()",
        "cross-origin-opener-policy": "same-origin",
    } | ({} if frames else {"x-frame-options": "DENY"})

"""Origins of web pages, as an operator names them."""

import re

from nextstop.core.errors import RequestError

ORIGIN = re.compile(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?", re.ASCII | re.IGNORECASE)


def checked_origin(given: object) -> str:
    """As browsers write it."""
    origin = str(given).strip().lower().rstrip("/")
    if not ORIGIN.fullmatch(origin):
        raise RequestError(f"{origin[:200]!r} is not an origin. Name each in full, as in https://app.example.org.")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")

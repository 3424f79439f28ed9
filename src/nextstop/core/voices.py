"""Anonymous visitors, and how many people they may pass for. Anyone can make any number of sessions."""

import re
from collections.abc import Iterable

ANONYMOUS = "anon-"
TAG_LENGTH = 6  # hexadecimal digits. About 256 IPv4 addresses share each tag, so a tag gives no address away
SESSION = rf"^({ANONYMOUS}[0-9a-f]{{{TAG_LENGTH}}})[0-9a-f]{{26}}$"  # the tag of its address, then 104 random bits
SESSIONS_OF_A_VOICE = 3  # that count for others; fewer than any reason needs
SMALLEST_GROUP = 10  # voices whose feedback reaches others together
_SESSION = re.compile(SESSION)


def is_anonymous(user: str) -> bool:
    return user.startswith(ANONYMOUS)


def voice_of(user: str) -> str:
    """The same for all sessions that were made from one address. Any other visitor is a voice of their own."""
    return found[1] if (found := _SESSION.match(user)) else user


def is_a_group(users: Iterable[str]) -> bool:
    """Whether these visitors are enough to hide each other. Nine sessions of one onlooker would hide nobody."""
    return len(set(map(voice_of, users))) >= SMALLEST_GROUP

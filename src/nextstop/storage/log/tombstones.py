"""How the log knows an erased visitor without keeping their id."""

from hashlib import blake2b


def tombstone_name(identity: str, user: str) -> str:
    """Keyed by the guide's identity, so that it cannot be matched with another guide's."""
    return blake2b(user.encode(errors="replace"), digest_size=16, key=identity.encode()).hexdigest()


def visit_name(identity: str, user: str, place_id: str, instant: float) -> str:
    """Likewise, of a visit that its visitor has removed."""
    return tombstone_name(identity, f"{user}\0{place_id}\0{round(instant)}")


def home_name(identity: str, place_id: str) -> str:
    """Likewise, of an unlisted place at which an erased visitor had events. No visitor's id holds a null."""
    return tombstone_name(identity, f"\0{place_id}")

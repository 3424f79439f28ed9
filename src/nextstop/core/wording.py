"""Numbers and users' text, as messages give them."""


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def shortened(text: str) -> str:
    """Quoted for a message, with control characters spelled out."""
    return repr(text if len(text) <= 60 else f"{text[:59]}…")


def some(names: list[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shortened, names[:most])) + rest

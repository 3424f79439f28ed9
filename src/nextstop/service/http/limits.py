"""What one request, and one caller in a minute, may ask of the service."""

from collections import Counter
from ipaddress import IPv6Address
from math import ceil
from time import monotonic
from typing import Literal, TypeAlias

Spending: TypeAlias = Literal["reads", "requests", "writes", "plans", "erasures", "sessions"]

HEAD_BYTES = 65_536
BODY_BYTES = 1_000_000
BODY_VALUES = 60_000  # a body is read on the event loop, and each value and each fault in it takes time
MOST_KEYS = 100  # of one object
MOST_K = 1_000
MOST_LISTED = 5_000  # places in `visited`, `only`, `exclude` and the like
MOST_FOUND = 200
LONGEST_ID = 500  # or name
PLAN_SECONDS = 10  # the longest search that a visitor may ask for
PER_MINUTE: dict[Spending, int] = {
    "reads": 3_000,
    "requests": 600,
    "writes": 120,
    "plans": 30,
    "erasures": 5,
    "sessions": 30,
}
SHARING_AN_ADDRESS = 20  # an address is allowed as much as this many visitors: a hotel's guests have one between them
_MINUTE = 60


class Rates:
    """Counts in the current minute. Each worker keeps its own, so that no request waits for a shared store."""

    def __init__(self, factor: float) -> None:
        self._factor, self._until = factor, 0.0
        self._spent: Counter[tuple[object, ...]] = Counter()

    def wait(self, spending: Spending, user: str | None, address: str) -> int:
        """Count a request. Returns the seconds until it would be allowed, which is 0 if it is."""
        if not self._factor:
            return 0
        if (now := monotonic()) >= self._until:
            self._until, self._spent = now + _MINUTE, Counter()
        key = (spending, user) if user else (spending, None, network_of(address))
        self._spent[key] += 1
        allowed = PER_MINUTE[spending] * self._factor * (1 if user else SHARING_AN_ADDRESS)
        return 0 if self._spent[key] <= max(allowed, 1) else ceil(self._until - now)


def network_of(address: str) -> object:
    """One IPv6 subscriber has 2⁶⁴ addresses."""
    try:
        parsed = IPv6Address(address) if ":" in address else None
    except ValueError:
        return None
    return address if parsed is None else parsed.ipv4_mapped or int(parsed) >> 64

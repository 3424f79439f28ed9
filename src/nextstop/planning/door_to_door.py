"""One journey, as a traveller asks for it."""

from dataclasses import dataclass
from datetime import datetime

from nextstop.core.arguments import several
from nextstop.core.errors import RequestError
from nextstop.geo.legs import Journey
from nextstop.geo.routing import TRAVEL_MODES, TravelMode
from nextstop.messages import say
from nextstop.planning.destination import Destination
from nextstop.planning.outings import point_of
from nextstop.ranking.request import checked_time


@dataclass(frozen=True)
class JourneyRequest:
    start: object
    end: object
    at: datetime | str | None
    by: datetime | str | None
    mode: TravelMode
    needs: object
    hiking: bool


def journey(request: JourneyRequest, destination: Destination) -> Journey:
    if not isinstance(request.mode, str) or request.mode not in TRAVEL_MODES:
        raise RequestError(f"`mode` must be {' or '.join(TRAVEL_MODES)}, not {request.mode!r}.")
    if request.at is not None and request.by is not None:
        raise RequestError("Give `at`, the time of leaving, or `by`, the time of arriving, but not both.")
    name, given = ("at", request.at or "now") if request.by is None else ("by", request.by)
    if not isinstance(when := checked_time(given, destination.zone, name), datetime):
        raise RequestError(f"`{name}` needs a date and a time, such as 2027-04-03T14:00.")
    if unknown := [need for need in several(request.needs) if need != "wheelchair"]:
        raise RequestError(f"Of `needs`, only wheelchair bears on a journey, not {unknown[0]!r}.")
    start, end = (point_of(getattr(request, name), name, destination, set()) for name in ("start", "end"))
    travel = destination.travel(request.mode, bool(several(request.needs)), bool(request.hiking))
    if found := (travel.journey if request.by is None else travel.journey_by)(start, end, when):
        return found
    mend = (
        " without steps" if travel.wheelchair else ". Mountain paths are taken only with `hiking`" * (not travel.hiking)
    )
    raise RequestError(f"There is no known way there {say(f'by_{request.mode}')['text']}{mend}.")

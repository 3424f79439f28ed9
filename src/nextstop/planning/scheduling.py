"""From a day's schedule to the day as a plan shows it."""

from collections.abc import Iterable
from dataclasses import replace

from nextstop.core.kinds import UNKNOWN
from nextstop.geo.hours import DAY_MINUTES
from nextstop.geo.legs import Leg
from nextstop.messages import say
from nextstop.planning.days import Outing
from nextstop.planning.itinerary import Break, Day, Passage, Stop
from nextstop.planning.journeys import Hop, Journeys
from nextstop.planning.timing import Schedule, Timed
from nextstop.planning.trip import Trip

_ON_THE_WAY_MINUTES = 15


class _Ways:
    """The legs of a day's hops."""

    def __init__(self, outing: Outing, trip: Trip, journeys: Journeys) -> None:
        self._clock, self._travel, self._journeys = outing.clock, trip.travel, journeys

    def to(self, timed: Timed, sets_out: bool) -> tuple[list[Leg], int]:
        """With their minutes. They end as the visit begins, unless there are rides, which are best taken early."""
        assert timed.hop
        hop, clock = timed.hop, self._clock
        if not self._journeys.timetabled:
            return self.leaving(hop, max(timed.free, timed.due - hop.minutes))
        earliest = self._journeys.journey(hop, clock.moment(timed.free))
        if sets_out and earliest and earliest.legs:
            latest = self._travel.journey_by(hop.origin, hop.target, clock.moment(timed.due - earliest.margin))
            if latest and latest.legs:
                return self.leaving(hop, max(timed.free, int(clock.minute(latest.legs[0].depart))))
        return self.leaving(hop, timed.free)

    def leaving(self, hop: Hop, minute: int) -> tuple[list[Leg], int]:
        if not self._journeys.timetabled:
            return self._journeys.street_legs(hop, self._clock, minute), hop.minutes
        if (journey := self._journeys.journey(hop, self._clock.moment(minute))) is None or not journey.legs:
            return [], 0 if journey else hop.minutes
        return journey.legs, self._clock.whole_minute(journey.arrive) - int(self._clock.minute(journey.legs[0].depart))


def day_over(outing: Outing) -> Day:
    end = outing.clock.moment(outing.last)
    return Day(outing.clock.date, [], end, end, outing.start, outing.end, 0, [], [say("day_is_over")])


def day_of(
    outing: Outing, schedule: Schedule, meals: Iterable[str], trip: Trip, journeys: Journeys, past: Day | None
) -> Day:
    """`meals` are those that the day should have, and `past` is the part of it that has begun."""
    moment, ways = outing.clock.moment, _Ways(outing, trip, journeys)
    stops, breaks, passages, notes = list[Stop](), list[Break](), list[Passage](), list(outing.notes)
    beginnings, is_under_way = [], past and (past.stops or past.booked_journeys or past.resumed)
    for timed in schedule.timed:
        slot = timed.slot
        beginnings.append(moment(timed.begin))
        if timed.hop is None:
            breaks.append(Break(slot.meal or "", moment(timed.begin), moment(timed.begin + slot.minutes)))
            continue
        legs, minutes = ways.to(timed, sets_out=not (is_under_way or stops or passages))
        beginnings += [leg.depart for leg in legs[:1]]
        if slot.passage:
            passages.append(replace(slot.passage, travel_minutes=minutes, legs=legs))
            if journeys.reach(timed.hop, outing.clock, timed.free)[0] > timed.begin:
                notes.append(say("journey_out_of_reach", at=slot.passage.depart.isoformat(), mode=trip.mode))
        else:
            stops.append(_stop(timed, legs, minutes, outing, trip))
    legs_back, minutes_back = ways.leaving(schedule.home, schedule.free)
    back = schedule.back
    if minutes_back > DAY_MINUTES and back > outing.last:  # nobody means to walk for days
        notes.append(say("end_days_away", mode=trip.mode))
        legs_back, minutes_back, back = [], 0, max(schedule.free, outing.last)
    elif back > outing.last:
        notes.append(say("end_too_far", minutes=minutes_back, mode=trip.mode))
    elif not (stops or passages or notes or (past and past.stops)):
        notes.append(say("nothing_left"))
    eaten = {slot.meal for slot in schedule.slots}
    notes += [say("no_meal", meal=meal) for meal in meals if meal not in eaten and stops]
    legs = [
        leg for way in (*(each.legs for each in stops), *(each.legs for each in passages), legs_back) for leg in way
    ]
    notes += trip.travel.notes(legs) if legs else []
    depart = min([*beginnings, moment(schedule.free)], key=lambda each: each.timestamp())
    day = Day(
        outing.clock.date, stops, moment(back), depart, outing.start, outing.end, minutes_back, breaks, notes, legs_back
    )
    if past is None or not (past.stops or past.breaks or past.booked_journeys or past.resumed):
        return replace(day, booked_journeys=passages)
    return replace(
        day,
        stops=past.stops + stops,
        breaks=past.breaks + breaks,
        booked_journeys=past.booked_journeys + passages,
        depart=min(past.depart, depart, key=lambda each: each.timestamp()),
        start=past.start,
        resumed=past.resumed,
    )


def _stop(timed: Timed, legs: list[Leg], travel_minutes: int, outing: Outing, trip: Trip) -> Stop:
    slot, candidate = timed.slot, timed.slot.candidate
    assert candidate
    near = say("on_the_way") if travel_minutes <= _ON_THE_WAY_MINUTES else say("within_reach", mode=trip.mode)
    return Stop(
        place_id=candidate.place_id,
        name=candidate.name,
        category=candidate.category,
        lat=candidate.lat,
        lon=candidate.lon,
        arrive=outing.clock.moment(timed.begin),
        leave=outing.clock.moment(timed.begin + slot.minutes),
        travel_minutes=travel_minutes,
        open=timed.sure or None,
        why=([say("meal", meal=slot.meal)] if slot.meal else []) + (candidate.why or [near]),
        stars=None if candidate.stars is None else round(candidate.stars, 1),
        meal=slot.meal,
        done=slot.done,
        pinned=slot.pinned,
        rest_minutes=slot.rest,
        legs=legs,
        kind=None if candidate.kind == UNKNOWN else candidate.kind.name,
        names={} if candidate.place is None else trip.places.names_by_language(candidate.place),
    )

"""The times of a day whose order is given. New plans and every edit are timed here, leg by leg."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nextstop.planning.candidates import Candidate, Need
from nextstop.planning.days import Clock, Outing
from nextstop.planning.itinerary import Passage
from nextstop.planning.journeys import Hop, Journeys, Spot


class Opening(NamedTuple):
    opens: int  # the first and the last minute at which a slot may begin
    latest: int
    sure: bool = True  # that the place is open then


@dataclass(frozen=True, eq=False)
class Slot:
    """A stop, a booked journey or, with neither, a break for a meal."""

    openings: tuple[Opening, ...]
    minutes: int
    candidate: Candidate | None = None
    passage: Passage | None = None
    meal: str | None = None
    rest: int = 0
    wanted: int | None = None  # the minute at which it begins if nothing is in the way; None for the earliest
    pinned: bool = False
    done: bool = False

    @property
    def spot(self) -> Spot | None:
        return self.passage.start if self.passage else self.candidate

    @property
    def is_fixed(self) -> bool:
        return self.pinned or self.done or self.passage is not None

    @property
    def priority(self) -> tuple[bool, bool, bool, bool, int, float]:
        """What must give way is the least by this."""
        need, worth = (self.candidate.need, self.candidate.worth) if self.candidate else (Need.OFFERED, 0.0)
        is_booked, is_must = need == Need.BOOKED, need == Need.MUST
        return is_booked, self.is_fixed, is_must, self.meal is not None, need, worth


class Timed(NamedTuple):
    slot: Slot
    begin: int
    sure: bool
    hop: Hop | None  # the way to it; None for a break
    free: int  # the minute at which that way can begin
    due: int  # and at which it must end


class Schedule(NamedTuple):
    timed: list[Timed]
    home: Hop
    free: int  # the minute at which the way home begins
    back: int

    @property
    def slots(self) -> list[Slot]:
        return [each.slot for each in self.timed]


def slot_of_passage(passage: Passage, clock: Clock) -> Slot:
    there = int(clock.minute(passage.depart)) - passage.early_minutes
    return Slot((Opening(there, there),), clock.whole_minute(passage.arrive) - there, passage=passage)


def timed(outing: Outing, slots: Sequence[Slot], journeys: Journeys) -> Schedule | None:
    """Each slot as near to its wanted time as the others allow. None if the order does not fit."""
    hops = _hops(outing, slots, journeys)
    earliest = _forward(outing, slots, hops, [None] * len(slots), journeys)
    if earliest is None or all(slot.wanted is None for slot in slots):
        return earliest
    if journeys.timetabled and (kept := _forward(outing, slots, hops, [slot.wanted for slot in slots], journeys)):
        return kept  # a good connection is quicker than the typical times of `_latest`
    limits = _latest(slots, hops, outing.last)
    wanted = [None if slot.wanted is None else min(slot.wanted, most) for slot, most in zip(slots, limits, strict=True)]
    return _forward(outing, slots, hops, wanted, journeys) or earliest


def timed_anyway(outing: Outing, slots: Sequence[Slot], journeys: Journeys) -> Schedule:
    """For a day that holds only booked journeys, and may be too short even for those."""
    schedule = _forward(outing, slots, _hops(outing, slots, journeys), [None] * len(slots), journeys, strict=False)
    assert schedule
    return schedule


def without_morning_wait(outing: Outing, schedule: Schedule, journeys: Journeys) -> Schedule:
    """The day sets out later, rather than wait before its first meal or booking."""
    slots = schedule.slots
    anchor = next((at for at, slot in enumerate(slots) if slot.meal or slot.is_fixed), len(slots) - 1)
    if anchor < 1:
        return schedule
    hops, begin = _hops(outing, slots, journeys), schedule.timed[anchor].begin
    wanted: list[int | None] = [*_latest(slots[:anchor], hops, begin), *[None] * (len(slots) - anchor)]
    later = _forward(outing, slots, hops, wanted, journeys)
    return later if later and later.timed[anchor].begin == begin else schedule


def salvage(
    slots: Sequence[Slot],
    fits: Callable[[list[Slot]], Schedule | None],
    anywhere: bool = False,
    essential: Collection[Slot] = (),
) -> tuple[list[Slot], list[Slot]]:
    """What can be kept of an order, and what cannot. With `anywhere`, the order may change to keep more."""
    if fits(list(slots)):
        return list(slots), []
    turn = {slot: at for at, slot in enumerate(slots)}
    kept, lost = [slot for slot in slots if slot.passage or slot in essential], []
    for slot in sorted((slot for slot in slots if slot not in kept), key=lambda slot: slot.priority, reverse=True):
        own = sum(turn[other] < turn[slot] for other in kept)
        positions = sorted(range(len(kept) + 1), key=lambda at: abs(at - own)) if anywhere else [own]
        if order := next(filter(fits, ([*kept[:at], slot, *kept[at:]] for at in positions)), None):
            kept = order
        else:
            lost.append(slot)
    return kept, lost


def _hops(outing: Outing, slots: Sequence[Slot], journeys: Journeys) -> list[Hop]:
    """To each slot that has a spot, and to the day's end."""
    hops, vehicle = list[Hop](), outing.vehicle
    spots: list[Spot] = [outing.start]
    for slot in slots:
        if slot.spot:
            spots.append(slot.spot)
        if slot.passage:
            hops += journeys.hops(spots, vehicle)
            spots, vehicle = [slot.passage.end], None
    return hops + journeys.hops([*spots, outing.end], vehicle)


def _forward(
    outing: Outing,
    slots: Sequence[Slot],
    hops: list[Hop],
    wanted: Sequence[int | None],
    journeys: Journeys,
    strict: bool = True,
) -> Schedule | None:
    clock, ready, ahead = outing.clock, outing.first, 0
    made: list[Timed] = []
    way_made = outing.way_made  # the minutes of a way that was gone before a break
    for slot, want in zip(slots, wanted, strict=True):
        hop, margin = None, 0
        if slot.spot is None:
            free = due = arrival = ready
            if way_made is None and ahead + 1 < len(hops) and ready < max(slot.openings[0].opens, slot.wanted or 0):
                there = journeys.reach(hops[ahead], clock, ready)[0]  # walk on rather than wait for the meal's time
                if there <= slot.openings[-1].latest:
                    way_made, arrival = (ready, there), there
        else:
            hop, ahead = hops[ahead], ahead + 1
            arrival, margin = (ready, 0) if way_made else journeys.reach(hop, clock, ready)
        is_in_time_to_eat = slot.meal and arrival <= (slot.wanted or 0)  # a meal that is planned stays, however late
        if (slot.is_fixed or is_in_time_to_eat) and slot.candidate and slot.candidate.need != Need.BOOKED:
            margin = 0
        begin, sure = _beginning(slot, arrival, margin, want)
        if begin is None:
            if strict:
                return None
            begin = slot.openings[0].opens
        if hop:
            (free, due), way_made = way_made or (ready, begin), None
        made.append(Timed(slot, begin, sure, hop, free, due))
        ready = begin + slot.minutes + slot.rest
    back = journeys.reach(hops[-1], clock, ready)[0]
    if strict and (back > outing.last or journeys.may_strand(hops[-1], clock, ready, outing.last)):
        return None
    return Schedule(made, hops[-1], ready, back)


def _beginning(slot: Slot, arrival: int, margin: int, wanted: int | None) -> tuple[int | None, bool]:
    possible = [each for each in slot.openings if arrival + margin <= each.latest]
    if not possible:
        return None, True
    aim = arrival if wanted is None else max(arrival, wanted)
    beginnings = [(min(max(aim, each.opens), each.latest), each.sure) for each in possible]
    return min(beginnings, key=lambda each: abs(each[0] - aim))


def _latest(slots: Sequence[Slot], hops: list[Hop], limit: int) -> list[int]:
    """When each slot must begin, by typical travel times, for the way after the last to end by `limit`."""
    ahead, latest = sum(slot.spot is not None for slot in slots), []
    for slot in reversed(slots):
        if slot.spot:
            limit, ahead = limit - hops[ahead].minutes, ahead - 1
        limit -= slot.minutes + slot.rest
        limit = max((min(limit, each.latest) for each in slot.openings if each.opens <= limit), default=limit)
        latest.append(limit)
    return latest[::-1]

"""Why a stop is in a plan, why a place is left out, and notes on a day or a trip."""

_STOPS = {
    "booked": "booked",
    "must_see": "a must-see",
    "bookmarked": "bookmarked",
    "meal": "{meal:meal}",
    "among_the_best": "among the best sights within reach",
    "on_the_way": "on the way",
    "within_reach": "within reach {mode:by}",
    "hours_unknown": "opening hours unknown",
}

_LEFT_OUT = {
    "not_public": "not a public place",
    "closed_for_good": "closed for good",
    "no_coordinates": "its coordinates are not known",
    "booked_twice": "booked again for {at:moment}, and a plan holds a place once",
    "bookmarked_and_avoided": "bookmarked, but also avoided",
    "is_an_end": "a day starts or ends there",
    "bookmark_not_found": "no place of the guide has this name, and the bookmark has no position",
    "trip_is_over": "the trip is over",
    "booking_clashes": "it clashes with another booking",
    "no_time_for_must_see": "no time is left beside the bookings and other must-sees",
    "no_room": "the days have no room for it beside the other stops",
    "others_are_better": "other places make better use of the time",
    "for_variety": "left out for variety, as the plan has {count} of its kind ({kind})",
    "nearer_are_better": "{minutes} minutes away {mode:by}, and nearer places make better use of the time",
    "closed_and": "{closed}; on the other days, {otherwise}",
    "closed_weekly": "closed on {weekdays:every}",
    "closed_between": "closed from {first:date} to {last:date}",
    "closed_on": "closed on {days:date}",
    "hours_known": "open {spans:span}",
    "hours_assumed": "taken to be open {spans:span}",
    "hours_too_short": "{hours}, which leaves no {minutes} minutes within the day's hours",
    "daylight_too_short": "{hours}, which leaves no {minutes} minutes in daylight within the day's hours",
    "booking_overruns": "booked for {at:moment}, and its {minutes} minutes would run past the end of that day",
    "booked_when_closed": "booked for {at:moment}, when it is closed",
    "booked_outside_trip": "booked for {at:moment}, which is outside the hours of the trip's days",
    "booked_too_far": "booked for {at:moment}, with too little time to get there and back {mode:by}",
    "no_way": "no street leads there {mode:by}; it may need a ferry",
    "no_time_with_travel": "its hours and the day's leave no {minutes} minutes for it, with the way there and back",
    "too_far": "{minutes} minutes away {mode:by}: too far to get there and back within its hours and the day's",
    "days_away": "more than a day away {mode:by}: too far to get there and back within its hours and the day's",
}

_NOTES = {
    "day_is_over": "This day is over.",
    "end_too_far": "The way to this day's end takes {minutes} minutes {mode:by}, which is more than the day has.",
    "end_unreachable": "No street leads to where this day should end, so it ends at {place}. "
    "The rest may need a ferry.",
    "nothing_left": "No place that is left is open and within reach on this day.",
    "no_meal": "No {meal:meal} fits into this day.",
    "last_day_is_over": "The trip's last day is over, so nothing is left to plan.",
    "unplaced": "Places without coordinates are left out of plans: {count:number} of this guide's {total:number}.",
    "off_the_map": "Off the guide's map: {places}. Travel there is estimated as {detour:number} times the straight "
    "line, even over water.",
    "no_streets": "Travel is estimated as {detour:number} times the straight line, as the guide has no streets. "
    "Import a map file to follow them.",
    "days_not_full": "The days are not full: few sights here are open, new to you and within easy reach {mode:by}.",
    "no_sight_within_reach": "No sight that is new to you is open and within reach of the start {mode:by}.",
    "no_sights": "This guide has no sights. Name what to visit: categories, must-sees or bookmarks.",
    "start_far_away": "The nearest place is {km:distance} from the start. Check that its latitude comes first.",
    "search_stopped": "The search was stopped after {seconds:number} seconds, so another may give another plan.",
}

TEMPLATES: dict[str, str | tuple[str, str]] = {**_STOPS, **_LEFT_OUT, **_NOTES}

"""What an operation on a saved plan did, and what it could not do."""

_CHANGES = {
    "now_in": "{place} is added on day {day}, at {at:time}.",
    "now_out": "{place} is taken out.",
    "now_on": "{place} moves to day {day}, at {at:time}.",
    "now_at": "{place} moves from {was:time} to {at:time}.",
    "now_lasts": "{place} now takes {minutes} minutes.",
    "now_done": "{place} is done.",
    "now_not_done": "{place} is no longer marked as done.",
    "now_pinned": "{place} is pinned to its time.",
    "now_unpinned": "{place} is no longer pinned.",
    "now_free_for": "Time is left free for {meal:meal} at {at:time}.",
    "now_ends": "Day {day} now ends at {at:time}.",
}

_PROBLEMS = {
    "had_to_go": "{places} had to go: {cause}.",
    "pin_lost": "{place} cannot be reached by its pinned time.",
    "is_past": "The time for {place} has come or gone. Mark it as missed, or go on from here.",
    "is_booked": "{place} is booked. Move it to a set time, or remove it.",
    "day_has_passed": "Day {day} is over.",
    "time_has_passed": "{at:time} has passed.",
    "not_a_day_of_the_trip": "Today is not a day of this trip.",
    "no_way_from_here": "No way leads from there to the rest of the day {mode:by}.",
    "already_planned": "{place} is in the plan already, on day {day}.",
    "cannot_be_planned": "{place} is not in the plan: {cause}.",
    "not_open_then": "{place} is not open then, or not for long enough.",
    "does_not_fit": "{place} does not fit, with its hours, the way there and the stops that must stay.",
    "nothing_to_swap": "No other place is open and near enough at that time, so {place} stays.",
    "order_does_not_fit": "That order does not fit the opening hours, the meals and the pinned times.",
    "closes_before": "{place} closes before {minutes} minutes are up.",
    "stay_does_not_fit": "{minutes} minutes at {place} leave too little time for the stops that must stay.",
    "nothing_to_undo": "There is nothing to undo.",
    "nothing_to_redo": "There is nothing to redo.",
}

_CAUSES = {
    "gave_way": "it made room for your change",
    "too_late": "too little of the day is left",
    "day_too_short": "the day is now too short",
    "shut_by_then": "it is closed by then",
    "missed": "missed",
    "row_too_long": "its row has more cells than the header; put its name in quotes",
    "wrong_position": "it has a wrong position ({position})",
    "link_without_place": "the link holds no name or position; open it, and copy the address that it leads to",
}

_OF_THE_PLAN = {
    "added": "added by you",
    "shared": "in the shared plan",
    "booked_journey": "Booked journey",
    "nothing_planned": "Nothing is planned for this day.",
    "left_free": "This day is left free, as the sights within reach fit into the other days.",
    "in_the_past": "The plan begins on {day:date}, which is in the past.",
    "end_days_away": "This day ends more than a day away {mode:by}. If you fly or take a train, add that journey.",
    "journey_out_of_reach": "The journey booked for {at:time} cannot be reached in time {mode:by}.",
}

TEMPLATES: dict[str, str | tuple[str, str]] = {**_CHANGES, **_PROBLEMS, **_CAUSES, **_OF_THE_PLAN}

"""Of journeys and timetables."""

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "untimed_ferry": "The way includes a ferry whose departures are not known. Check its timetable.",
    "steps_not_known": "This guide's map does not tell steps from streets, so the way may include some.",
    "no_timetable": "This guide has no timetable of public transport, so the way is on foot.",
    "timetable_assumed": (
        "The timetable of {agency} does not cover {day:date}. Its times are those of {like:date}, the same day of the "
        "week: check them before you set out."
    ),
    "timetable_lacking": "The timetable of {agency} does not cover {day:date}, so none of its rides is used.",
}

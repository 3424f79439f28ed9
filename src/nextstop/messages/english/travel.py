"""Of journeys and timetables."""

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "untimed_ferry": "The way includes a ferry whose departures are not known. Check its timetable.",
    "steps_not_known": "This guide's map does not tell steps from streets, so the way may include some.",
    "no_timetable": "This guide has no timetable of public transport, so the way is on foot.",
    "timetable_assumed": (
        "The timetable of {agency} covers only {first:date} to {last:date}. These times are those of the same day of "
        "the week then, so check them before you set out."
    ),
    "ride_access_not_known": "The timetable does not say whether a wheelchair can be taken on {lines}.",
    "timetable_lacking": "The timetable of {agency} does not cover {day:date}, so none of its rides is used.",
}

"""Of journeys and timetables."""

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "by_transit": "by public transport",
    "leg_estimated": "{mode:by}, estimated",
    "ride": "{vehicle:vehicle} {line} towards {headsign}",
    "ride_from_platform": "{ride}, from platform {platform}",
    "ride_every": "{ride}, every {minutes} min",
    "ride_assumed": "{ride}, times not confirmed",
    "get_off": ("Get off at {stop}, the next stop.", "Get off at {stop}, after {count} stops."),
    "vehicle_bus": "Bus",
    "vehicle_tram": "Tram",
    "vehicle_metro": "Metro",
    "vehicle_train": "Train",
    "vehicle_ferry": "Ferry",
    "vehicle_cable_car": "Cable car",
    "vehicle_funicular": "Funicular",
    "vehicle_trolleybus": "Trolleybus",
    "vehicle_monorail": "Monorail",
    "vehicle_coach": "Coach",
    "vehicle_plane": "Flight",
    "vehicle_taxi": "Shared taxi",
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

"""Words that stand inside other sentences: `{mode:by}` with "walk" gives the template of `by_walk`."""

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "text": "{text}",
    "by_walk": "on foot",
    "by_cycle": "by bicycle",
    "by_drive": "by car",
    "meal_lunch": "lunch",
    "meal_dinner": "dinner",
    "every_0": "Mondays",
    "every_1": "Tuesdays",
    "every_2": "Wednesdays",
    "every_3": "Thursdays",
    "every_4": "Fridays",
    "every_5": "Saturdays",
    "every_6": "Sundays",
}

"""The catalogue in English, a file an area. Translations are made from it.

A template names its parameters in braces, with an optional format from `formats.Formats`, as in `{km:distance}`. A
parameter may itself be a sentence. A pair of templates is the singular and the plural, chosen by the parameter `count`.
"""

from nextstop.messages.english import edits, lists, places, plans, reasons, terms, travel

TEMPLATES: dict[str, str | tuple[str, str]] = {
    **terms.TEMPLATES,
    **reasons.TEMPLATES,
    **lists.TEMPLATES,
    **places.TEMPLATES,
    **plans.TEMPLATES,
    **edits.TEMPLATES,
    **travel.TEMPLATES,
}

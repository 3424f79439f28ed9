"""The words of typed opening hours in each language, put into one small vocabulary for `typed_hours` to parse."""

import re
from functools import cache

from nextstop.importing.calendar_names import day_names, month_names, unaccented

DAY_CODES = ("mo", "tu", "we", "th", "fr", "sa", "su")
MONTH_CODES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

# For each language, a word of the vocabulary and the pattern that means it. Patterns have no accents, and the first
# that fits counts. `meal` labels hours that add to the others; "" is a word that changes nothing.
_WORDS = {
    "en": {
        "mo-su": "daily|every ?day|7 days(?: a week)?|all week",
        "mo-fr": "weekdays?",
        "sa-su": "weekends?",
        "ph": "ph|(?:(?:public|bank|federal|national|legal) )?holidays?",
        "allday": "24 ?(?:hours|hrs?)|all day",
        "12pm": "(?:12 ?)?(?:noon|midday)",
        "12am": "(?:12 ?)?midnight",
        "24 dec": "christmas eve",
        "25 dec": "christmas(?: day)?",
        "31 dec": "new year'?s eve",
        "1 jan": "new year'?s(?: day)?",
        "may last mo": "memorial day",
        "sep first mo": "labor day",
        "until": "open (?:late )?(?:until|till?)",
        "also": "and every",
        "-": "to|through|thru|until|till?",
        "closed": "closed|off",
        "except": "except",
        **{ordinal: ordinal for ordinal in ("first", "second", "third", "fourth", "last")},
        "meal": r"(?:breakfast|brunch|lunch|dinner|bar|late night)(?: menu)?|booth|tickets(?: for \w+ performances)?",
        "": "open|opens|opening|hours|from|on|and|in|the|every|of (?:the|each|every) month|of|year-round|all year",
        "mo": "m",
        "we": "w|weds",
        "fr": "f",
    },
    "es": {
        "mo-su": "todos los dias|(?:a )?diario|diariamente",
        "mo-fr": "(?:dias )?laborables|entre semana",
        "sa-su": "fin(?:es)? de semana",
        "ph": "(?:dias )?(?:festivos?|feriados?)",
        "allday": "(?<!a )(?<!a las )(?<!-)24 ?horas|todo el dia",
        "12pm": "mediodia",
        "12am": "medianoche",
        "-": "a|al|hasta",
        "closed": "cerrad[oa]s?|cierra|descanso",
        "except": "excepto|salvo|menos",
        "meal": "desayunos?|almuerzos?|comidas?|cenas?|mananas?|tardes?",
        "h": "horas|hrs?|hs",
        "": "abiert[oa]|abre|horarios?|de|del|desde|el|la|las|los|y|en|todo el ano",
        **dict(zip(DAY_CODES, "lmxjvsd", strict=True)),
    },
    "fr": {
        "mo-su": "tous les jours|tlj|7 ?j(?:ours)? ?(?:/|sur) ?7j?",
        "mo-fr": "en semaine",
        "sa-su": "week-?ends?",
        "ph": "(?:jours? )?feries?",
        "allday": "24 ?h(?:eures)? ?(?:/|sur) ?24h?",
        "12pm": "midi",
        "12am": "minuit",
        "-": "jusqu'au?|a|au",
        "closed": "fermee?s?|fermeture(?: hebdomadaire| annuelle)?",
        "except": "sauf|excepte|hors",
        "meal": "petit[- ]dejeuner|dejeuner|diner",
        "h": "heures?",
        "": "ouverte?|ouverture|horaires?|de|d|du|le|les|et|en|toute l'annee",
    },
    "de": {
        "mo-su": "taglich|taeglich|tgl|tagl|jeden tag",
        "mo-fr": "wochentags",  # "werktags" includes Saturday in law, but not on every door
        "sa-su": "wochenenden?",
        "su": "sonn-(?= )",
        "ph": "(?:gesetzlichen? )?feiertag(?:s|en?)?",
        "allday": "24 stunden|rund um die uhr",
        "12am": "mitternacht",
        "-": "bis",
        "closed": "geschlossen|ruhetage?",
        "except": "ausser",
        "meal": "fruhstuck|mittagessen|abendessen|mittags|abends",
        "h": "uhr",
        "": "geoffnet|offnungszeiten|von|vom|zum|und|sowie|am|an|im|jeweils|ganzjahrig",
        "sa": "sonnabends?",
    },
    "it": {
        "mo-su": "tutti i giorni|ogni giorno",
        "sa-su": "fine settimana|weekend",
        "ph": "(?:giorni )?festivi",
        "allday": "24 ore(?: su 24)?|h24",
        "12pm": "mezzogiorno",
        "12am": "mezzanotte",
        "-": "a|al|alla|alle",
        "closed": "chius[oa]|(?:giorno di )?(?:chiusura|riposo)(?: settimanale)?",
        "except": "tranne|eccetto|esclus[oia]",
        "meal": "colazione|pranzo|cena|mattina|pomeriggio",
        "": "apert[oa]|orario?|ore|da|dal|dalla|dalle|il|la|i|e|tutto l'anno",
    },
    "pt": {
        "mo-su": "todos os dias|diariamente",
        "mo-fr": "dias uteis",
        "sa-su": "(?:fins|fim|finais) de semana",
        "ph": "feriados?",
        "allday": "(?<!as )(?<!-)24 ?horas|todo o dia",
        "12pm": "meio-dia",
        "12am": "meia-noite",
        "-": "ate(?: as?| ao)?|as(?= [0-9])|a|ao",
        "closed": "fechad[oa]|encerrad[oa]|encerra|fecha",
        "except": "exceto|excepto|salvo",
        "meal": "almoco|jantar|manha|tarde",
        "h": "horas|hrs?|hs",
        "": "abert[oa]|horario|de|da|das|do|as|aos|nas|nos|e|em|todo o ano",
        **{code: f"{number}a" for number, code in enumerate(DAY_CODES[:5], 2)},  # 2ª is Monday
    },
}
_SHARED = {"am": "am", "pm": "pm", "h": "h", "?": "(?<!\\d)[a-z]+"}
_MARKS = {
    r"[‐-―−~]": "-",
    "’": "'",
    r"(?<=[\d ])([ap])\. ?m\b\.?": r"\1m",
    r"[- ]feiras?\b": "",
    r"\b(\d\d?)(?:st|nd|rd|th|er|o)\b": r"\1",
    r"[^\S\n]+": " ",
    r"\n": ";",
}
# Remarks that cannot shorten the hours in which the doors are open.
_TOPIC = (
    r"last (?:entry|admission|elevator|lift|orders?)|(?:limited|full) menu|members?(?: hours| only)|no guided tours"
    r"|ultim[oa] (?:acceso|entrada|ingresso)|derniere (?:entree|admission)|letzter einlass"
)
_ASIDE = re.compile(rf"\((?:{_TOPIC})[^()]*\)|(?:{_TOPIC})(?:[^,;().]|\.(?=\d))*")


def translated(text: str, language: str) -> str:
    """A word that the language lacks becomes a question mark."""
    text = unaccented(text)
    for mark, meaning in _MARKS.items():
        text = re.sub(mark, meaning, text)
    pattern, meanings = _vocabulary(language)
    return " ".join(pattern.sub(lambda word: meanings[word.lastindex or 0], _ASIDE.sub("", text)).split())


@cache
def _vocabulary(language: str) -> tuple[re.Pattern[str], list[str]]:
    """One pattern, and the meaning of each of its groups. A full stop after a name is part of its abbreviation."""
    days = [(DAY_CODES[day], rf"{name}(?:'?s)?\.?") for name, day in day_names(language).items()]
    months = [(MONTH_CODES[month - 1], rf"{name}\.?") for name, month in month_names(language).items()]
    words = [*_WORDS[language].items(), *days, *months, *_SHARED.items()]
    choices = "|".join(f"({pattern})" for _, pattern in words)
    return re.compile(rf"(?<![a-z])(?:(?<!\d)|(?=h|uhr))(?:{choices})(?![a-z])'?"), ["", *(word for word, _ in words)]

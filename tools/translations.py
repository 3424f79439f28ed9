"""Bring messages/locales/ up to date with the source. `python tools/translations.py pt` also starts a new file."""

import sys
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

import nextstop
from nextstop.messages.english import TEMPLATES
from nextstop.messages.languages import LOCALES, languages

WEB = Path(nextstop.__file__).parent / "service" / "web"
_KEYWORDS, _OPTIONS = {"t": (1,), "tn": (1, 2)}, {"parse_template_string": True, "jsx": False}


def wanted():
    """The server's sentences have their code as context; the page's have none."""
    template = Catalog(project="nextstop")
    for code, english in TEMPLATES.items():
        template.add(english, context=code)
    for file in sorted(file for part in ("traveller", "map") for file in (WEB / part).rglob("*.js")):
        for _, english, *_ in extract_from_file("javascript", file, _KEYWORDS, options=_OPTIONS):
            template.add(english, locations=[(file.relative_to(WEB).as_posix(), None)])
    return template


def update(language):
    file = LOCALES / f"{language}.po"
    catalogue = Catalog(language, project="nextstop", header_comment="", fuzzy=False)
    if file.exists():
        with file.open("rb") as old:
            catalogue = read_po(old, language)
    catalogue.update(wanted(), no_fuzzy_matching=True, update_creation_date=False)
    with file.open("wb") as new:
        write_po(new, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    missing = [entry for entry in catalogue if entry.id and not (entry.string and all(entry.string))]
    print(f"{file.name}: {len(missing)} of {len(catalogue)} to translate")


if __name__ == "__main__":
    for each in dict.fromkeys([*languages()[1:], *sys.argv[1:]]):
        update(each)

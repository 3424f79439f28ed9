import re
import runpy
from pathlib import Path

import polars as pl
import pytest
from babel.messages.pofile import read_po

import nextstop
from nextstop.messages import say
from nextstop.messages.languages import LOCALES, languages, translated

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "translations.py"))


def parameters(*templates):
    return {found for template in templates for found in re.findall(r"\{[^}]*\}", template)}


def forms(text):
    return [text] if isinstance(text, str) else text


@pytest.mark.parametrize("language", ["de", "es", "fr", "ja"])
def test_every_sentence_is_translated_with_its_own_parameters(language):
    assert language in languages()
    with (LOCALES / f"{language}.po").open("rb") as file:
        catalogue = read_po(file, language)
    for wanted in filter(lambda entry: entry.id, TOOL["wanted"]()):
        found = catalogue.get(forms(wanted.id)[0], wanted.context)
        assert found, f"{wanted.id!r} is new: run tools/translations.py"
        assert all(forms(found.string)), wanted.id
        assert parameters(*forms(found.string)) <= parameters(*forms(wanted.id)), wanted.id


@pytest.mark.parametrize(
    ("why", "language", "text"),
    [
        (say("near", km=1.25), "de", "1,2 km entfernt"),
        (say("popular", visitors=12345), "de", "beliebt: 12.345 Besucher"),
        (say("habit", count=1), "fr", "vous êtes déjà venu ici"),
        (say("habit", count=4), "es", "has estado aquí 4 veces"),
        (say("closed_weekly", weekdays=[0, 1]), "es", "cerrado los lunes y los martes"),
        (say("closed_on", days=["2027-12-25"]), "ja", "2027/12/25は休み"),
        (say("habit", count=4), "fi", "you have been here 4 times"),
        ({"code": "near", "params": {}, "text": "as it came"}, "de", "as it came"),
    ],
)
def test_numbers_dates_plurals_and_lists_follow_the_language(why, language, text):
    assert translated(why, language)["text"] == text


def test_a_list_gives_the_readers_name_with_the_local_one_beside(tmp_path, cli):
    places = pl.DataFrame(
        {
            "place_id": ["dom"],
            "name": "Tuomiokirkko",
            "name:de": "Dom",
            "lat": 60.17,
            "lon": 24.95,
            "category": "Church",
        }
    )
    far = pl.DataFrame({"place_id": ["far"], "lat": 60.3, "lon": 24.95})
    guide = nextstop.Guide.create(tmp_path / "guide", pl.concat([places, far], how="diagonal"))
    here = {"near": (60.17, 24.94), "at": None, "k": 1}
    (german,), (plain,) = guide.recommend(lang="de-AT", **here), guide.recommend(**here)
    assert (german.name, german.local_name, german.reasons[0]) == ("Dom", "Tuomiokirkko", "550 m entfernt")
    assert (plain.name, plain.local_name, plain.reasons[0]) == ("Tuomiokirkko", None, "550 m away")
    assert cli("next", guide.path, "--only", "dom", "--at", "any", "--lang", "de", "--json").json[0]["name"] == "Dom"
    with pytest.raises(nextstop.RequestError, match="language's code"):
        guide.recommend(lang="../de")


def test_a_name_in_a_script_that_the_reader_may_not_know_gives_way_to_the_english_one(tmp_path):
    places = pl.DataFrame({"place_id": ["a", "b"], "name": ["金閣寺", "Café Kō"], "name:en": ["Kinkaku-ji", "Ko's"]})
    guide = nextstop.Guide.create(tmp_path / "guide", places)
    names = {lang: {each.name for each in guide.recommend(at=None, lang=lang)} for lang in ("de", "ja")}
    assert names == {"de": {"Kinkaku-ji", "Café Kō"}, "ja": {"金閣寺", "Café Kō"}}

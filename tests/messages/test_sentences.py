import json
import re
from pathlib import Path

import pytest

import nextstop
from nextstop.messages import say
from nextstop.messages.english import TEMPLATES

NIGHT = "2027-04-03T22:00:00+09:00/2027-04-04T01:30:00+09:00"


@pytest.mark.parametrize(
    ("why", "text"),
    [
        (say("near", km=0.004), "10 m away"),
        (say("near", km=0.99), "990 m away"),
        (say("near", km=1), "1.0 km away"),
        (say("near", km=1234.4), "1,234 km away"),
        (say("habit", count=1), "you have been here before"),
        (say("habit", count=3), "you have been here 3 times"),
        (say("closed_weekly", weekdays=[0, 1, 6]), "closed on Mondays, Tuesdays and Sundays"),
        (say("hours_known", spans=[NIGHT]), "open 22:00–01:30"),
        (say("follows", place="{km} {0}"), "often follows {km} {0}"),
        (
            say("closed_and", closed=say("closed_on", days=["2027-12-25"]), otherwise=say("no_way", mode="walk")),
            "closed on 2027-12-25; on the other days, no street leads there on foot; it may need a ferry",
        ),
    ],
)
def test_a_code_and_its_parameters_become_words(why, text):
    assert why["text"] == text
    assert json.loads(json.dumps(why)) == why


def test_every_code_that_the_source_says_is_in_the_catalogue():
    source = "".join(file.read_text() for file in Path(nextstop.__file__).parent.rglob("*.py"))
    said = set(re.findall(r'\bsay\(\s*"(\w+)"', source))
    assert len(said) > 50
    assert said <= set(TEMPLATES)


def test_lists_and_plans_give_their_sentences_as_data_too(trained):
    suggestions = trained.recommend("u3")
    plan = trained.plan(suggestions[0].place_id, "2027-04-03")
    explained = [(each.reasons, each.why) for each in (*suggestions, *plan.days[0].stops)] + [(plan.notes, plan.why)]
    assert sum(len(why) for _, why in explained) > 10
    for words, why in explained:
        assert words == [say(each["code"], **each["params"])["text"] for each in why]

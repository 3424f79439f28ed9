from dataclasses import asdict
from datetime import datetime

import pytest
from support.tables import guide_of, street, walks


def test_from_files_to_a_list(tmp_path, cli):
    street().write_csv(tmp_path / "places.csv")
    walks("ab", "ab", "ab").write_parquet(tmp_path / "visits.parquet")
    guide = tmp_path / "guide"
    assert (
        cli("import", guide, "--places", tmp_path / "places.csv", "--visits", tmp_path / "visits.parquet").status == 0
    )
    assert "Not trained" in cli("info", guide).out
    assert "served by" in cli("train", guide).out
    info = cli("info", guide, "--json").json
    assert (info["places"], info["visits"], info["users"], info["timezone"]) == (6, 6, 3, "Europe/Helsinki")
    assert "Place B" in cli("next", guide, "--visited", "Place A", "--at", "any", "-k", 1).out


def test_the_command_line_and_the_library_agree(trained, cli):
    options = "--user u7 --visited p3 --visited p4 --near 60.17,24.94 --at 2025-06-01T14:00 --revisits -k 5"
    request = {"visited": ["p3", "p4"], "near": (60.17, 24.94), "at": datetime(2025, 6, 1, 14), "revisits": True}
    expected = [asdict(suggestion) for suggestion in trained.recommend("u7", k=5, **request)]
    assert cli("next", trained.path, *options.split(), "--json").json == expected


def test_ids_and_positions_may_start_with_a_minus(tmp_path, cli):
    guide = guide_of(tmp_path, street(["-2DW", "b"], lat=[-37.8, -37.81], lon=[145.0, 145.0]))
    (found,) = cli("next", guide.path, "--visited", "-2DW", "--near", "-37.81,145", "--json").json
    assert (found["place_id"], found["distance_km"]) == ("b", 0)


def test_an_unknown_visitor_is_answered_as_new_with_a_word_of_it(trained, cli):
    stranger, known = (cli("next", trained.path, "--user", user, "--at", "any", "--json") for user in ("U7", "u7"))
    assert stranger.json == cli("next", trained.path, "--at", "any", "--json").json != known.json
    assert ("new visitor" in stranger.err, known.err) == (True, "")


def test_a_wish_that_nothing_matches_is_told(tmp_path, cli):
    guide = guide_of(tmp_path, street("ab", category=["Museum", "Park"]))
    assert ["No place" in cli("next", guide.path, "--like", wish).err for wish in ("sushi", "museum")] == [True, False]


def test_a_value_with_spaces_is_told_to_take_quotes(cli):
    ran = cli("next", "kyoto", "--near", "35.01,", "135.77")
    assert (ran.status, "135.77" in ran.err, "Put quotes" in ran.err) == (2, True, True)


def test_a_commands_own_help_says_more_than_the_list(cli):
    assert ["cannot be undone" in cli(*words, "--help").out for words in ([], ["forget"])] == [False, True]


def test_a_copy_is_reported_as_json_too(tmp_path, cli):
    guide, target = guide_of(tmp_path, street("a")), tmp_path / "second"
    assert cli("copy", guide.path, target, "--json").json == {"copy": str(target)}


def test_names_stay_text_in_the_terminal(tmp_path, cli):
    guide = guide_of(tmp_path, street("a", name=["[/bold] :smile: \x1b[2J 金閣寺"]))
    out = cli("next", guide.path).out
    assert "[/bold] :smile:" in out
    assert "金閣寺" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("next GUIDE --near 60", "latitude and a longitude"),
        ("next GUIDE -k many", "many"),
        ("next GUIDE --at tomorrow", "2027-04-03"),
        ("next missing", "no guide at"),
        ("train GUIDE --model best", "no model 'best'"),
        ("evaluate GUIDE --report missing/report.html", "folder that exists"),
        ("nxt GUIDE", "next"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(trained, cli, arguments, message):
    ran = cli(*(trained.path if word == "GUIDE" else word for word in arguments.split()))
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert ran.err.count("\n") == 1

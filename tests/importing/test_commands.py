"""Importing into a guide's folder and exporting from it, by the library and the command line."""

import csv
import stat

import polars as pl
import pytest

import nextstop
from nextstop.importing.account import RejectedRowsWarning

PLACES = "place_id,name,lat,lon\n-a,=1+1,-33.86,151.21\nb,@home,-33.87,151.2\nc,'=x,-33.88,151.2\n"
VISITS = "user_id,place_id,time,text\nu,-a,2024-03-01 10:00,=cmd()\nv,b,2024-03-02 10:00,\nv,c,=NOW(),\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def cells(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture
def guide(tmp_path, saved):
    with pytest.warns(RejectedRowsWarning, match="rejected 1 row.*line 4, column 'time'"):
        return nextstop.Guide.create(tmp_path / "guide", saved(PLACES), saved(VISITS))


def test_rejected_rows_go_to_a_private_file_in_the_guide(guide):
    (file,) = (guide.path / "rejected").iterdir()
    assert str(file) == guide.last_import.rejects_file
    assert [(row["line"], row["column"], row["value"]) for row in cells(file)] == [("4", "time", "'=NOW()")]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_the_rejects_file_never_replaces_another_kind_of_file(guide, saved, tmp_path):
    visits = saved(VISITS)
    with pytest.raises(nextstop.InputError, match="no list of rejected rows"):
        guide.add(visits=visits, rejects=visits)
    for _ in range(2):
        guide.add(visits=visits, rejects=tmp_path / "bad.csv", dry_run=True)
    assert (visits.read_text(), len(cells(tmp_path / "bad.csv"))) == (VISITS, 1)


def test_a_dry_run_and_a_failed_import_change_nothing(guide, cli, saved, tmp_path):
    before = contents(guide.path)
    dry = cli("import", guide.path, "--visits", saved(VISITS.replace("2024", "2023")), "--dry-run", "--json").json
    assert (dry["visits"], dry["rejected"], dry["first_day"]) == (4, 1, "2023-03-01")
    failed = cli("import", guide.path, "--places", saved("id\nnew\n"), "--visits", saved("who,when\n1,2\n"))
    assert (failed.status, failed.out) == (2, "")
    assert "no column for user_id" in failed.err
    assert contents(guide.path) == before
    assert cli("import", tmp_path / "other", "--places", saved(PLACES), "--dry-run").status == 0
    assert not (tmp_path / "other").exists()


def test_the_command_takes_several_files_and_every_declaration(cli, saved, tmp_path):
    visits = [saved(f"quem;sítio;dia;nota\nu;{place};01/02/2024;{stars}\n") for place, stars in [("b", 10), ("c", -1)]]
    columns = [f"--column={pair}" for pair in ("user_id=quem", "place_id=sítio", "time=dia", "rating=nota")]
    declared = ["--missing", "-1", "--rating-scale", "0,10", "--month-first", "--around", "-33.88,151.2,1.5"]
    ran = cli("import", tmp_path / "g", "--places", saved(PLACES), "--visits", *visits, *columns, *declared)
    assert "user_id = 'quem'" in ran.out
    assert "Time zone: Australia/Sydney" in ran.out
    info = cli("info", tmp_path / "g", "--json").json
    assert [info[key] for key in ("places", "visits", "ratings", "first_day")] == [2, 2, 1, "2024-01-02"]


def test_an_unknown_option_is_named(guide, saved):
    with pytest.raises(nextstop.InputError, match=r"no option 'time_zone'.*timezone"):
        guide.add(saved(PLACES), time_zone="UTC")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"day_first": "no"}, "True or False"),
        ({"columns": {"name": None}}, "maps fields to headers"),
        ({"rating_scale": 10}, "lowest and then its highest"),
        ({"around": ("60", "24", "5")}, "a radius in km"),
        ({"encoding": 1252}, "no encoding"),
        ({"rejects": 5}, "not a path"),
    ],
)
def test_an_option_of_the_wrong_kind_is_named(tmp_path, saved, option, cause):
    with pytest.raises(nextstop.InputError, match=cause):
        nextstop.Guide.create(tmp_path / "guide", saved(PLACES), **option)


def test_a_number_may_stand_for_an_empty_cell_and_none_for_a_default(guide, saved):
    visits = saved("user_id,place_id,time,rating\nw,b,2024-03-05,-1\n")
    assert guide.add(visits=visits, missing=-1, columns=None).files[0].kept == 1


def test_a_column_named_for_one_table_is_believed(guide, saved):
    visits = saved("user_id,place_id,time,name\nu,d,2024-03-05,Zoo\nv,d,2024-03-06,The zoo\n")
    guide.add(visits=visits, columns={"visits.name": "name"})
    assert guide.place("d").name == "Zoo"


def test_a_tilde_is_the_home_folder_or_else_part_of_a_name(guide, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    cli("export", guide.path, "--lists=~/lists.csv")
    assert (tmp_path / "home" / "lists.csv").exists()
    (tmp_path / "~$places.csv").write_text(PLACES)
    assert guide.add("~$places.csv").files[0].updated == 3


def test_exported_text_is_never_a_formula(guide, cli, tmp_path):
    places, visits, lists = cli(
        "export", guide.path, "--tables", tmp_path, "--lists", tmp_path / "l.csv", "--json"
    ).json["files"]
    assert [(row["place_id"], row["name"], row["lat"]) for row in cells(tmp_path / "places.csv")] == [
        ("'-a", "'=1+1", "-33.86"),
        ("b", "'@home", "-33.87"),
        ("c", "''=x", "-33.88"),
    ]
    assert cells(tmp_path / "visits.csv")[0]["text"] == "'=cmd()"
    assert "'=1+1" in [row["name"] for row in pl.read_csv(lists).to_dicts()]
    again = nextstop.Guide.create(tmp_path / "again", places, visits)
    assert again.recommend("u", at=None) == guide.recommend("u", at=None)


def test_an_export_replaces_files_only_when_told_to(guide, cli, tmp_path):
    (tmp_path / "visits.csv").write_text("mine")
    assert "--overwrite" in cli("export", guide.path, "--tables", tmp_path).err
    assert (tmp_path / "visits.csv").read_text() == "mine"
    assert cli("export", guide.path, "--tables", tmp_path, "--overwrite").status == 0
    assert len(cells(tmp_path / "visits.csv")) == 2


def test_every_visitor_gets_the_list_that_recommend_gives(trained):
    lists = trained.recommend_all(k=3)
    assert lists["user_id"].n_unique() == trained.info()["users"]
    for (user,), rows in list(lists.group_by("user_id", maintain_order=True))[::50]:
        expected = [(place.place_id, place.score) for place in trained.recommend(user, at=None, k=3)]
        assert (rows.select("place_id", "score").rows(), rows["rank"].to_list()) == (expected, [1, 2, 3])


YELP = "yelp_academic_dataset_"
PORTUGUESE = "place_id=atracao_id place_id=estabelecimento_id name=nome user_id=usuario time=data_visita"
PORTUGUESE += " rating=nota text=conteudo"
PUBLISHED = {  # arguments; then places, visits and rejected rows
    "yelp-2015": (f"--places @{YELP}business.json --visits @{YELP}review.json @{YELP}tip.json", (500, 600, 0)),
    "yelp-2022": (f"--places @{YELP}business.json --visits @{YELP}review.json --city Philadelphia", (194, 1904, 0)),
    "foursquare": ("--visits @dataset_TSMC2014_TKY.csv", (4331, 8235, 1)),
    "gowalla": ("--places @gowalla_venues.csv --visits @gowalla_events.csv.gz", (31918, 19999, 0)),
    "flickr": ("--places @POI-Pert.csv --visits @userVisits-Pert-allPOI.csv", (24, 976, 0)),
    "overture": ("--places @places.parquet", (3425, 0, 0)),
    "tripadvisor-export": (
        "--places @atracoes.csv --visits @avaliacoes-atracoes.csv --missing indef "
        + " ".join(f"--column {pair}" for pair in PORTUGUESE.split()),
        (30, 4165, 97),
    ),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_real_samples_import_and_answer(shared, cli, tmp_path, name):
    words, expected = PUBLISHED[name]
    arguments = [shared / "data/formats" / name / word[1:] if word[0] == "@" else word for word in words.split()]
    account = cli("import", tmp_path, *arguments, "--json").json
    assert (account["places"], account["visits"], account["rejected"]) == expected
    assert len(cli("next", tmp_path, "--at", "any", "--json").json) == 10


def test_a_map_brings_its_places_and_streets(shared, cli, tmp_path):
    account = cli("import", tmp_path, "--places", shared / "data/formats/osm/monaco.osm.pbf", "--json").json
    assert account["timezone"] == "Europe/Monaco"
    assert len(list(tmp_path.glob("parts/streets-*"))) == 1

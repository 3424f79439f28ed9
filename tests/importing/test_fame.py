import gzip

import polars as pl
import pytest

import nextstop
from nextstop import InputError

PLACES = pl.DataFrame(
    {
        "place_id": ["hall", "tower", "yard"],
        "category": "Museum",
        "wikidata": ["Q1", "Q22", None],
        "importance": [0.6, 0.4, 0.3],
    }
)


def order(guide):
    return [each.place_id for each in guide.recommend(at=None, variety=0)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("qrank.csv.gz", gzip.compress(b"Entity,QRank\nQ22,900000\nQ2,5000000\nQ1,900\n")),
        ("views.csv", b'\xef\xbb\xbfid,label,views\r\nQ22,Tower 7,"900,000"\r\nQ1,Hall,900\r\n'),
        ("views.tsv", b"http://www.wikidata.org/entity/Q22\t9e5\nhttp://www.wikidata.org/entity/Q1\t900\n"),
    ],
    ids=["QRank", "spreadsheet", "query"],
)
def test_counts_move_importance_and_outlast_the_next_import(tmp_path, name, content):
    guide = nextstop.Guide.create(tmp_path / "guide", PLACES)
    assert order(guide) == ["hall", "tower", "yard"]
    (tmp_path / name).write_bytes(content)
    assert "2 of the 2 places" in str(guide.add(fame=tmp_path / name))
    guide.add(PLACES)
    assert order(guide) == ["tower", "yard", "hall"]


def test_a_table_that_tells_nothing_is_refused_or_pointed_out(tmp_path):
    guide = nextstop.Guide.create(tmp_path / "guide", PLACES)
    assert "changes nothing" in str(guide.add(fame=pl.DataFrame({"id": ["Q5"], "views": [3]})))
    (tmp_path / "names.csv").write_text("name,views\nTower,5\n")
    for name, message in (("names.csv", "has no counts"), ("absent.csv", "no file")):
        with pytest.raises(InputError, match=message):
            guide.add(fame=tmp_path / name)

import gzip
import json

import polars as pl
import pytest

from nextstop.core.errors import InputError
from nextstop.importing import limits

HEADER = "user_id,place_id,time,rating,text\n"
GOOD = "u,a,2024-03-01,4,fine\n"


def test_rejected_rows_have_their_line_in_the_file(imported):
    lines = [
        "Our visits",
        "",
        HEADER.strip(),
        'u,a,2024-03-01,4,"two',
        'lines"',
        "",
        ",a,2024-03-02,4,",
        "u,a,soon,4,",
        "u,a,2024-03-03,great,",
        "u,a,2024-03-04,0,",
        "u,a,2024-03-05,4,nice, but far",
        "u,a,2024-03-06,4",
    ]
    result = imported(visits="\r\n".join([*lines, ""]), force=True)
    assert result.rejected == [(7, "user_id"), (8, "time"), (9, "rating"), (10, "rating"), (11, None)]
    assert result["text"] == ["two\nlines", None]
    assert json.loads(result.account.rejected_rows["row"][1])["time"] == "soon"


def test_a_stray_quotation_mark_costs_one_line(imported):
    rows = 'u,a,2024-03-02,4,"oops\n' + GOOD + 'u,b,2024-03-03,4,"ok" \nu,b,2024-03-04,4,"Wow" is the word\n'
    result = imported(visits=HEADER + rows)
    assert result.rejected == [(2, None)]
    assert result["text"] == ["fine", "ok", '"Wow" is the word']


@pytest.mark.parametrize(
    "content",
    [
        HEADER + GOOD + "u,b,2024-03-1",
        HEADER + GOOD + 'u,b,2024-03-12,4,"It was',
        '\n{"user_id": "u", "place_id": "a", "time": "2024-03-01"}\n{"user_id": "u", "pla',
    ],
)
def test_a_file_that_breaks_off_is_reported(imported, content):
    result = imported(visits=content)
    assert (len(result.visits), result.rejected) == (1, [(3, None)])
    assert "cut off" in str(result.account)


def test_json_lines_may_change_their_keys_and_types(imported):
    lines = [{"user_id": 1, "place_id": "a", "time": "2024-03-01", "x": {"y": 1}}] * 200
    lines += [[1], {"user_id": "007", "place_id": "a", "time": 1710410400, "x": float("nan"), "rating": 2}]
    result = imported(visits="\n".join(map(json.dumps, lines)))
    assert (result["user_id"], result["rating"], result.rejected) == (["1", "007"], [None, 2], [(201, None)])


def test_json_lines_as_they_are_pasted(imported):
    pasted = '```json\r# places\r{"id": "a", "name": "Cafe\u0301\u00a0Ekberg",}\r{"id": "b"},\r```'
    assert imported(pasted).tables.places[:, :2].rows() == [("a", "Caf\u00e9 Ekberg"), ("b", None)]


def test_joined_files_and_a_row_of_totals(imported):
    result = imported(visits=HEADER + GOOD + HEADER + "v,a,2024-03-01,5,\nTotal,,,9,\n")
    assert (result["user_id"], result.rejected) == (["u", "v"], [(5, None)])


def test_an_import_that_rejects_most_rows_stops_unless_forced(imported):
    half, most = (HEADER + GOOD + "u,a,never,,\n" * count for count in (3, 4))
    assert imported(visits=half).account.rejected == 3
    with pytest.raises(InputError, match=r"(?s)4 of 7 rows.*visits.csv, line 3, column 'time': 'never'.*--force"):
        imported(visits=most)
    assert imported(visits=most, force=True).account.visits == 1
    assert "would stop" in imported(visits=most, dry_run=True).account.warnings[0]


@pytest.mark.parametrize(
    ("places", "options", "message"),
    [
        ("", {}, "is empty"),
        ("place_id,name\n", {}, "needs places"),
        ("tunnus,nimi\n1,Forte\n", {}, "no column for place_id.*'tunnus', 'nimi'.*--column place_id=HEADER"),
        ("place_id,lat,lat\na,1,2\n", {}, "two columns called 'lat'"),
        ("place_id\na\n", {"columns": {"name": "nome"}}, "no file has a column 'nome'"),
        ("place_id\na\n", {"columns": {"nome": "name"}}, "no field 'nome'"),
        ("place_id\na\n", {"city": "Espoo"}, "--city needs a column"),
        ("place_id,city\na,Espoo\n", {"city": "Espo"}, "(?s)needs places.*most alike are 'Espoo'"),
        ("place_id\na\n", {"encoding": "klingon"}, "klingon"),
        ("place_id\na\n", {"rating_scale": (5, 1)}, "lowest and then its highest"),
        (gzip.compress(b"place_id\n" + b"a\n" * 999, mtime=0)[:-9], {}, "cannot be unpacked"),
        (b"PAR1 and no more", {}, "damaged Parquet"),
        (b"\xd0\xcf\x11\xe0 and no more", {}, "cannot be read as a workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "is not text"),
        (b'{"id": "a"}\n{"id": "caf\xe9"}\n', {}, "line 2: this is not UTF-8"),
        ('[{"id": "a"},\n{"id" "b"}]', {}, "not valid JSON.*line 2"),
        (pl.DataFrame({"place_id": [[1]]}), {}, "column 'place_id'.*List"),
        ({"place_id": ["a"]}, {}, "given as dict"),
        (None, {}, "nothing to import"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_message_names_the_cause(imported, places, options, message):
    with pytest.raises(InputError, match=message):
        imported(places, **options)


def test_a_wrong_path(imported, tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        imported(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        imported(tmp_path)


LONG = "x" * (limits.FIELD_CHARACTERS + 1)
DEEP = "[" * 100_000 + "]" * 100_000
PAST_LIMITS = {
    "field": (lambda: f"id,name\na,b\nc,{LONG}\n", "line 3, column 'name': a field"),
    "quoted field": (lambda: f'id,name\na,b\nc,"{LONG}"\n', "line 3: a field"),
    "JSON field": (lambda: json.dumps({"id": "a", "name": LONG}), "line 1, column 'name': a field"),
    "line": (lambda: gzip.compress(b"id\n" + b"x" * 2 * limits.LINE_BYTES, 1), "line 2: the line"),
    "JSON line": (lambda: b'{"id": "a"}\n{"id": "' + b"x" * 2 * limits.LINE_BYTES, "line 2: the line"),
    "nesting": (lambda: f'{{"id": "a"}}\n{{"id": "b", "x": {DEEP}}}\n', "line 2: the nesting"),
    "nesting in a document": (lambda: DEEP, "the nesting"),
    "cells": (lambda: "id" + ",x" * 1_999 + "\na" * 100_001, "the table"),
    "columns": (lambda: "id" + ",x" * limits.COLUMNS + "\n", "line 1: the table"),
}


@pytest.mark.parametrize("case", PAST_LIMITS)
def test_input_past_a_limit_is_refused(imported, case):
    content, message = PAST_LIMITS[case]
    with pytest.raises(InputError, match=f"{message} is past the limit of"):
        imported(content())


def test_input_at_the_limits_is_read(imported):
    assert imported(f'id,name\na,"{LONG[1:]}"\n').places["a"]["name"] == LONG[1:]
    assert imported(json.dumps({"id": "a", "name": "[" * 999})).places["a"]["name"] == "[" * 999


def test_the_account_spells_out_control_characters(imported):
    result = imported(visits="user,place,time,\x1b[2Jx\nu,a,2024-03-01,\nu,a,\x1b[31m,\n")
    assert "\x1b" not in str(result.account)

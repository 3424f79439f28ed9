"""Files in other languages, dates in parts, check-ins in a wrapper, and reviews that come again."""

import json

import polars as pl
import pytest
from xlsxwriter import Workbook

from nextstop import InputError

REVIEWS = "review_id,user,place,date,stars,text\nr1,u,a,2025-03-01,2,{}\nr2,u,b,2025-03-02,5,Fine\n"


def test_a_corrected_review_replaces_the_old_one(imported):
    first = imported(visits=REVIEWS.format("Dul"))
    again = imported(None, REVIEWS.format("Dull").replace(",2,", ",3,"), into=first)
    assert (again["rating"], again["text"]) == ([3, 5], ["Dull", "Fine"])
    assert (again.account.files[0].updated, again.account.files[0].skipped) == (1, 1)
    without_text = imported(None, "review_id,user,place,date,stars\nr1,u,a,2025-03-01,4\n", into=again)
    assert (without_text["rating"], without_text["text"]) == ([4, 5], ["Dull", "Fine"])


def checkin(number, venue):
    place = {"id": venue, "name": f"Hall {venue}", "location": {"lat": 60.17, "lng": 24.94}}
    place["categories"] = [{"name": "Museum"}]
    return {"id": f"c{number}", "createdAt": 1_710_410_400 + 86_400 * number, "timeZoneOffset": 120, "venue": place}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda items: items, lambda items: {"meta": {}, "response": {"checkins": items}}])
def test_one_persons_checkins_in_a_wrapper(imported, wrap, indent):
    export = json.dumps(wrap({"count": 2, "items": [checkin(0, "x"), checkin(1, "y")]}), indent=indent)
    result = imported(None, export, user="ada")
    assert (result["user_id"], result["place_id"], result["visit_id"]) == (["ada"] * 2, ["x", "y"], ["c0", "c1"])
    assert result["local"] == ["2024-03-14 12:00:00", "2024-03-15 12:00:00"]
    assert [result.places["y"][name] for name in ("name", "category", "lat")] == ["Hall y", "Museum", 60.17]
    unnamed = imported(None, export)
    assert unnamed["user_id"] == ["me", "me"]
    assert "--user" in str(unnamed.account)


def test_a_wrapper_may_name_the_visitor(imported):
    export = {"user_id": "bo", "visits": [{"place_id": "a", "time": "2025-01-02"}]}
    assert imported(visits=json.dumps(export))["user_id"] == ["bo"]


def test_a_sentence_full_of_commas_is_not_taken_for_the_header(imported):
    table = 'TUNNUS;NIMI;KUVAUS\n1;Majakka;"karttoja, kelloja, laivoja, lippuja, rahoja"\n2;Mylly;vanha\n'
    with pytest.raises(InputError, match="'TUNNUS', 'NIMI'"):
        imported(table)
    assert list(imported(table, columns={"place_id": "TUNNUS"}).places) == ["1", "2"]


def test_places_without_names_are_pointed_out(imported):
    assert "without a name" in str(imported("id,Kohde\n1,Mylly\n").account)
    assert "'Kohde' holds the names" in str(imported("id,Kohde\n1,Mylly\n").account)
    assert "without a name" not in str(imported().account)


@pytest.mark.parametrize(
    "headers",
    [
        "CÓDIGO;NOMBRE;CATEGORÍA;LATITUD;LONGITUD;HORARIO",
        "Identifiant;Nom;Catégorie;Latitude;Longitude;Horaires d'ouverture",
        "Nummer;Bezeichnung;Kategorie;Breitengrad;Längengrad;Öffnungszeiten",
        "Codice;Denominazione;Tipologia;Latitudine;Longitudine;Orari",
        "ID do local;Nome;Categoria;Latitude;Longitude;Horário",
        "AttractionId;Attraction;Type;Lat;Lng;Hours",
    ],
)
def test_headers_in_six_languages(imported, headers):
    place = imported(f"{headers}\n1;Faro;Museo;40,4;-3,7;10:00-18:00\n").places["1"]
    fields = ("name", "category", "lat", "lon", "opening_hours")
    assert [place[name] for name in fields] == ["Faro", "Museo", 40.4, -3.7, "10:00-18:00"]


@pytest.mark.parametrize(
    ("visits", "local"),
    [
        ("UserId,VisitYear,VisitMonth,PlaceId\n8,2025,3,a\n", "2025-03-01 00:00:00"),
        ("user,year,month,place\n8,2025.0,3.0,a\n", "2025-03-01 00:00:00"),
        ("usuario,año,mes,día,hora,lugar\n8,2025,marzo,14,15:30,a\n", "2025-03-14 15:30:00"),
        ("user,year,month,day,place\n8,2025,3,Friday,a\n", "2025-03-01 00:00:00"),
        ("user,year,month,timestamp,place\n8,2025,3,2025-03-14 10:00,a\n", "2025-03-14 10:00:00"),
        ("Besucher;Ort;Datum;Uhrzeit\n8;a;14.03.2025;15:30\n", "2025-03-14 15:30:00"),
    ],
)
def test_a_date_in_several_columns(imported, visits, local):
    assert imported(visits=visits)["local"] == [local]


def test_ids_under_an_unknown_header_are_pointed_out(imported):
    with pytest.raises(InputError, match=r"--column places\.place_id=Ref"):
        imported("Ref,Name\nA.7,Mill\n", "user,place,time\nu,A.7,2025-01-02\nv,A.7,2025-01-03\n")


def test_a_workbooks_sheet_of_people_is_not_read_as_places(imported, tmp_path):
    with Workbook(tmp_path / "office.xlsx") as book:
        pl.DataFrame({"Name": ["Aino"], "Phone": ["1"]}).write_excel(book, "Staff")
        pl.DataFrame({"Name": ["Mill"], "Lat": [60.1], "Lon": [24.9]}).write_excel(book, "Sights")
    assert [place["name"] for place in imported(tmp_path / "office.xlsx").places.values()] == ["Mill"]

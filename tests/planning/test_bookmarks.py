import json
import zipfile

import pytest

from nextstop import Bookmark, InputError
from nextstop.planning.bookmarks.files import MOST_BYTES, read_bookmarks

CAFE = Bookmark("Café, Töölö", 60.18, 24.92)
KML = """<?xml version="1.0" encoding="UTF-8"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder>
<Placemark><name><![CDATA[Café, Töölö]]></name><Point><coordinates> 24.92,60.18,0 </coordinates></Point></Placemark>
</Folder></Document></kml>"""
POINT = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [24.92, 60.18]}}
FORMS = [
    'name,lat,lon\n"Café, Töölö",60.18,24.92\n',
    "sep=;\r\nLongitude;Latitude;Name\r\n24,92;60,18;Café, Töölö\r\n;;\r\n",
    'Title,Note,URL\n,,\n"Café, Töölö",,"https://maps.example/search/60.18,24.92"\n',
    'WKT,name,description\n"POINT (24.92 60.18)","Café, Töölö",\n',
    "Café, Töölö, 60.18, 24.92\n",
    '<gpx xmlns="http://www.topografix.com/GPX/1/1"><wpt lat="60.18" lon="24.92"><name>Café, Töölö</name></wpt></gpx>',
    KML,
    json.dumps({"type": "FeatureCollection", "features": [POINT | {"properties": {"name": CAFE.name}}]}),
    json.dumps(POINT | {"properties": {"location": {"name": CAFE.name}}}),
    json.dumps([CAFE._asdict()]),
    'For June\n\nTitel,Notiz,URL\n,,\n"Café, Töölö",,"https://maps.example/search/60.18,24.92"\n',
    "Nom;Latitude;Longitude\nCafé, Töölö;60,18;24,92\n",
    json.dumps({"coordinates": [0, 0], "name": CAFE.name, "google_maps_url": "https://maps.example/?q=60.18,24.92"}),
]


@pytest.fixture
def read(tmp_path):
    def written_and_read(content):
        (path := tmp_path / "bookmarks").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_bookmarks(path)

    return written_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", FORMS, ids=range(len(FORMS)))
def test_every_form_gives_the_same_bookmark(read, text, encoding):
    assert read(text.encode(encoding)) == [CAFE]


def test_kmz_is_unpacked(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "map.kmz", "w") as archive:
        archive.writestr("doc.kml", KML)
    assert read_bookmarks(path) == [CAFE]


def test_a_link_gives_its_name_and_position(read):
    links = "https://maps.example/place/Old+Mill/@60.1,24.8,17z/data=!3d60.18!4d24.92\ngeo:60.18,24.92\n"
    assert read(links) == [CAFE._replace(name="Old Mill"), CAFE._replace(name=None)]


def test_the_middle_of_a_drawn_line_is_no_place_to_go(read):
    assert read(KML.replace("Point>", "LineString>")) == [Bookmark(CAFE.name)]
    line = {"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[24, 60], [25, 61]]}}
    assert read(json.dumps({"features": [line, POINT]})) == [CAFE._replace(name=None)]


def test_names_come_one_a_line_as_typed(read):
    assert read("- Café, Töölö\r\n\r\n2.  Old  Mill \r\n") == [Bookmark(CAFE.name), Bookmark("Old Mill")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('<!DOCTYPE gpx [<!ENTITY a "aaaa">]><gpx>&a;</gpx>', "entities"),
        ("Café".encode("cp1252"), "not text in UTF-8"),
        ("<gpx><trk/></gpx>", "no names or points"),
        ("<gpx><wpt", "cannot be read"),
        ("<html></html>", "neither GPX nor KML"),
        ('{"features": [5]}', "cannot be read"),
        ('{"a":' * 100_000, "cannot be read"),
        ("name,lat,lon\nMill,160,24\n", "'Mill': it has a wrong position"),
        ("name,lat,lon\nMill, Old,60,24\n", "more cells"),
        (b"PK\3\4 cut off", "cannot be read"),
        ("x\n" * 1001, "over 1,000 bookmarks"),
        ("x" * (MOST_BYTES + 1), "over 5 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused_with_the_cause(read, content, words):
    with pytest.raises(InputError, match=words):
        read(content)


def planned(guide, *bookmarks):
    plan = guide.plan("hotel", "2027-06-08", bookmarks=bookmarks, only=True)
    return {stop.place_id: stop for stop in plan.days[0].stops}, plan.skipped


@pytest.mark.parametrize(
    "bookmark", ["大聖堂", "tuomiokirkko", "Cathedrale", ("Собор", 60.17, 24.95085), ("The Cathedral", 60.1705, 24.951)]
)
def test_a_bookmark_is_matched_by_any_name_or_by_position(village, bookmark):
    assert planned(village, bookmark)[0].keys() == {"cathedral"}


def test_what_matches_nothing_is_kept_or_explained(village):
    stops, skipped = planned(village, ("Museum", 60.16, 24.96), "Atlantis", "Inn 9", ("Door", 60.1709, 24.9418))
    assert {key: (stop.name, stop.lat, stop.open) for key, stop in stops.items()} == {
        "bookmark:1": ("Museum", 60.16, None),
        "bookmark:4": ("Door", 60.1709, None),  # a home stands there
    }
    assert [each.name for each in skipped] == ["Atlantis", "Inn 9"]


def test_a_name_may_say_what_the_place_is_but_the_business_next_door_is_another(make):
    guide = make(("Ateneum", "Museum", 0.5, 0), ("Nordbank", "Bank", 0, 0.553))
    stops, skipped = planned(guide, "Ateneum Art Museum", "Ateneum Bistro", ("Joe's Pizza", 60.17, 24.9501))
    assert stops.keys() == {"ateneum", "bookmark:3"}
    assert [each.name for each in skipped] == ["Ateneum Bistro"]


def test_one_bookmark_will_do_and_nan_is_no_position(village):
    plan = village.plan("hotel", "2027-06-08", bookmarks=Bookmark("Garden", float("nan"), float("nan")), only=True)
    assert ([stop.name for stop in plan.days[0].stops], plan.skipped) == (["Garden"], [])


def test_bookmarks_are_planned_and_shape_taste(make):
    kinds = ("Viewpoint", "Square")
    guide = make(*((f"{kind} {n}", kind, 0.1, 0, {"dwell_minutes": 30}) for kind in kinds for n in range(4)))
    for kind in kinds:
        stops = guide.plan("hotel", "2027-06-08", until="10:10", bookmarks=[f"{kind} 3"]).days[0].stops
        assert [stop.category for stop in stops] == [kind, kind]
        assert {stop.name: stop.reasons for stop in stops}[f"{kind} 3"] == ["bookmarked"]


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("https://maps.example/maps/place/Old+Mill/@60.18,24.92,17z", "Old Mill"),
        ("https://maps.example/maps/@60.18,24.92,17z", None),
        ("https://maps.example/maps/search/60.18,+24.92", None),
        ("https://maps.example/maps/search/?api=1&query=60.18%2C24.92", None),
        ("https://maps.example/maps/dir/?api=1&destination=60.18,24.92", None),
        ("https://maps.example/#map=18/60.18/24.92", None),
        ("https://maps.example/?mlat=60.18&mlon=24.92#map=12/60.1/24.8", None),
        ("https://maps.example/place?coordinate=60.18,24.92&name=Old%20Mill", "Old Mill"),
        ("https://maps.example/?ll=60.18,24.92&q=Old+Mill", "Old Mill"),
        ("https://maps.example/maps?cp=60.18~24.92&lvl=16", None),
        ("https://yandex.example/maps/?ll=24.92%2C60.18&z=16", None),
        ("geo:0,0?q=60.18,24.92", None),
        ("Old Mill - https://maps.example/?q=60.18,24.92", "Old Mill"),
    ],
)
def test_each_kind_of_link_gives_a_position(read, link, name):
    assert read(link) == [CAFE._replace(name=name)]


def test_xml_is_read_in_the_encoding_that_it_declares(read):
    assert read(KML.replace("UTF-8", "ISO-8859-1").encode("latin-1")) == [CAFE]


def test_every_list_of_a_kmz_is_read_and_a_place_in_two_is_planned_once(village, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "map.kmz", "w") as archive:
        archive.writestr("doc.kml", "<kml><NetworkLink><Link><href>files/a.kml</href></Link></NetworkLink></kml>")
        archive.writestr("files/a.kml", KML)
        archive.writestr("files/b.kml", KML.replace("60.18,", "60.18004,"))
        archive.writestr("files/c.kml", KML.replace(CAFE.name, "Garden").replace("24.92,60.18", "24.931,60.1727"))
    plan = village.plan("hotel", "2027-06-08", bookmarks=path, only=True)
    assert sorted(stop.name for stop in plan.days[0].stops) == [CAFE.name, "Garden"]


def test_a_bad_row_is_left_out_with_its_reason_and_the_rest_are_read(village, tmp_path):
    rows = [
        "name,lat,lon,url",
        "Mill,160,24,",
        "Garden,,,",
        "Mill, Old,60,24,x",
        ",,,https://short.example/x",
        "Tower,,,",
    ]
    (path := tmp_path / "saved.csv").write_text("\n".join(rows))
    plan = village.plan("hotel", "2027-06-08", bookmarks=path, only=True)
    assert {stop.name for stop in plan.days[0].stops} == {"Garden", "Tower"}
    assert [each.why["code"] for each in plan.skipped] == ["wrong_position", "row_too_long", "link_without_place"]

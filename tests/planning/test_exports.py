import json
from datetime import UTC
from xml.etree import ElementTree

import icalendar
import pytest
from planning.plan_checker import Town
from planning.plan_towns import guide_of

from nextstop import RequestError

NASTY = "A;B, [red]<b>&amp;</b>\x1b[2J\r\nEND:VEVENT\x07"
DAY = ["--start", "hotel", "--date", "2027-06-08"]


def test_a_calendar_is_in_the_destinations_time_zone(village):
    plan = village.plan("hotel", "2027-03-27", 2)
    calendar = icalendar.Calendar.from_ical(plan.export("ics"))
    events = [event for event in calendar.events if "geo" in event]
    assert [(each.start, each.end) for each in events] == [(s.arrive, s.leave) for day in plan.days for s in day.stops]
    assert {event["dtstart"].params["TZID"] for event in events} == {"Europe/Helsinki"}
    assert [zone.tz_name for zone in calendar.timezones] == ["Europe/Helsinki"]
    assert len({event["uid"] for event in calendar.events}) == len(calendar.events)


@pytest.mark.parametrize("path", [5, None, "trip\0.ics"])
def test_a_plan_is_saved_only_to_a_path(village, path):
    with pytest.raises(RequestError, match="not a path"):
        village.plan("hotel", "2027-06-08", time_limit=0.01).save(path)


def test_a_calendar_tells_the_repeated_hour_from_the_first(make):
    guide = make(("Club", "Bar", 0, 0, {"opening_hours": "22:00-05:00", "dwell_minutes": 400}))
    plan = guide.plan("hotel", "2027-10-30", from_="22:00", until="06:00", must=["club"])
    (event,) = icalendar.Calendar.from_ical(plan.export("ics")).events
    assert (event.end.astimezone(UTC) - event.start.astimezone(UTC)).total_seconds() == 400 * 60


def test_drawn_routes_follow_the_streets(tmp_path, hasty):
    town = Town("helsinki")
    plan = guide_of(town, tmp_path).plan(town.position((3, 3)), "2027-06-08")
    stops, grid = plan.days[0].stops, {(row, column) for row in range(24) for column in range(24)}
    *points, line = json.loads(plan.export("geojson"))["features"]
    assert [point["geometry"]["coordinates"] for point in points] == [pytest.approx([s.lon, s.lat]) for s in stops]
    track = ElementTree.fromstring(plan.export("gpx")).findall(".//{*}trkpt")
    assert len(track) == len(line["geometry"]["coordinates"]) > 3 * len(stops)
    corners = {(round(lat, 5), round(lon, 5)) for lat, lon in map(town.position, grid)}
    assert {(round(float(each.get("lat")), 5), round(float(each.get("lon")), 5)) for each in track} <= corners


def test_a_stop_off_the_map_is_named(tmp_path, hasty):
    town = Town("helsinki")
    bookmarks = [("Mill", *town.position((-6, 0)))]
    plan = guide_of(town, tmp_path).plan(town.position((0, 0)), "2027-06-08", bookmarks=bookmarks)
    assert plan.notes[0].startswith("Off the guide's map: Mill.")


def test_names_stay_text(make, cli):
    guide = make(("Odd", "Museum", 0.1, 0, {"name": NASTY}))
    plan = guide.plan("hotel", "2027-06-08", lunch=None)
    words = "A;B, [red]<b>&amp;</b>"
    (event,) = icalendar.Calendar.from_ical(plan.export("ics")).events
    assert event["summary"].startswith(words)
    assert ElementTree.fromstring(plan.export("gpx")).findtext("{*}wpt/{*}name").startswith(words)
    printed = cli("plan", guide.path, *DAY).out
    assert words in printed
    assert not {"\x1b", "\x07", "\r"} & set(printed)


def test_the_command_line_gives_the_librarys_plan(village, cli, tmp_path):
    (marks := tmp_path / "marks.txt").write_text("Garden\n")
    words = "--days 2 --from 10 --until 9pm --end station --per-day 2:until=15:00 --mode cycle --pace relaxed"
    words += " --lunch none --must tower --avoid cathedral --booking museum@2027-06-08T11:00/40 --seed 3 --json"
    files = [tmp_path / f"trip.{form}" for form in ("json", "ics", "gpx", "geojson")]
    printed = cli("plan", village.path, *DAY, *words.split(), "--bookmarks", marks, *(f"--out={f}" for f in files)).json
    options = {"from_": "10:00", "until": "21:00", "end": "station", "per_day": {2: {"until": "15:00"}}, "seed": 3}
    options |= {"mode": "cycle", "pace": "relaxed", "lunch": None, "must": ["tower"], "avoid": ["cathedral"]}
    options |= {"bookings": [("museum", "2027-06-08T11:00", 40)], "bookmarks": ["Garden"]}
    assert printed == village.plan("hotel", "2027-06-08", 2, **options).to_dict() == json.loads(files[0].read_text())
    assert all(file.stat().st_size for file in files)
    museum = next(stop for stop in printed["days"][0]["stops"] if stop["place_id"] == "museum")
    assert {"name", "lat", "lon", "travel_minutes", "open", "reasons"} < museum.keys()
    assert (museum["arrive"], museum["leave"]) == ("2027-06-08T11:00:00+03:00", "2027-06-08T11:40:00+03:00")
    again = cli(
        "plan", village.path, *DAY, "--previous", files[0], "--now", "2027-06-08T12:00", "--here", "60.17,24.95"
    )
    assert "done; booked" in again.out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--out trip.pdf", ".ics"),
        ("--out nowhere/trip.ics", "Cannot write"),
        ("--booking museum", "PLACE@"),
        ("--per-day 13:00", "3:until=13:00"),
        ("--bookmarks missing.csv", "Cannot read"),
    ],
)
def test_the_command_line_refuses_in_one_message(village, cli, words, cause):
    ran = cli("plan", village.path, *DAY, *words.split())
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err

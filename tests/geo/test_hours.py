from datetime import date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nextstop.geo.hours import OPEN, UNKNOWN_HOURS, read_hours, spans_on

HELSINKI = ZoneInfo("Europe/Helsinki"), (60.17, 24.94)
SATURDAY, SUNDAY, MONDAY = (date(2027, 6, day) for day in (5, 6, 7))
NOTHING_KNOWN = [(0, 24, UNKNOWN_HOURS)]


def hours_on(text, day, where=HELSINKI):
    return [(start / 60, end / 60, state) for start, end, state in spans_on(read_hours(text, *where), day)]


@pytest.mark.parametrize(
    ("text", "day", "expected"),
    [
        ("Mo-Fr 09:00-12:00,13:30-17:00", MONDAY, [(9, 12, OPEN), (13.5, 17, OPEN)]),
        ("Mo-Fr 09:00-17:00", SUNDAY, []),
        ("Sa 22:00-02:00", SATURDAY, [(22, 24, OPEN)]),
        ("Sa 22:00-02:00", SUNDAY, [(0, 2, OPEN)]),
        ("Sa 22:00-05:00", date(2027, 3, 28), [(0, 5, OPEN)]),
        ("10:00-18:00", date(2027, 10, 31), [(10, 18, OPEN)]),
        ("10:00-18:00; PH off", date(2027, 12, 6), []),
        ("10:00-18:00; PH off", date(2027, 12, 7), [(10, 18, OPEN)]),
        ("Mo, Fr 10:00-18:00", MONDAY, [(10, 18, OPEN)]),
        ("Sa , Su, PH 10:00-18:00", SUNDAY, [(10, 18, OPEN)]),
        ("10:00-18:00; Mo, Tu off", MONDAY, []),
        ("Jun, Jul Mo 10:00-12:00", SUNDAY, []),
        ("Mo-Fr, 10:00-12:00", MONDAY, [(10, 12, OPEN)]),
        ("Mo-Fr 10:00-12:00 , 14:00-18:00", SUNDAY, []),
        ("Mo-Fr 10:00-12:00,Su 14:00-18:00", SUNDAY, [(14, 18, OPEN)]),
        ("Mo-Fr 09:00-17:00, PH off", SUNDAY, []),
        ("Mo off", MONDAY, []),
        ("Mo off; PH off", SUNDAY, NOTHING_KNOWN),
        ("closed", SUNDAY, []),
        ('"by appointment"', MONDAY, NOTHING_KNOWN),
        ('Mo-Su "by appointment"', MONDAY, NOTHING_KNOWN),
        ('10:00-12:00 open "ring the bell"', MONDAY, [(10, 12, OPEN)]),
        ("18:00+", MONDAY, [(18, 24, UNKNOWN_HOURS)]),
        ("10:00-16:00+", MONDAY, [(10, 16, OPEN)]),
        ("whenever", MONDAY, NOTHING_KNOWN),
        ("Mo 10:00-12:00;" * 1000, MONDAY, NOTHING_KNOWN),
    ],
    ids=lambda value: str(value)[:30],
)
def test_hours_on_a_day(text, day, expected):
    assert hours_on(text, day) == expected


def test_the_sun_rises_and_sets_where_the_place_is():
    ((rises, sets, _),) = hours_on("sunrise-sunset", date(2027, 12, 21))
    assert (rises, sets) == pytest.approx((9 + 24 / 60, 15 + 13 / 60), abs=0.1)
    assert hours_on("sunrise-sunset", date(2027, 12, 21), (ZoneInfo("Europe/Oslo"), (78.2, 15.6))) == []


def test_holidays_are_those_of_the_guides_country_even_at_its_border():
    monaco = ZoneInfo("Europe/Monaco"), (43.7, 7.4)
    assert hours_on("10:00-18:00; PH off", date(2027, 11, 19), monaco) == []
    assert hours_on("10:00-18:00; PH off", date(2027, 7, 14), monaco) == [(10, 18, OPEN)]
    assert hours_on("10:00-18:00; PH off", date(2027, 12, 6), (ZoneInfo("UTC"), HELSINKI[1])) == []


LONDON, MUNICH = (ZoneInfo("Europe/London"), (51.5, -0.1)), (ZoneInfo("Europe/Berlin"), (48.1, 11.6))
DAYTIME = [(10, 18, OPEN)]


@pytest.mark.parametrize(
    ("text", "day", "where", "expected"),
    [
        ("10:00-18:00; PH off", date(2027, 12, 25), LONDON, []),  # a Saturday, made up for on the 27th
        ("10:00-18:00; PH off", date(2027, 3, 29), LONDON, []),  # Easter Monday, everywhere but in Scotland
        ("10:00-18:00; PH off", date(2027, 3, 29), (*LONDON, "Scotland"), DAYTIME),
        ("10:00-18:00; PH off", date(2027, 1, 6), MUNICH, [(10, 18, UNKNOWN_HOURS)]),  # Epiphany, in three states
        ("10:00-18:00; PH 12:00-18:00", date(2027, 1, 6), MUNICH, [(10, 12, UNKNOWN_HOURS), (12, 18, OPEN)]),
        ("10:00-18:00; PH off", date(2027, 1, 6), (*MUNICH, "DE-BY"), []),
        ("10:00-18:00; PH off", date(2027, 1, 6), (*MUNICH, "Hamburg"), DAYTIME),
        ("10:00-18:00; PH off", date(2027, 1, 6), (*MUNICH, "Atlantis"), [(10, 18, UNKNOWN_HOURS)]),
        ("Tu-Su 10:00-18:00; PH Mo 10:00-18:00", MONDAY, HELSINKI, []),
        ("Tu-Su 10:00-18:00; PH Mo 10:00-18:00", date(2027, 12, 6), HELSINKI, DAYTIME),
        ("10:00-18:00; PH Mo-We off", date(2027, 1, 1), HELSINKI, DAYTIME),  # a Friday
        ("10:00-18:00; Mo PH off", MONDAY, HELSINKI, DAYTIME),
        ("10:00-18:00; PH,Mo off", MONDAY, HELSINKI, []),
        ("10:00-18:00; PH +1 day off", date(2027, 12, 7), HELSINKI, []),
        ("PH -1 day 22:00-04:00", date(2027, 12, 6), HELSINKI, [(0, 4, OPEN)]),
        ('10:00-18:00 open "not on PH"', date(2027, 12, 6), HELSINKI, DAYTIME),
        ("Tu-Su 10:00-18:00; SH Mo 10:00-18:00", date(2027, 5, 10), LONDON, []),
        ("Mo-Fr 10:00-18:00; SH Mo-Fr off", date(2027, 5, 10), LONDON, DAYTIME),
        ("Mo-Fr 10:00-18:00; SH Mo-Fr off", date(2027, 8, 9), LONDON, [(10, 18, UNKNOWN_HOURS)]),
        ("Mo-Fr 10:00-18:00; SH Mo-Fr off", date(2027, 8, 9), (*MUNICH, "Bayern"), []),
    ],
)
def test_holidays_by_region_and_weekday(text, day, where, expected):
    assert hours_on(text, day, where) == expected


SUN = st.sampled_from(["sunrise", "sunset", "dawn", "dusk"])
OFFSETS = st.sampled_from(["+01:00", "-01:00", "+05:59", "-05:59", "+23:59", "-23:00"])
TIMES = st.sampled_from(["00:00", "24:00", "26:00", "48:00"]) | SUN | st.builds("({}{})".format, SUN, OFFSETS)
DATES = st.sampled_from(["", "Feb 31", "easter -999 days", "9999+", "week 53-01", "Mo[5-1]", "PH +999 days"])
RULES = st.builds("{} {}-{}{}".format, DATES, TIMES, TIMES, st.sampled_from(["", "+", " off", "/00:00"]))


@settings(max_examples=600, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(RULES.map(str.strip) | st.text(max_size=20), st.sampled_from([0, 60, 64, 66, 89]), st.sampled_from([3, 6, 12]))
def test_odd_hours_neither_panic_nor_print(capfd, text, lat, month):
    spans = hours_on(text, date(2027, month, 28), (HELSINKI[0], (lat, 20.0)))
    assert all(0 <= start <= end <= 24 for start, end, _ in spans)
    assert capfd.readouterr() == ("", "")

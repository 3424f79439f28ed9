from datetime import datetime

import pytest
from opening_hours import OpeningHours, validate

from nextstop.importing.places.typed_hours import to_osm


@pytest.mark.parametrize(
    ("typed", "osm"),
    [
        ("Mo-Fr 09:00-17:00; PH off", "Mo-Fr 09:00-17:00; PH off"),
        ("Tue–Sun 10am–5pm", "Tu-Su 10:00-17:00"),
        ("Monday to Friday: 9:30 a.m. to 6 p.m., Sat 10-14", "Mo-Fr 09:30-18:00; Sa 10:00-14:00"),
        ("Daily 10.00–18.00, closed on Mondays", "Tu-Su 10:00-18:00"),
        ("10am-5pm, closed Mon & Tue", "We-Su 10:00-17:00"),
        ("Daily except Monday 10-17", "Tu-Su 10:00-17:00"),
        ("Mon closed; Tue-Sun noon-midnight", "Tu-Su 12:00-24:00"),
        ("9am-5pm Mon-Fri, 10am-2pm Sat", "Mo-Fr 09:00-17:00; Sa 10:00-14:00"),
        ("Mon, Wed 11-2pm and 5-11pm", "Mo 11:00-14:00,17:00-23:00; We 11:00-14:00,17:00-23:00"),
        ("Weekdays 9-5\nWeekends closed", "Mo-Fr 09:00-17:00"),
        ("Every day 9-18; Sun 10-14", "Mo-Sa 09:00-18:00; Su 10:00-14:00"),
        ("Sat-Mon 9h-17h30", "Mo 09:00-17:30; Sa-Su 09:00-17:30"),
        ("Open 24 hours", "Mo-Su 00:00-24:00"),
        ("Mo-Fr 9:00-5:00", "Mo-Fr 09:00-17:00"),
    ],
)
def test_typed_hours_become_osm(typed, osm):
    assert to_osm(typed) == osm
    assert validate(osm)


@pytest.mark.parametrize(
    "typed",
    [
        "by appointment",
        "Summer 9am-5pm",
        "Mon-Fri",
        "Sat 6-10",
        "Fri 10-2",
        "Tue 9am-late",
        "Mon 9-26",
        "closed Monday",
    ],
)
def test_hours_in_doubt_are_not_guessed(typed):
    assert to_osm(typed) is None


def test_a_night_runs_into_a_day_that_has_hours_of_its_own():
    hours = OpeningHours(to_osm("Fri 6pm-2am, Sat 1pm-8pm"))
    assert [hours.is_open(datetime(2027, 1, 2, hour)) for hour in (1, 3, 14)] == [True, False, True]


def test_the_account_lists_hours_that_were_not_read(imported):
    result = imported("id,hours\na,Tue–Sun 10am–5pm\nb,ask next door\nc,n/a\n")
    assert [place["opening_hours"] for place in result.places.values()] == ["Tu-Su 10:00-17:00", "ask next door", None]
    assert result.account.files[0].unread_hours == {"b": "ask next door"}
    assert "not understood at 1 place: 'ask next door'" in str(result.account)

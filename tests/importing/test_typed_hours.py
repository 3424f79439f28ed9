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
        ("M-W 6PM-1AM, F Sa 7PM-3AM", "Mo-We 18:00-01:00, Fr-Sa 19:00-03:00"),
        ("W F–Su noon–5PM; closed M Tu", "We 12:00-17:00; Fr-Su 12:00-17:00"),
        ("Lunch M-F noon-2PM; dinner F Sa 6-10PM", "Mo-Th 12:00-14:00; Fr 12:00-14:00,18:00-22:00; Sa 18:00-22:00"),
        ("Tu-Su 11AM-11PM. Lunch noon-3PM", "Tu-Su 11:00-23:00"),
        ("Tu-Sa 9AM-4PM (last entry 3:30PM), closed bank holidays", "Tu-Sa 09:00-16:00; PH off"),
        ("Daily 9-17, closed Christmas Day and 1 January", "Mo-Su 09:00-17:00; Jan 01,Dec 25 off"),
        ("Daily 9-17, closed Labor Day", "Mo-Su 09:00-17:00; Sep Mo[1] off"),
        ("Daily 9-17, open until 8pm on first Friday of the month", "Mo-Su 09:00-17:00; Fr[1] 09:00-20:00"),
        ("Daily 9-17, open until 1pm Sundays", "Mo-Sa 09:00-17:00; Su 09:00-13:00"),
        ("May-Sept: daily 9-19; Oct-April: Sa Su 10-16", "Oct-Apr Sa-Su 10:00-16:00; May-Sep Mo-Su 09:00-19:00"),
        ("10AM-4PM, closed M Nov-Feb", "Nov-Feb Tu-Su 10:00-16:00; Mar-Oct Mo-Su 10:00-16:00"),
        ("Daily 10-18 April to October", "Apr-Oct Mo-Su 10:00-18:00"),
        ("Daily 9-17; Jul-Aug daily 9-20", "Sep-Jun Mo-Su 09:00-17:00; Jul-Aug Mo-Su 09:00-20:00"),
        ("Apr-Oct 9-18; Nov-Mar 9-16; closed Mondays", "Nov-Mar Tu-Su 09:00-16:00; Apr-Oct Tu-Su 09:00-18:00"),
        ("Tue-Sun 10-17. January closed", "Tu-Su 10:00-17:00; Jan off"),
        ("Miércoles a domingo de 11 a 19 horas. Lunes y martes cerrado", "We-Su 11:00-19:00"),
        ("L-V 9:30-14:00 y 16:00-20:00", "Mo-Fr 09:30-14:00,16:00-20:00"),
        ("Mar-Sáb de 10 a 20 h; domingos y festivos de 10 a 14 h", "Tu-Sa 10:00-20:00; Su 10:00-14:00; PH 10:00-14:00"),
        ("Del 15 de junio al 15 de septiembre: todos los días de 10 a 21", "Jun 15-Sep 15 Mo-Su 10:00-21:00"),
        ("Du mardi au dimanche de 10h à 18h30, fermé le 1er mai", "Tu-Su 10:00-18:30; May 01 off"),
        ("Tous les jours sauf le mardi, 9 h 30 - 18 h", "Mo 09:30-18:00; We-Su 09:30-18:00"),
        ("Di–So 10–18 Uhr, Do 10–20 Uhr, montags geschlossen", "Tu-We 10:00-18:00; Th 10:00-20:00; Fr-Su 10:00-18:00"),
        ("Mo-Do 9-16 Uhr", "Mo-Th 09:00-16:00"),
        ("Su 9AM-6PM (Oct-May), 9AM-1PM (Jun-Sep)", "Oct-May Su 09:00-18:00; Jun-Sep Su 09:00-13:00"),
        ("Di-So 10-18 Uhr, Do bis 20 Uhr", "Tu-We 10:00-18:00; Th 10:00-20:00; Fr-Su 10:00-18:00"),
        ("Sábados de 10 a 14 h y de 16 a 20 h", "Sa 10:00-14:00,16:00-20:00"),
        ("Sábado, das 9h às 12h e das 14h às 17h", "Sa 09:00-12:00,14:00-17:00"),
        ("Samedi de 9 h à 12 h 30", "Sa 09:00-12:30"),
        ("Täglich von 7 bis 11 Uhr, Mittwoch Ruhetag", "Mo-Tu 07:00-11:00; Th-Su 07:00-11:00"),
        ("Sonn- und Feiertage 11.00-16.00 Uhr", "Su 11:00-16:00; PH 11:00-16:00"),
        ("Dal martedì alla domenica dalle 9.00 alle 19.30. Chiuso il lunedì", "Tu-Su 09:00-19:30"),
        ("De terça-feira a domingo, das 10h às 17h30", "Tu-Su 10:00-17:30"),
        ("2ª a 6ª 9h-18h; encerrado aos sábados e domingos", "Mo-Fr 09:00-18:00"),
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
        "9-5 Mon-Fri, Sat 10-14",
        "Daily 10-18 (closed in winter)",
        "Do 10-18",  # Thursday in German, Sunday in Spanish
        "Sa Su noon",
        "Daily 10-18, Fri till 2",
        "Tue-Sun 10-18, Mon until 9pm",
        "Daily 10-18, closed 30 February",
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

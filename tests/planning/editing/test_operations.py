from dataclasses import replace
from datetime import timedelta

import pytest

from nextstop import ConflictError, NoPlanError, RequestError

EVE, FIRST, SECOND = "2031-06-03T20:00", "2031-06-04", "2031-06-05"


def days(guide):
    return guide.plans.get("ann").plan.days


def edit(guide, operation, stop=None, now=EVE, **arguments):
    return guide.plans.edit("ann", operation, stop and stop.place_id, now=now, **arguments)


def sights(day):
    return [stop for stop in day.stops if not stop.meal and stop.place_id != "p0"]


def lunches(day):
    return [each for each in day.stops + day.breaks if each.meal == "lunch"]


def times(day):
    return {stop.place_id: stop.arrive for stop in day.stops}


def codes(sentences):
    return [each["code"] for each in sentences]


def test_removing_a_stop_moves_no_other_and_undo_restores_the_plan_exactly(city):
    before = city.plans.get("ann")
    first, second = before.plan.days
    city.record("ann", sights(second)[0].place_id)
    removed = edit(city, "remove", stop := sights(first)[1])
    assert times(removed.plan.days[0]) == {key: at for key, at in times(first).items() if key != stop.place_id}
    assert (removed.plan.days[1], codes(removed.changes)) == (second, ["now_out"])
    undone = edit(city, "undo")
    assert (undone.plan, undone.request, undone.revision) == (before.plan, before.request, before.revision + 2)
    assert edit(city, "redo").plan == removed.plan
    assert codes(edit(city, "redo").problems) == ["nothing_to_redo"]


def test_each_swap_of_lunch_gives_one_lunch_somewhere_new(city):
    eaten = [lunches(days(city)[0])[0]]
    for _ in range(3):
        (lunch,) = lunches(edit(city, "swap", eaten[-1]).plan.days[0])
        eaten.append(lunch)
    assert len({stop.place_id for stop in eaten}) == 4
    assert {stop.category for stop in eaten} == {"Restaurant"}


def test_a_removed_lunch_leaves_its_time_free(city):
    day = edit(city, "remove", lunches(days(city)[0])[0]).plan.days[0]
    assert lunches(day) == day.breaks != []


def test_a_swap_stays_in_its_slot_or_is_refused(city):
    first, second = days(city)
    old, pinned = sights(second)[:2]
    edit(city, "pin", pinned)
    refused = edit(city, "swap", old, place="Night Show")
    assert (refused.applied, codes(refused.problems), times(days(city)[1])) == (False, ["does_not_fit"], times(second))
    swapped = edit(city, "swap", old).plan.days
    (new,) = times(swapped[1]).keys() - times(second).keys()
    assert list(times(swapped[1])).index(new) == second.stops.index(old)
    assert (swapped[0], times(swapped[1])[pinned.place_id]) == (first, pinned.arrive)


def test_a_stop_added_at_a_set_time_lengthens_its_day(city):
    assert codes(edit(city, "add", place="Night Show", day=1, at="15:00").problems) == ["not_open_then"]
    before, day = days(city)[0], edit(city, "add", place="Night Show", day=FIRST, at="21:00", minutes=30).plan.days[0]
    assert (f"{day.stops[-1].arrive:%H:%M}-{day.stops[-1].leave:%H:%M}", day.stops[-1].pinned) == ("21:00-21:30", True)
    assert times(before).items() < times(day).items()


def test_what_gives_way_to_a_longer_stay_is_named_and_is_never_a_must_see(city):
    number, day = next((number, day) for number, day in enumerate(days(city)) if "p0" in times(day))
    stop = next(stop for stop in day.stops if stop.place_id == "p0")
    longer = edit(city, "stay", stop, minutes=180)
    gone = [each for each in day.stops if each.place_id not in times(longer.plan.days[number])]
    assert sorted(longer.problems[0]["params"]["places"]) == sorted(each.name for each in gone)
    assert {each.place_id for each in gone} <= {each.place_id for each in longer.plan.skipped}
    assert len(lunches(longer.plan.days[number])) == 1
    assert not edit(city, "stay", stop, minutes=600).applied


def test_stops_are_moved_and_reordered(city):
    first, second = days(city)
    moved = edit(city, "move", stop := sights(first)[0], day=SECOND).plan.days
    assert [stop.place_id in times(day) for day in moved] == [False, True]
    one, other = (stop.place_id for stop in sights(moved[0])[-2:])
    order = list(times(edit(city, "reorder", order=[other, one]).plan.days[0]))
    assert order.index(other) < order.index(one)
    assert len(lunches(edit(city, "move", lunches(first)[0], day=2).plan.days[1])) == 1
    assert lunches(days(city)[1])[0].place_id == lunches(first)[0].place_id != lunches(second)[0].place_id


def test_going_on_takes_nothing_for_done_and_starts_from_here(city):
    first, second = days(city)
    (lunch,) = lunches(first)
    today, tomorrow = edit(city, "go_on", now=f"{FIRST}T15:20", done=[lunch.name], here="P7").plan.days
    assert today.stops[0] == replace(lunch, done=True, travel_minutes=0, legs=[])
    assert today.stops[1].legs[0].from_ == "P7"
    assert all(f"{stop.arrive:%H:%M}" >= "15:20" and not stop.done for stop in today.stops[1:])
    assert (tomorrow, "p0" in times(today)) == (second, "p0" in times(first))


def test_must_sees_share_what_is_left_of_a_day(make):
    hours = {"opening_hours": "10:00-17:00"}
    guide = make(("Old", "Museum", 0.2, 0, hours), ("New", "Museum", 0.4, 0, hours))
    guide.plan("hotel", FIRST, must=["Old", "New"], user="ann", save=True)
    late = edit(guide, "go_on", now=f"{FIRST}T15:00")
    assert (late.problems, times(late.plan.days[0]).keys()) == ([], {"old", "new"})
    assert all(stop.minutes >= 40 and f"{stop.leave:%H:%M}" <= "17:00" for stop in late.plan.days[0].stops)


def test_going_on_early_does_not_bring_lunch_before_its_time(city):
    first = days(city)[0]
    morning = [stop.place_id for stop in first.stops if stop.arrive < lunches(first)[0].arrive]
    (lunch,) = lunches(edit(city, "go_on", now=f"{FIRST}T11:00", done=morning).plan.days[0])
    assert f"{lunch.arrive:%H:%M}" == "12:00"


def test_a_stop_that_was_ticked_off_by_mistake_gets_its_stay_back(city):
    stop = sights(days(city)[0])[1]
    edit(city, "go_on", now=f"{FIRST}T09:00", done=[stop.place_id])
    edit(city, "not_done", stop, now=f"{FIRST}T09:01")
    stays = {each.place_id: each.minutes for each in edit(city, "go_on", now=f"{FIRST}T09:01").plan.days[0].stops}
    assert stays[stop.place_id] == stop.minutes


def test_a_way_that_was_gone_before_a_break_is_not_gone_again_after_it(make):
    morning, afternoon = {"dwell_minutes": 100}, {"opening_hours": "12:45-18:00"}
    guide = make(("A", "Museum", 0.2, 0, morning), ("B", "Museum", 1, 0, afternoon), ("C", "Park", 1.2, 0))
    guide.plan("hotel", FIRST, must=list("ABC"), ordered=True, user="ann", save=True)
    (before,) = edit(guide, "go_on", now=f"{FIRST}T09:00").plan.days
    assert before.stops[1].legs[-1].arrive <= before.breaks[0].begin < before.stops[1].arrive
    during = before.breaks[0].begin + timedelta(minutes=5)
    assert edit(guide, "remove", before.stops[2], now=during).plan.days[0].stops == before.stops[:2]


def test_owning_up_to_a_missed_stop_does_not_send_the_traveller_back(city):
    stops = days(city)[0].stops
    assert stops[2].travel_minutes > 1
    on_the_way = stops[2].arrive - timedelta(minutes=1)
    assert edit(city, "missed", stops[0], now=on_the_way).plan.days[0].stops == stops[1:]


def test_a_palace_that_is_seen_from_outside_keeps_its_time_in_an_edit_and_in_a_companions_copy(make):
    hours = {"opening_hours": "Apr-Oct 10:00-17:00", "importance": 0.8}
    guide = make(("Palace", "Palace", 0.1, 0, hours), ("Statue", "Monument", 0.2, 0))
    (day,) = guide.plan("hotel", "2032-01-17", must=["Statue"], until="10:00", user="ann", save=True).days
    guide.plans.adopt("bob", guide.plans.share("ann"))
    for user in ("ann", "bob"):
        (after,) = guide.plans.edit(user, "remove", "Statue", now=EVE).plan.days
        assert times(after) == {"palace": times(day)["palace"]}


def test_the_past_is_changed_only_by_the_travellers_word(city):
    first, second = days(city)
    now = f"{SECOND}T15:00"
    past = [stop for stop in second.stops if f"{stop.arrive:%H:%M}" < "15:00"]
    assert codes(edit(city, "remove", past[0], now).problems) == ["is_past"]
    assert codes(edit(city, "hours", now=now, day=1, until="20:00").problems) == ["day_has_passed"]
    for operation, arguments in (("hours", {"day": 2, "until": "21:00"}), ("replan", {"options": {"pace": "relaxed"}})):
        yesterday, today = edit(city, operation, now=now, **arguments).plan.days
        assert (yesterday, today.stops[: len(past)]) == (first, past)
        assert "dinner" in [stop.meal for stop in today.stops]
        assert not times(today).keys() & times(first).keys()
    missed = edit(city, "missed", past[0], now).plan
    assert (missed.days[1].stops[0], missed.skipped[0].place_id) == (past[1], past[0].place_id)


def test_a_stop_that_is_done_or_visited_stays_at_the_next_edit(city):
    done, visited, *_, last = sights(days(city)[0])
    for stop in (done, visited):
        city.record("ann", stop.place_id)
    edit(city, "done", done)
    assert {done.place_id, visited.place_id} <= times(edit(city, "swap", last).plan.days[0]).keys()


def test_a_stop_that_has_closed_for_good_goes_when_its_day_is_next_changed(city):
    gone, *_, last = sights(days(city)[0])
    city.update_place(gone.place_id, closed=True)
    assert edit(city, "remove", last).problems[0]["params"]["places"] == [gone.name]


def test_a_change_to_an_old_revision_is_refused(city):
    seen, (one, other, *_) = city.plans.get("ann").revision, sights(days(city)[0])
    latest = edit(city, "remove", one, revision=seen)
    with pytest.raises(ConflictError):
        edit(city, "remove", other, revision=seen)
    assert city.plans.get("ann").plan == latest.plan
    city.plans.delete("ann")
    city.plan("hotel", FIRST, user="ann", save=True)
    assert city.plans.get("ann").revision > latest.revision


def test_a_plan_saved_by_the_first_release_can_be_changed(city):
    def as_released(fields):
        new = ("why", "legs", "legs_back", "pinned", "rest_minutes", "kind", "names", "local_name", "asked", "language")
        if isinstance(fields, dict):
            new += ("booked_journeys", "resumed")
            return {name: as_released(value) for name, value in fields.items() if name not in new}
        return list(map(as_released, fields)) if isinstance(fields, list) else fields

    plan = city.plans.get("ann").plan
    request = {"start": "hotel", "first_day": FIRST, "days": 2, "must": ["P0"], "save": True, "keep": {"days": []}}
    city.save_plan("ann", {"request": request, "plan": as_released(plan.to_dict())})
    assert list(map(times, days(city))) == list(map(times, plan.days))
    assert b"<trkpt" in city.plans.get("ann").export("gpx")
    assert codes(edit(city, "swap", sights(plan.days[0])[0]).changes)[:2] == ["now_out", "now_in"]


def test_bad_operations_name_their_cause(city):
    stop = sights(days(city)[0])[0].place_id
    for operation, arguments, words in [
        ("shuffle", {}, "no operation"),
        ("remove", {}, "needs `stop`"),
        ("remove", {"stop": stop, "day": 1}, "not `day`"),
        ("remove", {"stop": "hotel"}, "not a stop of this plan"),
        ("move", {"stop": stop}, "where the stop moves"),
        ("move", {"stop": stop, "day": 3}, "days 1 to 2"),
        ("add", {"place": "Night Show", "at": "21:00"}, "which `day`"),
        ("stay", {"stop": stop, "minutes": 0}, "from 1 to"),
        ("reorder", {"order": [stop, stop]}, "each once"),
        ("hours", {"day": 1, "until": "08:00"}, "not after"),
        ("replan", {"options": {"pase": "full"}}, "no option 'pase'"),
        ("replan", {"options": ["full"]}, "`options`"),
        ("undo", {"now": FIRST}, "a date and a time"),
    ]:
        with pytest.raises(RequestError, match=words):
            city.plans.edit("ann", operation, **{"now": EVE} | arguments)
    with pytest.raises(NoPlanError):
        city.plans.edit("bob", "undo")
    with pytest.raises(RequestError, match="Say which"):
        city.plan("hotel", FIRST, save=True)
    with pytest.raises(RequestError, match="may hold 4 MB"):
        city.save_plan("ann", {"note": "x" * 4_000_000})


def test_the_command_line_gives_the_librarys_answers(city, cli, tmp_path):
    cli("plan", city.path, "--start", "hotel", "--date", FIRST, "--days", 2, "--must", "P0", "--user", "bob", "--save")
    stop = sights(days(city)[0])[0]
    printed = cli("edit-plan", city.path, "move", stop.name, "--day", 2, "--user", "bob", "--now", EVE, "--json").json
    assert printed | {"request": None} == edit(city, "move", stop, day=2).to_dict() | {"request": None}
    assert f"{stop.name} moves to day 1" in cli("edit-plan", city.path, "undo", "--user", "bob").out
    link = cli("saved-plan", city.path, "--user", "bob", "--share", "--json").json["link"]
    assert stop.name in cli("saved-plan", city.path, "--link", link, "--out", tmp_path / "trip.ics").out
    assert stop.name in (tmp_path / "trip.ics").read_text()
    refused = cli("edit-plan", city.path, "undo", "--user", "bob")
    assert (refused.status, refused.err) == (2, "nextstop: There is nothing to undo.\n")

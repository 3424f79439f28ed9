import icalendar

EVE = "2031-06-03T20:00"


def test_a_plan_is_edited_and_shared_over_http_as_in_the_library(server):
    visitor, stranger = server.visitor(), server.client()
    path, request = f"users/{visitor.user}/plan", {"start": "p1", "first_day": "2031-06-04", "until": "14:00"}
    assert visitor.post(f"{path}/edit", json={"operation": "undo"}).status_code == 404
    stop = visitor.post("plan", json=request | {"save": True}).json()["days"][0]["stops"][0]["place_id"]
    server.town.plan(**request, user="of the library", save=True)
    change = {"operation": "swap", "stop": stop, "now": EVE, "revision": 1}
    edited = visitor.post(f"{path}/edit", json=change).json()
    assert edited == server.town.plans.edit("of the library", **change).to_dict()
    server.town.plans.delete("of the library")
    assert visitor.post(f"{path}/edit", json=change).status_code == 409
    assert server.visitor().post(f"{path}/edit", json=change).status_code == 403
    of_a_file = {"operation": "replan", "options": {"bookmarks": "marks.txt"}}
    assert visitor.post(f"{path}/edit", json=of_a_file).status_code == 422

    shared = f"shared-plans/{visitor.post(f'{path}/share').json()['link']}"
    assert visitor.user not in stranger.get(shared).raise_for_status().text
    calendar = icalendar.Calendar.from_ical(stranger.get(shared, params={"format": "ics"}).content)
    assert len(calendar.events) >= len(edited["plan"]["days"][0]["stops"])
    visitor.delete(f"{path}/share").raise_for_status()
    assert stranger.get(shared).status_code == 404


def test_a_code_makes_another_device_the_same_visitor_once(server):
    phone, laptop, third = server.visitor(), server.client(), server.client()
    replaced, code = (phone.post("session/handover").json()["code"] for _ in range(2))
    assert laptop.post("session/takeover", json={"code": replaced}).status_code == 422
    assert laptop.post("session/takeover", json={"code": code}).json() == {"user": phone.user}
    assert laptop.get(f"users/{phone.user}").status_code == 200
    assert third.post("session/takeover", json={"code": code}).status_code == 422
    token = server.operator.post(f"users/{phone.user}/token").json()["token"]
    assert server.client(token).post("session/handover").status_code == 403
    code = phone.post("session/handover").json()["code"]
    phone.delete(f"users/{phone.user}").raise_for_status()
    assert third.post("session/takeover", json={"code": code}).status_code == 422

"""What someone without the key can learn from a real service, and do to it."""

import shutil
from itertools import count

import pytest
from support.servers import eventually, serving

import nextstop

PLACES = [f"p{number}" for number in range(8)]
EVENT_IDS = count()


@pytest.fixture
def served(trained, tmp_path, database):
    guide = nextstop.Guide.open(shutil.copytree(trained.path, tmp_path / "town"), database)
    for place in PLACES[:3]:
        guide.update_place(place, commission_pct=17.25, motto="Open to all")
    with serving(
        guide.path, "--workers", 1, "--exploration", 0, *(["--database", database] * bool(database))
    ) as server:
        yield server, guide
    guide.close()


def traveller(server, address):
    """As behind a proxy on this machine."""
    client = server.client(headers={"X-Forwarded-For": address})
    client.user = client.post("session").raise_for_status().json()["user"]
    return client


def events(places, **fields):
    return [{"event_id": str(next(EVENT_IDS)), "place_id": place, "kind": "visit"} | fields for place in places]


def test_an_outsider_reads_nobody_and_rewrites_nothing(served):
    server, guide = served
    for check in (_private_columns_stay_private, _many_events_go_in_one_request, _nobody_is_read_off_the_numbers):
        check(server, guide)
    _another_device_restores_nothing(server, guide)


def _another_device_restores_nothing(server, guide):
    phone, laptop = server.visitor(), server.client()
    laptop.post("session/takeover", json={"code": phone.post("session/handover").json()["code"]}).raise_for_status()
    assert phone.post("feedback", json=events(["p1"], waited=1e12)[0]).json() == {"recorded": True}
    laptop.delete(f"users/{phone.user}").raise_for_status()
    old, new = events(["p2", "p3"], waited=3600), events(["p4"], time="2020-05-05T12:00")
    assert phone.post("feedback", json=old[0]).json() == {"recorded": False}
    assert phone.post("feedback", json=old).json() == {"recorded": [False, False]}
    assert phone.post("feedback", json=[old[1], *new]).json() == {"recorded": [False, True]}
    assert [visit["place_id"] for visit in guide.history(phone.user)["visits"]] == ["p4"]


def _private_columns_stay_private(server, guide):
    stranger, operator = server.client(), server.operator

    def answers(client):
        asked = [
            client.get("places/p0"),
            client.get("places", params={"q": "p0"}),
            client.post("recommend", json={"only": PLACES, "at": None}),
            client.post("route", json={"start": "p0", "end": "p1", "stops": 3}),
            client.post("similar", json={"place": "p3", "k": 250}),
        ]
        return [answer.raise_for_status().text for answer in asked]

    assert all("commission_pct" in answer for answer in answers(operator))
    assert not any("commission_pct" in answer or "motto" in answer for answer in answers(stranger))
    assert stranger.post("recommend", json={"where": ["commission_pct>10"]}).status_code == 422
    for method, path in [("GET", "columns"), ("POST", "columns"), ("GET", "texts"), ("POST", "discarded")]:
        assert stranger.request(method, path, json={}).status_code == 401
    assert operator.post("columns", json={"public": ["motto"]}).json() == guide.moderation.columns()
    eventually(lambda: stranger.get("places/p0").json()["extra"] == {"motto": "Open to all"})

    exact, rounded = (each.post("stars", json={"places": PLACES}).json() for each in (operator, stranger))
    assert rounded == [round(stars, 1) for stars in exact] != exact
    for place in stranger.post("recommend").json()["suggestions"]:
        assert (place["score"], place["stars"]) == (round(place["score"], 1), round(place["stars"], 1))


def _many_events_go_in_one_request(server, guide):
    operator, kinds = server.operator, ["view", "save", "booking", "dismiss", "view"]
    sent = [events(["p9"], kind=kind, user="ann")[0] for kind in kinds]
    refused = operator.post("feedback", json=[*sent, *events(["nowhere"], user="ann")])
    assert "Event 6 is refused, so none was recorded" in refused.json()["error"]
    assert "`1.kind`" in operator.post("feedback", json=[sent[0], sent[1] | {"kind": "like"}]).json()["error"]
    assert operator.post("feedback", json=sent[0]).json() == {"recorded": True}
    assert operator.post("feedback", json=[*sent, sent[1]]).json() == {"recorded": [False, *[True] * 4, False]}
    history = guide.history("ann")
    assert (history["visits"], [event["kind"] for event in history["events"]]) == ([], kinds)
    assert not guide.recommend("ann", only=["p9"], at=None)
    visitor = server.visitor()
    assert visitor.post("feedback", json=events(["p1"], user="ann")).status_code == 403
    assert visitor.post("feedback", json=events(["p1"] * 101, kind="view")).status_code == 422


def _nobody_is_read_off_the_numbers(server, guide):
    def numbers():  # to the last digit, which is more than an outsider gets
        wishes = [None, "cockroaches", "quiet garden"]
        return guide.stars(PLACES), [guide.recommend(like=wish, at=None, k=250) for wish in wishes]

    before, victim = numbers(), traveller(server, "192.0.2.1")
    victim.post("feedback", json=events(PLACES, rating=1, text="A quiet garden")).raise_for_status()
    cookies = [traveller(server, f"2001:db8:0:1::{number:x}") for number in range(12)]
    for cookie in cookies:
        cookie.post("feedback", json=events(["p0"], rating=1, text="cockroaches")).raise_for_status()
    onlooker = traveller(server, "192.0.2.2")
    onlooker.delete(f"users/{onlooker.user}").raise_for_status()
    guide.refresh()
    assert numbers() == before

    for number in range(8):
        traveller(server, f"198.51.100.{number}").post("feedback", json=events(["p9"], rating=4)).raise_for_status()
    stored = len(guide.loaded_version().snapshot.visits)
    assert guide.refresh()
    assert len(guide.loaded_version().snapshot.visits) == stored + len(PLACES) + 3 + 8
    assert "cockroaches" not in list(guide.loaded_version().recommender.text.texts)
    files = b"".join(file.read_bytes() for file in guide.path.rglob("*") if file.is_file())
    assert not any(address in files for address in (b"192.0.2.", b"2001:db8", b"198.51.100."))

    operator = server.operator
    waiting = operator.get("texts").json()
    assert waiting == guide.moderation.texts()
    assert operator.post("texts/approve", json={"ids": [waiting[0]["id"]]}).status_code == 204
    assert "cockroaches" in list(guide.loaded_version().recommender.text.texts)
    burst = operator.post("discarded", json={"since": "2020-01-01"}).json()
    assert (burst["visitors"], burst["voices"], operator.get("discarded").json()) == (21, 10, [burst])
    assert numbers()[0] == pytest.approx(before[0])
    assert operator.delete(f"discarded/{burst['id']}").status_code == 204
    assert numbers()[0][0] < before[0][0]

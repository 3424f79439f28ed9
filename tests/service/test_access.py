"""Who may do what, and what a stranger can learn."""

import json
from time import time

import pytest
from support.servers import KEY, eventually

from nextstop.service.http import limits
from nextstop.service.http.keys import Keys

VISIT = {"event_id": "1", "place_id": "p1", "kind": "visit"}
PLAN = {"start": "p1", "first_day": "2027-04-03"}
AS_ANOTHER = [
    ("POST", "recommend", {"user": "u1"}),
    ("POST", "stars", {"user": "u1", "places": ["p1"]}),
    ("POST", "route", {"user": "u1", "start": "p1", "end": "p2"}),
    ("POST", "plan", {"user": "u1", **PLAN}),
    ("POST", "feedback", {"user": "u1", **VISIT}),
    *((method, path, None) for method in ("GET", "DELETE") for path in ("users/u1", "users/u1/plan")),
    ("POST", "users/u1/token", None),
    ("PUT", "places/p1", {"closed": True}),
    *(("GET", path, None) for path in ("info", "activity", "updates", "experiment")),
    *(("POST", path, None) for path in ("models/1/activate", "updates/rollback")),
    ("PUT", "experiment", {"models": ["live", "popular"]}),
    ("DELETE", "experiment", None),
]


def token_for(server, user):
    return server.operator.post(f"users/{user}/token").json()["token"]


def test_only_the_operator_names_others_or_runs_the_guide(server):
    token = token_for(server, "u2")
    callers = [(server.client(), 401), (server.client(KEY[:-1]), 401), (server.visitor(), 403)]
    for client, status in [*callers, (server.client(token), 403)]:
        statuses = {path: client.request(method, path, json=body).status_code for method, path, body in AS_ANOTHER}
        assert statuses == dict.fromkeys(statuses, status)
        assert client.get(f"{server.url}/metrics").status_code == 401
    assert server.client(token).post("users/u2/token").status_code == 403
    assert "set-cookie" not in server.client(token).post("session").headers


def test_someone_unknown_gets_lists_but_writes_nothing(server):
    assert server.client().post("recommend", json={"visited": ["p1"]}).status_code == 200
    assert server.client().post("feedback", json=VISIT).status_code == 401
    assert server.client().post("plan", json=PLAN | {"save": True}).status_code == 401


@pytest.mark.parametrize("by", ["cookie", "token"])
def test_a_visitor_acts_as_themselves_exports_and_erases(server, by):
    client = server.visitor() if by == "cookie" else server.client(token_for(server, "from the app"))
    user = client.post("session").json()["user"]
    assert user == (client.user if by == "cookie" else "from the app")
    client.post("feedback", json=VISIT).raise_for_status()
    assert client.post("recommend", json={"only": ["p1"]}).json()["suggestions"] == []
    history = client.get(f"users/{user}")
    assert [visit["place_id"] for visit in history.json()["visits"]] == ["p1"]
    assert history.headers["cache-control"] == "no-store"
    assert client.delete(f"users/{user}").status_code == 204
    assert client.get(f"users/{user}").json()["visits"] == []
    assert client.post("recommend", json={"only": ["p1"]}).json()["suggestions"]
    assert client.post("feedback", json=VISIT).json()["recorded"]  # the identity goes on, as a new visitor


def test_a_token_is_for_one_guide_and_a_while(server):
    token, tokens = token_for(server, "u2"), Keys("town", KEY).tokens
    assert tokens.visitor(token) == "u2"  # so any replica with the key accepts it
    forged = Keys("town", "another key").tokens.issue("u2", time() + 60)
    for refused in (tokens.issue("u2", time() - 1), forged, token[:-3], "", "e30.e30"):
        assert (
            server.client().post("recommend", headers={"Authorization": f"Bearer {refused}".strip()}).status_code == 401
        )
    assert server.client(token, server.lane.path.name).post("recommend").status_code == 401


def test_a_token_sent_as_a_cookie_is_not_renewed_for_a_year(server):
    [cookie] = server.visitor().cookies
    sent = {"Cookie": f"{cookie}={token_for(server, 'u2')}"}
    assert server.client().get("users/u2", headers=sent).status_code == 401
    assert server.client().post("session", headers=sent).json()["user"].startswith("anon-")


def test_the_cookie_is_out_of_reach_of_scripts_and_other_sites(server):
    plain = server.client().post("session").headers["set-cookie"].lower()
    assert {"httponly", "samesite=strict", "secure"} & set(plain.split("; ")) == {"httponly", "samesite=strict"}
    assert "Secure" in server.client().post("session", headers={"X-Forwarded-Proto": "https"}).headers["set-cookie"]
    visitor = server.visitor()
    foreign = [{"Origin": "https://other.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
    for headers in foreign:
        for path in ("session", "recommend", "feedback"):
            answer = visitor.post(path, json=VISIT if path == "feedback" else {}, headers=headers)
            assert answer.status_code == 403
            assert "access-control-allow-origin" not in answer.headers
    assert visitor.get(f"users/{visitor.user}", headers={"Origin": server.url}).json()["events"] == []


def test_a_named_origin_may_call(server):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    for origin, allowed in (("https://app.test", "https://app.test"), ("https://other.test", None)):
        answer = server.client().options("recommend", headers=asking | {"Origin": origin})
        assert answer.headers.get("access-control-allow-origin") == allowed
    answer = server.client().post("recommend", json={}, headers={"Origin": "https://app.test"})
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, "https://app.test")


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("[::1]:80", 200), ("Guide.test", 200), ("other.test", 400), ("127.0.0.1.test", 400)],
)
def test_on_loopback_it_answers_to_its_own_names_alone(server, host, status):
    assert server.client().get(f"{server.url}/v1/guides", headers={"Host": host}).status_code == status


def test_pages_have_a_strict_policy(server):
    for path in ("/", "/operator", "/static/shared/base.css", "/static/leaflet/leaflet.js"):
        answer = server.client().get(server.url + path).raise_for_status()
        policy = answer.headers["content-security-policy"]
        assert policy.startswith("default-src 'self'; img-src 'self' data: https://*.tiles.test;")
        assert "unsafe" not in policy
        assert answer.headers["x-content-type-options"] == "nosniff"
    assert server.client().get(f"{server.url}/static/%2e%2e/keys.py").status_code == 404


def naming(place, category, earlier):
    plan = {"start": "a", "first_day": "2027-04-03"}
    given_back = json.loads(json.dumps(earlier))
    given_back["days"][0]["stops"][0]["place_id"] = place
    noon = plan | {"now": "2027-04-03T12:00"}
    return [
        *(("POST", "recommend", {"at": None, name: [place]}) for name in ("visited", "only", "exclude")),
        ("POST", "recommend", {"visited": [{"place_id": place}]}),
        ("POST", "recommend", {"categories": [category]}),
        ("POST", "stars", {"places": [place]}),
        ("POST", "route", {"start": place, "end": "a", "stops": 3}),
        ("POST", "feedback", {"event_id": "1", "place_id": place, "kind": "click"}),
        *(("POST", "plan", plan | {name: place}) for name in ("start", "end")),
        *(("POST", "plan", plan | {name: [place]}) for name in ("must", "avoid", "visited", "bookmarks")),
        ("POST", "plan", plan | {"bookings": [{"place": place, "at": "2027-04-03T12:00"}]}),
        ("POST", "plan", plan | {"categories": [category]}),
        ("POST", "plan", plan | {"per_day": {"1": {"start": place}}}),
        ("POST", "plan", plan | {"keep": given_back}),
        ("POST", "plan", noon | {"previous": given_back}),
        ("POST", "plan", noon | {"previous": earlier, "missed": [place]}),
        ("POST", "plan", noon | {"here": place}),
        ("GET", f"places/{place}", None),
        ("GET", f"places?q={place}", None),
        ("GET", f"places?category={category}", None),
    ]


def test_to_a_stranger_a_home_is_like_a_place_that_does_not_exist(server):
    """No listed place has an h or a j in it, so that neither id is taken for a slip of one."""
    stranger = server.visitor(server.lane.path.name)
    earlier = stranger.post("plan", json={"start": "a", "first_day": "2027-04-03"}).json()

    def answers(place, category):
        for method, path, body in naming(place, category, earlier):
            answer = stranger.request(method, path, json=body)
            text = answer.text.replace(f"'{place}'", "?").replace(f'"{place}"', "?").replace(category, "?")
            yield answer.status_code, text

    assert list(answers("h", "Home (private)")) == list(answers("j", "Void (nothing)"))
    hints = ["places/Heikki's flat", "places/Heiki flat", "places?q=heikki", "places?q=home", "places?category=Hom"]
    for path in [*hints, "places?near=60.2,25.3", str(stranger.base_url).rstrip("/")]:
        told = stranger.get(path).text.replace("Heikki's flat\\\". Check", "")
        assert not any(secret in told for secret in ("Heikki", "(private)", "25.3,", "25.3]", '"h"')), told


def test_a_home_is_known_to_the_operator_and_to_whoever_has_been_there(server):
    name = server.lane.path.name
    operator = server.client(KEY, name)
    resident = server.client(operator.post("users/u0/token").json()["token"], name)
    for client in (operator, resident):
        assert client.get("places/h").json()["name"] == "Heikki's flat"
        assert client.post("recommend", json={"visited": ["h"], "categories": ["Home (private)"]}).status_code == 200
    plan = resident.post("plan", json={"start": "h", "first_day": "2027-04-03"}).json()
    assert plan["days"][0]["start"]["lon"] == 25.3


def test_the_log_holds_no_key_token_id_or_position(server):
    token = token_for(server, "Aino Virtanen")
    server.client(token).post("recommend", json={"near": [60.123456, 24.9]})
    server.client(token).get("places?near=60.123456,24.9")
    server.operator.get("users/Aino Virtanen")
    eventually(lambda: "GET town history 200" in server.output)
    assert not [secret for secret in (KEY, token, "Aino", "60.123456", "anon-") if secret in server.output]


def test_a_flood_is_refused_for_that_visitor_alone(server):
    flooding, other = server.visitor(), server.visitor()
    unknown = VISIT | {"place_id": "p0", "time": "never"}
    for _ in range(2 * limits.PER_MINUTE["writes"] + 1):  # the minute may turn once
        if (answer := flooding.post("feedback", json=unknown)).status_code == 429:
            break
    assert answer.status_code == 429
    assert 1 <= int(answer.headers["retry-after"]) <= 60
    assert other.post("feedback", json=VISIT).status_code == 200
    assert other.post("plan", json=PLAN | {"time_limit": 11}).status_code == 422


def test_an_address_is_allowed_as_much_as_many_visitors(monkeypatch):
    rates, most = limits.Rates(1), limits.PER_MINUTE["sessions"] * limits.SHARING_AN_ADDRESS
    assert not any(rates.wait("sessions", None, f"2001:db8::{number:x}") for number in range(most))
    assert rates.wait("sessions", None, "2001:db8::ffff")
    assert not rates.wait("sessions", None, "2001:db8:1::1")
    later = limits.monotonic() + 61
    monkeypatch.setattr(limits, "monotonic", lambda: later)
    assert not rates.wait("sessions", None, "2001:db8::ffff")

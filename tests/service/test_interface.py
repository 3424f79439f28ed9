"""The HTTP interface gives the library's answers."""

import json
import re
import socket
from dataclasses import asdict
from datetime import date
from urllib.parse import quote, urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import ValidationError
from support.servers import KEY, eventually

import nextstop
from nextstop.service.http.limits import HEAD_BYTES
from nextstop.service.http.plans import PlanBody

AT = "2027-04-03T14:00"


def ids(answer):
    return [place["place_id"] for place in answer.raise_for_status().json()["suggestions"]]


@pytest.fixture
def of_lane(server):
    return server.client(KEY, server.lane.path.name)


@pytest.mark.parametrize(
    "arguments",
    [
        {"user": "u3", "at": AT},
        {"user": "never seen", "visited": ["p1", "p2"], "at": None, "k": 3},
        {"near": [60.17, 24.94], "within_km": 2, "categories": "Park", "exclude": ["p4"], "at": "2027-04-03"},
        {"like": "museum", "only": ["p1", "p2", "p3"], "revisits": True, "at": AT},
        {"k": 200, "at": AT},
    ],
)
def test_a_list_is_the_librarys(server, arguments):
    answer = server.operator.post("recommend", json=arguments).json()
    assert answer["suggestions"]
    assert answer["suggestions"] == [asdict(each) for each in server.town.recommend(**arguments)]
    assert answer["list_id"]


def test_stars_routes_and_plans_are_the_librarys(server):
    post, town = server.operator.post, server.town
    given = {"place_id": "p2", "time": AT, "rating": 1, "text": "dull"}
    stars = post("stars", json={"places": ["p1", "p9"], "visited": ["p3", given]}).json()
    assert stars == town.stars(["p1", "p9"], visited=["p3", nextstop.Visit(**given)])
    route = post("route", json={"start": "p1", "end": "p2", "stops": 4, "user": "u3"}).json()
    assert route == [asdict(stop) for stop in town.route("p1", "p2", 4, user="u3")]
    options = {"from": "10:00", "per_day": {"1": {"until": "15:00"}}, "must": ["p7"], "bookmarks": [{"name": "p8"}]}
    plan = post("plan", json={"start": [60.17, 24.94], "first_day": "2027-04-03", **options}).json()
    assert plan == town.plan((60.17, 24.94), date(2027, 4, 3), **options).to_dict()


def test_a_missing_time_is_now_and_null_is_not_known(of_lane):
    shut = {"name": "Shut", "opening_hours": "off", "self": 3}
    assert of_lane.put("places/shut", json=shut).json()["extra"] == {"self": 3}
    eventually(lambda: of_lane.get("places/shut").is_success)
    assert ids(of_lane.post("recommend", json={"only": ["shut"]})) == []
    assert ids(of_lane.post("recommend", json={"only": ["shut"], "at": None})) == ["shut"]


def test_a_place_can_be_sent_back_as_it_came(of_lane):
    place = of_lane.get("places/f").json() | {"description": "<b>New</b>"}
    assert of_lane.put("places/f", json=place).json() == place
    assert of_lane.put("places/e", json=place).status_code == 422


def test_feedback_counts_once_and_at_once_on_every_worker(server):
    first = ids(server.operator.post("recommend", json={"user": "quick", "at": None}))[0]
    event = {"event_id": "e1", "user": "quick", "place_id": first, "kind": "dismiss"}
    assert [server.operator.post("feedback", json=event).json()["recorded"] for _ in range(2)] == [True, False]
    for _ in range(8):  # each on a connection of its own
        assert first not in ids(server.client(KEY).post("recommend", json={"user": "quick", "at": None}))
    assert [each["event_id"] for each in server.operator.get("users/quick").json()["events"]] == ["e1"]


def test_ids_may_hold_anything(of_lane, odd_ids):
    for odd in odd_ids:
        written = quote(odd, safe="")
        assert of_lane.get(f"places/{written}").json()["place_id"] == odd
        of_lane.post(
            "feedback", json={"event_id": odd, "user": odd, "place_id": odd, "kind": "visit"}
        ).raise_for_status()
        assert [visit["place_id"] for visit in of_lane.get(f"users/{written}").json()["visits"]] == [odd]
        assert of_lane.post(f"users/{written}/token").json()["user"] == odd
    assert of_lane.get("places/way/12").json()["place_id"] == "way/12"


def test_a_visitor_keeps_a_plan_and_downloads_it(server):
    visitor = server.visitor()
    path, request = f"users/{visitor.user}/plan", {"start": "p1", "first_day": "2027-04-03", "from": "13:00"}
    assert visitor.get(path).json() == {"request": None, "plan": None}
    plan = visitor.post("plan", json=request | {"save": True}).json()
    saved = visitor.get(path).json()
    assert (saved["request"], saved["plan"]) == (request | {"days": 1}, plan)
    assert visitor.get(path, params={"format": "gpx"}).content == server.town.plan(**request).export("gpx")
    assert visitor.get(path, params={"format": "ics"}).text.count("BEGIN:VEVENT") >= len(plan["days"][0]["stops"]) > 0
    assert visitor.delete(path).status_code == 204
    assert visitor.get(path, params={"format": "ics"}).status_code == 404


def test_curl_needs_no_content_type_and_no_body(server):
    as_curl = {"content-type": "application/x-www-form-urlencoded"}
    assert len(ids(server.operator.post("recommend"))) == 10
    assert len(server.operator.post("stars", content='{"places": ["p1"]}', headers=as_curl).json()) == 1


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("recommend", "{", 422, "not JSON"),
        ("recommend", "[" * 50_000, 400, "body"),
        ("recommend", {"visited": [[]] * 31_000}, 413, "60,000 commas"),
        ("recommend", dict.fromkeys(range(101)), 422, "101 keys, and the limit is 100"),
        ("recommend", {"kk": 3}, 422, "`kk` is not known"),
        ("recommend", {"k": 1001}, 422, "`k`: .* 1000"),
        ("recommend", {"k": True}, 422, "`k`"),
        ("recommend", {"user": "\ud800"}, 422, "`user`"),
        ("recommend", {"visited": [{"place_id": "p1", "rating": 6}]}, 422, "^`visited.0.rating`"),
        ("recommend", {"visited": ["p1"] * 5001}, 422, "at most 5000"),
        ("recommend", {"at": "noon"}, 422, "2027-04-03T14:00"),
        ("recommend", {"categories": ["Musem"]}, 422, "Did you mean 'Museum'"),
        ("plan", {"start": "p1", "first_day": "2027-04-03", "days": 15}, 422, "`days`: .* 14"),
        ("plan", {"start": "p1", "first_day": "2027-04-03", "bookmarks": "places.csv"}, 422, "`bookmarks`: .* list"),
        ("plan", {"start": "p1", "first_day": "2027-04-03", "previous": {"days": 2**70}}, 422, "JSON"),
        ("feedback", {"event_id": "e", "place_id": "p1", "kind": "click"}, 422, "`user` is missing"),
        ("nothing", {}, 404, "openapi.json"),
        ("../nowhere/recommend", {}, 404, "No guide called 'nowhere'"),
    ],
    ids=lambda value: str(value)[:20].encode(errors="replace").decode(),
)
def test_a_bad_request_is_told_the_cause(server, path, body, status, words):
    answer = server.operator.post(path, content=body if isinstance(body, str) else json.dumps(body))
    assert answer.status_code == status
    assert re.search(words, answer.json()["error"])


def test_a_large_body_is_refused_however_it_is_sent(server):
    parts = [b" " * 100_000] * 9 + [b"{}"]
    assert server.operator.post("recommend", content=iter(parts)).status_code == 200
    for content in (b"".join(parts[:2] + parts), iter(parts[:2] + parts)):
        answer = server.client(KEY).post("recommend", content=content)
        assert (answer.status_code, "1,000,000 bytes" in answer.json()["error"]) == (413, True)


def test_the_longest_history_is_within_the_limits(server):
    visits = [{"place_id": "p1", "time": AT, "rating": 4, "text": "Small, quiet, and free"}] * 5000
    assert ids(server.operator.post("recommend", json={"visited": visits, "exclude": ["p2"] * 5000}))


@pytest.mark.parametrize("name", ["visited", "must", "bookings", "bookmarks"])
def test_thousands_of_faults_in_a_body_are_not_each_worked_out(name):
    with pytest.raises(ValidationError) as refused:
        PlanBody.model_validate({"start": "p1", "first_day": "2027-04-03", name: [{"what": 0}] * 5000})
    assert refused.value.error_count() < 10


def test_a_header_without_end_is_refused(server):
    address = urlsplit(server.url)
    with socket.create_connection((address.hostname, address.port), 60) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nCookie: ".ljust(HEAD_BYTES + 1, b"a"))
        assert b"over 65,536 bytes" in connection.makefile("rb").read()


@pytest.mark.parametrize(
    "body",
    ["", "null", '{"k": 3.0}', '{"user": 1.50}', '{"near": ["60.2", 25]}', '{"within_km": NaN}', '{"only": "nowhere"}'],
)
def test_the_short_way_to_a_list_answers_as_the_ordinary_route(server, body):
    def answer(client, guide):
        given = client.post(f"{server.url}/v1/guides/{guide}/recommend", content=body.replace("{", '{"at": null, '))
        listed = given.json().get("suggestions", [])
        shown = listed if "{" in body else len(listed)  # the others ask about now, which moves
        return given.status_code, given.json().get("error"), sorted(given.headers), shown

    foreign = server.client(headers={"Origin": "https://other.test"})
    for client in (server.operator, server.visitor(), server.client(), server.client("wrong"), foreign):
        assert answer(client, "town") == answer(client, "%74own")  # a spelling that only the router knows


def test_metrics_count_every_workers_requests_under_bounded_labels(server):
    def samples():
        text = server.operator.get(f"{server.url}/metrics").text
        return [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    def counted(name, **labels):
        return sum(each.value for each in samples() if each.name == name and labels.items() <= each.labels.items())

    def figures():
        labels = {"guide": "town", "endpoint": "place"}
        return counted("nextstop_requests_total", status="404", **labels), counted(
            "nextstop_request_seconds_bucket", le="+Inf", **labels
        )

    before = figures()
    for number in range(12):
        server.client().get(f"places/made-up-{number}")
        server.client().get(f"made-up-{number}")
    eventually(lambda: figures() == (before[0] + 12, before[1] + 12))
    assert "made-up" not in str(samples())


def test_the_openapi_document_has_shapes_and_examples_that_work(server):
    document = server.operator.get(f"{server.url}/openapi.json").json()
    schemas = document["components"]["schemas"]
    listed = server.operator.post("recommend", json=schemas["RecommendBody"]["examples"][0]).json()
    assert set(listed["suggestions"][0]) == set(schemas["Suggestion"]["properties"])
    assert "/v1/guides/{guide}/users/{user}/token" in document["paths"]
    assert server.operator.get(f"{server.url}/docs").status_code == 404

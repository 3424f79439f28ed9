from support.servers import eventually
from support.tables import ids


def test_only_the_operator_keeps_rules_and_travellers_get_what_they_do(server):
    operator, traveller = server.operator, server.client()
    rule, asked = {"action": "leave_out", "where": "category=Museum"}, {"at": None, "k": 50}

    def museums(listed):
        return any(each["category"] == "Museum" for each in listed)

    refused = [traveller.put("rules/a", json=rule), traveller.get("rules"), traveller.get("unmet-wishes")]
    refused += [traveller.post("preview", json={"rule": rule}), traveller.post("explain", json={"place": "p1"})]
    assert {answer.status_code for answer in refused} == {401}
    shown = operator.post("preview", json={"rule": rule, "request": asked}).raise_for_status().json()
    assert (museums(shown["with"]), museums(shown["without"])) == (False, True)
    assert operator.put("rules/a%2Fb c", json=rule).json()["name"] == "a/b c"
    assert operator.get("rules").json()["rules"] == server.town.rules.all() != []
    eventually(lambda: not museums(traveller.post("recommend", json=asked).json()["suggestions"]))
    museum = server.town.places(category="Museum")[0].place_id
    assert operator.post("explain", json={"place": museum}).json()["why"][-1]["code"] == "left_out_by_rule"
    assert operator.put("rules/bad", json=rule | {"where": "colour=red"}).status_code == 422
    assert operator.delete("rules/a%2Fb c").status_code == 204
    assert operator.get("rules").json()["rules"] == []


def test_similar_answers_as_the_library_does_and_knows_no_strangers_home(server):
    found = server.client().post("similar", json={"place": "p1", "k": 5}).json()
    assert [each["place_id"] for each in found] == ids(server.town.similar("p1", 5)) != []
    assert server.client(guide=server.lane.path.name).post("similar", json={"place": "h"}).status_code == 422

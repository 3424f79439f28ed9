from support.servers import eventually, serving

ROUTES = [
    ("GET", "info"),
    ("POST", "models/1/activate"),
    ("GET", "activity"),
    ("GET", "updates"),
    ("POST", "updates/rollback"),
    ("GET", "experiment"),
    ("GET", "experiments"),
    ("PUT", "experiment"),
    ("DELETE", "experiment"),
]


def test_the_operator_alone_runs_an_experiment_over_http(guide, database):
    (rule,) = guide.train("popular")
    with serving(guide.path, *(["--database", database] if database else [])) as server:
        operator, visitor = server.operator, server.visitor()
        for method, path in ROUTES:
            assert visitor.request(method, path, json={"models": ["live", "popular"]}).status_code in (401, 403)
        assert operator.get("experiment").json() is None
        assert "no trained ranker" in operator.put("experiment", json={"models": [1, "nope"]}).json()["error"]
        assert operator.put("experiment", json={"models": [1, "nearest"]}).json()["stopped"] is None

        offer = visitor.post("recommend", json={"at": None}).json()
        choice = {"place_id": offer["suggestions"][1]["place_id"], "kind": "click", "rating": 5}
        assert visitor.post("feedback", json=choice | {"event_id": "1", "list_id": offer["list_id"]}).is_success
        assert operator.delete("experiment", params={"experiment": 2}).status_code == 422
        assert operator.delete("experiment", params={"experiment": 1}).json()["stopped"]
        assert operator.get("experiments").json() == guide.live.experiments()
        eventually(lambda: guide.live.activity()["total"]["lists"])
        report = operator.get("experiment", params={"k": 5}).json()
        assert report == guide.live.experiment_report(k=5)
        assert {arm["metrics"]["mrr"]["value"] for arm in report["arms"]} == {0.5, None}
        assert operator.get("activity", params={"hours": 1}).json()["total"]["reward"] == 5

        assert operator.post(f"models/{rule['id']}/activate").json()[-1]["active"]
        assert operator.get("info").json() == guide.info()
        assert operator.get("updates").json() == []
        for refused in (operator.post("updates/rollback"), operator.post("models/99/activate")):
            assert refused.status_code == 422

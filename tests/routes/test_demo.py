import nextstop


def test_the_demo_suggests_sensibly_and_its_guide_says_that_visitors_are_simulated(cli, tmp_path):
    kept = tmp_path / "helsinki"
    demo = cli("demo", "--keep", kept, "--json").json
    assert "simulated" in demo["notice"]
    assert "OpenStreetMap contributors" in demo["notice"]
    sights, dinner, walk = (answer["suggestions"] for answer in demo["answers"])
    assert all(place["distance_km"] < 1 and place["extra"]["importance"] > 0.3 and place["reasons"] for place in sights)
    assert {place["category"] for place in dinner} == {"Restaurant"}
    assert len(walk) == 6
    assert min(place["extra"]["importance"] for place in walk[1:]) > 0.5
    (day,) = demo["plan"]["days"]
    assert [stop["meal"] for stop in day["stops"]].count("lunch") == 1
    assert len(day["stops"]) >= 3

    assert "simulated" in cli("info", kept).out
    assert "simulated" in cli("next", kept, "--json").err
    assert "simulated" in cli("route", kept, "Kiasma", "Ateneum").err
    assert any((kept / "parts").glob("streets-*"))
    before = nextstop.Guide.open(kept).info()
    assert cli("demo", "--keep", kept).status == 2
    assert nextstop.Guide.open(kept).info() == before

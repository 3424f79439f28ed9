import numpy as np
import polars as pl
import pytest
from support.harbour import ODD_NAMES, harbour_guide
from support.map_files import Sketch, point
from support.servers import eventually, serving

import nextstop
from nextstop.geo.basemap.tiles import Tile
from nextstop.geo.distance import distance_km

TOWN = Tile(12, 2389, 2047)  # 30° east is 4096 × 210 / 360 = 2389.3 tiles along, and the equator halfway down
AT = "12/2389/2047"


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    return harbour_guide(tmp_path_factory.mktemp("maps"))


@pytest.fixture(scope="module")
def server(guide):
    with serving(guide.path) as started:
        yield started


def test_anyone_gets_the_library_s_tiles_and_can_keep_them(guide, server):
    client = server.client()
    answer = client.get(f"map/scenery/{AT}")
    assert answer.json() == guide.map.scenery(TOWN)
    assert {"land", "water", "park", "street", "road"} == set(answer.json()["shapes"])
    assert answer.headers["content-encoding"] == "gzip"
    assert "max-age" in answer.headers["cache-control"]
    assert client.get(f"map/scenery/{AT}", headers={"If-None-Match": answer.headers["etag"]}).status_code == 304
    plain = client.get(f"map/scenery/{AT}", headers={"Accept-Encoding": "identity"})
    assert "content-encoding" not in plain.headers
    assert plain.json() == answer.json()
    assert client.get("map/scenery/12/0/0").json() == {"extent": 4096, "shapes": {}, "labels": []}


def test_homes_and_closed_places_never_show_and_a_place_goes_when_it_is_unlisted(server):
    def shown():
        tile = server.operator.get(f"map/places/{AT}").json()
        assert sum(map(len, tile["dots"].values())) == 2 * len(tile["labels"])
        return {label["name"] for label in tile["labels"]}

    assert shown() == {"Sea Museum", *ODD_NAMES}
    before = server.client().get(f"map/places/{AT}")
    assert before.headers["cache-control"] == "no-cache"
    server.operator.put("places/金閣寺", json={"listed": False}).raise_for_status()
    eventually(lambda: shown() == {"Sea Museum", *ODD_NAMES} - {"金閣寺"})
    assert server.client().get(f"map/places/{AT}", headers={"If-None-Match": before.headers["etag"]}).status_code == 200


def test_a_path_goes_round_by_the_streets_and_straight_off_the_map(server):
    def km(*stops):
        points = np.array(server.client().post("map/path", json={"stops": stops}).json()["points"])
        assert points[[0, -1]] == pytest.approx(np.array(stops)[[0, -1]], abs=1e-6)
        return distance_km(*points[:-1].T, *points[1:].T).sum()

    assert km(point(100, 0), point(500, 0), point(500, -100)) == pytest.approx(0.4 + 0.4 + 0.4 + 0.1, abs=0.002)
    assert km(point(100, 0), point(3100, 4000)) == pytest.approx(5, abs=0.002)
    assert km(point(100, 0)) == 0


def test_walks_follow_the_streets_and_are_estimated_off_the_map(server):
    body = {"start": point(100, 0), "ends": [point(500, 10), point(100, 0), point(3100, 4000)]}
    assert server.client().post("map/walks", json=body).json() == {"minutes": [16, 0, 87]}  # 1,190 m; 1.3 × 5 km


@pytest.mark.parametrize("tile", ["19/0/0", "3/8/0", "3/0/-1", "a/0/0", f"3/{10**30}/0"])
def test_a_tile_that_cannot_be_is_refused(server, tile):
    answer = server.client().get(f"map/scenery/{tile}")
    assert answer.status_code == 422
    assert answer.json()["error"]


@pytest.mark.parametrize(
    "body", [{"stops": []}, {"stops": [[91, 0]]}, {"stops": [[0, 0]] * 101}, {"stops": [[0, 0]], "mode": "fly"}]
)
def test_a_path_that_cannot_be_is_refused(server, body):
    assert server.client().post("map/path", json=body).status_code == 422


@pytest.mark.parametrize(
    ("points", "centre"),
    [
        ([(48.85, 2.35), (48.86, 2.36), (48.87, 2.37), (45.76, 4.83), (43.3, 5.37), (44.84, -0.58)], (48.86, 2.36)),
        ([(-16.8, 179.99), (-16.8, -179.97)], (-16.8, -179.99)),
        ([(-90, 0)], (-90, 0)),
    ],
    ids=["several towns", "the date line", "a pole"],
)
def test_the_centre_is_among_the_places(tmp_path, points, centre):
    places = pl.DataFrame(points, ["lat", "lon"], orient="row").with_row_index("place_id")
    guide = nextstop.Guide.create(tmp_path / "guide", places, timezone="UTC")
    assert guide.loaded_version().directory.overview()["centre"] == pytest.approx(centre)


def test_a_later_map_of_the_whole_area_replaces_the_basemap(tmp_path):
    guide = harbour_guide(tmp_path)
    before, inland = guide.map.basemap_version(), Sketch()
    inland.street(100, 0, 900)
    inland.node(110, 0, {"tourism": "museum", "name": "Land Museum"})
    guide.add(inland.save(tmp_path, cut_to=(-3000, -3000, 3000, 3000)))
    assert guide.map.basemap_version() != before
    assert set(guide.map.scenery(TOWN)["shapes"]) == {"land", "street"}

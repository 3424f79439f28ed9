import shutil

import polars as pl
import pytest
from support.servers import serving
from support.tables import street, walks

import nextstop

ODD_IDS = ["way/12", "a.b c", "京都/寺", "50%25 off?#", "x/plan"]


@pytest.fixture(scope="session")
def odd_ids():
    return ODD_IDS


@pytest.fixture(scope="session")
def lane(tmp_path_factory):
    """Places a to f and some with odd ids, and far away the home h, where only u0 has been."""
    others = street(ODD_IDS, category=["Park"] * len(ODD_IDS))
    home = street("h", name=["Heikki's flat"], category=["Home (private)"], lat=[60.2], lon=[25.3])
    places = pl.concat([street(category=["Museum", "Park"] * 3), others, home], how="diagonal")
    folder = tmp_path_factory.mktemp("lane") / "kävely (1)"
    return nextstop.Guide.create(folder, places, walks("ahb", "abc", "bcd")).path


@pytest.fixture(scope="module")
def server(trained, lane, tmp_path_factory):
    """Two workers, for a copy of the town and of the lane. One for each file, since an erasure folds visits later."""
    folder = tmp_path_factory.mktemp("served")
    guides = [shutil.copytree(guide, folder / guide.name) for guide in (trained.path, lane)]
    options = ["--workers", 2, "--exploration", 0, "--access-log", "--tiles", "https://{s}.tiles.test/{z}/{x}/{y}.png"]
    names = ["--allow-origin", "https://app.test/", "--allow-host", "guide.test"]
    with serving(*guides, *options, *names) as server:
        server.town, server.lane = (nextstop.Guide.open(guide) for guide in guides)
        yield server

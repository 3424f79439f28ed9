import shutil

import pytest

import nextstop


@pytest.fixture
def opened():
    """Opens guides that neither learn nor fold by themselves, and closes them afterwards."""
    guides = []

    def open_guide(path, database=None):
        guides.append(nextstop.Guide.open(path, database))
        guides[-1].live.automatic = False
        return guides[-1]

    yield open_guide
    for guide in guides:
        guide.close()


@pytest.fixture
def guide(trained, tmp_path, database, opened):
    """A copy of the trained town, on each database."""
    return opened(shutil.copytree(trained.path, tmp_path / "town"), database)


@pytest.fixture
def replicas(trained, tmp_path, postgres, opened):
    """Two copies of the town's folder that share a database."""
    return [opened(shutil.copytree(trained.path, tmp_path / name / "town"), postgres) for name in "ab"]


@pytest.fixture(scope="session")
def regular(town):
    """The visitor with the most imported visits."""
    return town[1]["user_id"].value_counts().sort("count", "user_id")[-1, 0]

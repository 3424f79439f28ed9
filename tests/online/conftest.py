import shutil

import pytest
from support.fashions import NOON, Fashion

import nextstop


@pytest.fixture
def database():
    """SQLite. The tests of what the log keeps ask for both."""


@pytest.fixture
def guide(trained, tmp_path, database):
    """A copy that learns only when it is told to."""
    opened = nextstop.Guide.open(shutil.copytree(trained.path, tmp_path / "live"), database)
    opened.live.automatic = False
    yield opened
    opened.close()


@pytest.fixture
def fashion(guide):
    return Fashion(guide)


@pytest.fixture(scope="session")
def underdog(trained):
    return trained.recommend(at=NOON, k=60)[-1].place_id

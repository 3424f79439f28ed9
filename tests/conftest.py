import json
import math
import os
import random
import secrets
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from hypothesis import settings
from support.tiny_encoder import write_tiny_encoder

import nextstop
from nextstop.cli.app import main
from nextstop.parallel import tasks
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import simulate_visits

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def tiny_encoder(tmp_path_factory):
    """The folder of the encoder that guides use in tests, so that none needs the network."""
    folder = write_tiny_encoder(tmp_path_factory.mktemp("encoder") / "tiny")
    with pytest.MonkeyPatch.context() as changes:
        changes.setenv("NEXTSTOP_ENCODER", str(folder))
        changes.delenv("NEXTSTOP_DATABASE", raising=False)  # a developer's real one
        yield folder


@pytest.fixture(scope="session", autouse=True)
def one_now():
    """Lists follow the hour, the day and the season, so "now" stands still in this process. Servers keep real time."""
    with patch("nextstop.ranking.request.time", datetime(2026, 6, 10, 10, tzinfo=UTC).timestamp):
        yield


@pytest.fixture(autouse=True)
def repeatable():
    """Exploration draws the same on every run, and a slow machine does not make a job seem worth more processes."""
    random.seed(0)
    with patch.object(tasks, "WORTH_WORKERS", math.inf):
        yield


@pytest.fixture
def postgres():
    """The URL of a fresh database on the server that NEXTSTOP_TEST_DATABASE names.

    A busy machine must not pass for an outage, so the product is told to wait long.
    """
    if not (server := os.environ.get("NEXTSTOP_TEST_DATABASE")):
        pytest.skip("NEXTSTOP_TEST_DATABASE names no PostgreSQL server")
    import psycopg

    name = f"nextstop_test_{secrets.token_hex(8)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE template0")
        address = urlsplit(server)
        yield address._replace(path=f"/{name}", query=f"{address.query}&connect_timeout=120".lstrip("&")).geturl()
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """What to give `Guide.open` as its database."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else None


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def town():
    """A generated town's places and simulated visits, as frames."""
    places = generate_places(250, seed=1)
    return places, simulate_visits(places, 500, seed=1)


@pytest.fixture(scope="session")
def trained(town, tmp_path_factory):
    """The town, trained. Shared between tests, so only to be asked; `copy` may be changed."""
    guide = nextstop.Guide.create(tmp_path_factory.mktemp("trained") / "town", *town)
    guide.train()
    return guide


@pytest.fixture
def copy(trained, tmp_path):
    return nextstop.Guide.open(shutil.copytree(trained.path, tmp_path / "copy"))


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        return Ran(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run

"""Databases as people really run them."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from support.daemons import pooled
from support.tables import street, walks

import nextstop


@pytest.fixture
def folder(tmp_path):
    return nextstop.Guide.create(tmp_path / "g", street(), walks("ab")).path


def assert_concurrent_writes_all_count(guides):
    def write(number):
        guide = guides[number % len(guides)]
        return guide.record(f"v{number % 3}", "abcdef"[number % 6]) and guide.knows(f"v{number % 3}")

    with ThreadPoolExecutor(len(guides)) as pool:
        assert all(pool.map(write, range(60)))
    assert guides[0].info()["events"] == 60
    assert guides[1].forget("v0")["events"] == 20


def test_the_log_works_through_pgbouncer(folder, postgres, opened):
    with pooled(postgres) as url:
        assert_concurrent_writes_all_count([opened(folder, url) for _ in range(4)])


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_writers_take_turns_whatever_the_server_s_default_isolation(folder, postgres, opened, level):
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as connection:
        name = urlsplit(postgres).path[1:]
        connection.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = '{level}'")

    assert_concurrent_writes_all_count([opened(folder, postgres) for _ in range(4)])


@pytest.mark.skipif(os.name == "nt", reason="pretends to be another Unix")
def test_on_macos_writes_reach_past_the_drive_s_cache(folder, opened, monkeypatch):
    """No test can cut the power, so this looks at what the system is asked for."""
    guide, flushed = opened(folder), set()
    guide.record("ann", "a")
    with closing(guide.log.database.connect()) as connection:
        assert connection.execute("PRAGMA fullfsync").fetchone() == (1,)

    with monkeypatch.context() as macos:
        macos.setattr(sys, "platform", "darwin")
        macos.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
        macos.setattr("fcntl.fcntl", lambda file, _: flushed.add(os.fstat(file).st_ino))
        guide.add(visits=walks("", "cd"))

    assert {file.stat().st_ino for file in [folder / "manifest.json", *folder.glob("parts/*/*.parquet")]} <= flushed

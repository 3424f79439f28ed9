import socket

import polars as pl
import pytest

import nextstop
from nextstop.text import sources

PLACES = pl.DataFrame(
    [
        ("rose", "Rose Garden", "Garden", "A calm, peaceful place", True),
        ("beer", "Loud Lion", "Beer Garden", "Lively until late", True),
        ("oak", "Oak Common", "Park", None, True),
        ("art", "City Gallery", "Museum", None, True),
        ("bar", "Joe's", None, None, True),
        ("cafe", "Café São João", "Café", None, True),
        ("kyoto", "金閣寺", None, None, True),
        ("home", "My garden", "Garden", "quiet", False),
        ("bare", None, None, None, True),
    ],
    schema=["place_id", "name", "category", "description", "listed"],
    orient="row",
)
VISITS = pl.DataFrame(
    [
        ("ann", "bar", "2026-05-01", 5, "The oysters were superb"),
        ("ann", "art", "2026-05-02", 4, None),
        ("ann", "oak", "2026-05-03", 3, "Leafy and green"),
        ("bob", "bar", "2026-05-04", 5, "Come for an oyster"),
        ("bob", "oak", "2026-05-05", 4, "Leafy and green"),
        ("cat", "bar", "2026-05-06", 2, "Oysters, but loud"),
        ("dan", "bar", "2026-05-07", 4, "Fresh oysters"),
    ],
    schema=["user_id", "place_id", "time", "rating", "text"],
    orient="row",
)


@pytest.fixture
def village(tmp_path):
    return nextstop.Guide.create(tmp_path / "village", PLACES, VISITS)


@pytest.fixture
def places_only(tmp_path):
    return nextstop.Guide.create(tmp_path / "places", PLACES)


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """A machine with no model on disk, whose hub client finds no network. Gives the files that were asked for."""
    import huggingface_hub

    asked = []

    def download(repository, file, revision):
        asked.append(file)
        assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
        raise huggingface_hub.errors.LocalEntryNotFoundError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(sources, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    monkeypatch.delenv("NEXTSTOP_ENCODER")
    return asked

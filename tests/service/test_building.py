"""From an empty folder to a published guide, over HTTP."""

import os
import shutil
import time
from contextlib import ExitStack

import pytest
from support.servers import eventually, serving

import nextstop
from nextstop.core.errors import ConflictError
from nextstop.maintenance.uploads import KEPT_SECONDS, MOST_BYTES, MOST_FILES, Uploads
from nextstop.storage.manifest import Manifest
from nextstop.training.retraining import has_outgrown_its_models

PLACES = b"place_id,name,category,lat,lon\na,Old Museum,Museum,60.17,24.94\nb,Hill Park,Park,60.18,24.95\n"


def finished(operator, **body):
    operator.post("build", json=body).raise_for_status()
    return eventually(lambda: (job := operator.get("build").json()["job"])["state"] in ("done", "failed") and job)


def test_an_empty_folder_takes_files_from_the_operator_alone(tmp_path):
    (folder := tmp_path / "new").mkdir()
    with serving(folder) as server:
        operator, visitor = server.operator, server.visitor()
        assert visitor.post("recommend").json()["suggestions"] == []
        for client, status in ((server.client(), 401), (visitor, 403)):
            assert client.put("uploads/places/a.csv", content=PLACES).status_code == status
            assert client.post("build", json={}).status_code == client.get("build").status_code == status
        assert operator.post("build", json={}).status_code == 422

        operator.put("uploads/places/..%2F..%2Fplaces.csv", content=PLACES).raise_for_status()
        operator.put("uploads/visits/visits.csv", content=b"who,what\n1,2\n").raise_for_status()
        assert [file["name"] for file in operator.get("build").json()["files"]] == ["__.._places.csv", "visits.csv"]
        failed = finished(operator)
        assert (failed["state"], operator.get("info").json()["places"]) == ("failed", 0)
        assert "visits.csv" in failed["error"]
        assert str(tmp_path) not in failed["error"]

        operator.delete("uploads/visits/visits.csv").raise_for_status()
        assert "The guide has 2 places" in finished(operator, train=False)["account"]
        assert operator.get("build").json()["files"] == []
        assert eventually(lambda: len(visitor.post("recommend", json={"at": None}).json()["suggestions"]) == 2)
        assert operator.get("info").json()["timezone"] == "Europe/Helsinki"

        rows = b"place_id,name,lat,lon\nc,Pier,n.k.,n.k.\n"
        operator.put("uploads/places/more.csv", content=rows).raise_for_status()
        assert "The guide has 3 places" in finished(operator, train=False, missing=["n.k."], force=True)["account"]


def test_uploads_are_bounded_and_neither_copied_nor_kept(copy, tmp_path):
    uploads = Uploads(copy.path)
    with uploads.receiving("visits", "log.csv") as file:
        file.write(b"12345")
    with pytest.raises(EOFError), uploads.receiving("visits", "half.csv"):
        raise EOFError
    assert (uploads.room("places", "more.csv"), uploads.room("visits", "log.csv")) == (MOST_BYTES - 5, MOST_BYTES)
    copy.copy(tmp_path / "backup")
    assert Uploads(tmp_path / "backup").files() == []
    uploads.expire()
    assert len(uploads.files()) == 1
    os.utime(uploads.folder / "visits" / "log.csv", (0, time.time() - KEPT_SECONDS - 1))
    uploads.expire()
    assert [file for file in uploads.folder.rglob("*") if file.is_file() and file.stat().st_size] == []


def test_uploads_at_once_keep_to_the_limit_and_stay_out_of_an_import_that_has_begun(copy):
    uploads, at_once = Uploads(copy.path), ExitStack()
    for number in range(MOST_FILES + 1):
        at_once.enter_context(uploads.receiving("places", f"{number}.csv"))
    with pytest.raises(nextstop.RequestError, match="the limit"):
        at_once.close()
    assert len(uploads.files()) == MOST_FILES

    uploads.remove("places", "1.csv")
    with pytest.raises(ConflictError, match="being imported"), uploads.receiving("visits", "late.csv"):
        uploads.ask(automatic=False)
    assert uploads.job()["files"] == uploads.files()


def test_a_guide_that_has_grown_trains_again_unless_the_operator_chose_its_model(trained, town, tmp_path):
    guide = nextstop.Guide.open(shutil.copytree(trained.path, tmp_path / "town"))
    assert not has_outgrown_its_models(Manifest.read(guide.path))
    more = town[1].head(len(town[1]) // 3).drop("text")
    guide.add(visits=more.with_columns(user_id="another " + more["user_id"]))

    chosen = nextstop.Guide.open(shutil.copytree(guide.path, tmp_path / "chosen"))
    chosen.train("popular", activate=True)
    assert not has_outgrown_its_models(Manifest.read(chosen.path))

    with serving(guide.path) as server:
        job = eventually(lambda: (job := server.operator.get("build").json()["job"]) and job["trained"] and job)
    assert job["automatic"]
    ranker = next(model for model in guide.models() if model["active"] and model["job"] == "ranker")
    assert ranker["visits"] == guide.info()["visits"]
    assert ranker["validation"]

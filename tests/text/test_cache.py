import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from support.tiny_encoder import write_tiny_encoder

import nextstop
from nextstop import Visit
from nextstop.maintenance import encoding, ingest
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.snapshot import read_latest
from nextstop.text import cache, sources
from nextstop.text.static import StaticEncoder

EARLIER = pl.DataFrame({"user_id": ["ann"], "place_id": ["new"], "time": ["2020-01-01"], "text": ["Ancient and calm"]})
NEW_PLACE = pl.DataFrame({"place_id": ["new"], "category": ["Cathedral"]})


@pytest.fixture
def encoded(monkeypatch):
    """Every text that reaches the encoder."""
    texts, encode = [], StaticEncoder.encode
    monkeypatch.setattr(StaticEncoder, "encode", lambda self, batch: texts.extend(batch) or encode(self, batch))
    return texts


def loaded(guide):
    return read_latest(guide.path, LoadedVersion.load)


def test_each_distinct_text_is_encoded_once(village, encoded):
    village.train()
    assert encoded.count("Leafy and green") == 1
    encoded.clear()
    village.train()
    assert encoded == []
    village.add(NEW_PLACE, EARLIER)
    assert set(encoded) == {"Ancient and calm", "Cathedral"}


def test_an_interrupted_run_resumes(village, encoded, monkeypatch):
    monkeypatch.setattr(cache, "BATCH", 4)
    monkeypatch.setattr(cache, "CHECKPOINT_SECONDS", 0)

    def interrupt(stage, done):
        if stage == "Encoding text" and done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        village.train(progress=interrupt)
    before = len(encoded)
    checkpoint = next(village.path.rglob("unfinished/*/*"))
    checkpoint.with_name("killed.safetensors").write_bytes(checkpoint.read_bytes()[:50])
    village.train()
    text = loaded(village).recommender.text
    assert 0 < before < len(text.texts)
    assert sorted(encoded[: len(text.texts)]) == sorted(text.texts)  # the texts of the search index follow
    np.testing.assert_array_equal(text.vectors.take(np.arange(len(text.texts))), text.of_texts(list(text.texts)))
    assert not list(village.path.rglob("unfinished"))


@pytest.mark.parametrize("refreshed", [True, False])
def test_vectors_follow_their_visits_when_an_import_renumbers_the_rows(village, monkeypatch, refreshed):
    village.train()
    if not refreshed:  # as after a kill between the import and its encoding
        monkeypatch.setattr(ingest, "refresh_text", lambda *_: None)
    village.add(NEW_PLACE, EARLIER)
    context = loaded(village).context("ann")
    texts = ["Ancient and calm" * refreshed, "The oysters were superb", "", "Leafy and green"]
    np.testing.assert_array_equal(context.written, context.text.of_texts(texts))
    assert context.text.of_places(context.history["place"][:1]).any() == refreshed
    assert village.recommend(like="cathedral", k=1)[0].place_id == "new"


def test_an_import_during_training_is_encoded_too(village):
    def import_once(stage, done):
        if stage == "Encoding text" and village.info()["visits"] == 7:
            village.add(NEW_PLACE, EARLIER)

    village.train(progress=import_once)
    context = loaded(village).context("ann")
    np.testing.assert_array_equal(context.written[:1], context.text.of_texts(["Ancient and calm"]))


def test_a_text_given_with_a_request_follows_the_stored_ones(village):
    village.train()
    written = loaded(village).context("bob", ["art", Visit("rose", text=" Leafy and green\n")]).written
    np.testing.assert_allclose(np.linalg.norm(written, axis=1), [1, 1, 0, 1], atol=0.01)
    np.testing.assert_array_equal(written[3], written[1])


def test_a_text_that_is_not_a_string_is_refused(village):
    with pytest.raises(nextstop.RequestError, match="text of 'art' must be a string"):
        village.recommend(visited=[Visit("art", text=5)])


def test_a_copy_answers_trains_and_imports_without_its_encoders_folder(village, tmp_path, offline):
    folder = write_tiny_encoder(tmp_path / "mine")
    village.train(encoder=folder)
    before = village.recommend(like="espresso", at=None)
    shutil.rmtree(folder)
    moved = nextstop.Guide.open(shutil.move(village.path, tmp_path / "elsewhere"))
    assert moved.recommend(like="espresso", at=None) == before
    moved.add(NEW_PLACE)
    moved.train()
    assert moved.info()["encoder"] == "folder mine"
    assert str(tmp_path) not in (moved.path / "manifest.json").read_text()
    assert offline == []


def test_a_model_that_cannot_be_fetched_names_the_way_to_train_without_text(village, offline, cli):
    ran = cli("train", village.path)
    assert ran.status == 2
    assert "Cannot fetch" in ran.err
    assert "--encoder none" in ran.err
    assert cli("train", village.path, "--encoder", "none").status == 0
    village.train()  # the choice is kept
    assert village.info()["encoder"] == "none"
    assert offline == ["tokenizer.json"]


def test_a_guide_without_reviews_trains_offline_and_tries_again_later(
    places_only, offline, caplog, monkeypatch, tiny_encoder
):
    places_only.train()
    assert "goes on without text" in caplog.text
    assert places_only.info()["encoder"] is None
    with pytest.raises(nextstop.NextstopError, match="Cannot fetch"):
        places_only.train(encoder="minilm")
    monkeypatch.setitem(sources.NAMED, "static", str(tiny_encoder))
    monkeypatch.setattr(encoding, "can_read", lambda *_: True)
    places_only.train()
    assert places_only.recommend(like="espresso")[0].place_id == "cafe"


def test_offline_a_guide_keeps_its_own_encoder_when_auto_wants_another(
    village, offline, caplog, monkeypatch, tiny_encoder
):
    with monkeypatch.context() as online:
        online.setattr(encoding, "fetch_encoder", lambda *_: sources.fetch_encoder(str(tiny_encoder)))
        online.setattr(encoding, "can_read", lambda *_: True)
        village.train()
    monkeypatch.setattr(encoding, "can_read", lambda *_: False)
    village.train()
    assert "the guide's own encoder, static" in caplog.text
    village.train(encoder="static")
    assert offline == ["tokenizer.json"]


def test_a_first_encoder_refits_the_models_that_did_without(village, tiny_encoder, cli):
    village.train(encoder="none")
    assert "ranker" in [model["job"] for model in village.train("bipartite", encoder=tiny_encoder)]
    assert "Text encoder: folder tiny" in cli("info", village.path).out


def test_a_new_encoder_refits_the_models_that_read_the_old_one(village, tmp_path):
    old_ranker = village.train()[0]
    trained = village.train("bipartite", encoder=write_tiny_encoder(tmp_path / "other", seed=1, dimensions=16))
    assert {"ranker", "rater"} <= {model["job"] for model in trained if model["active"]}
    assert len(village.recommend("ann", visited=[Visit("rose", text="calm")], k=2)) == 2
    with pytest.raises(nextstop.RequestError, match="another text encoder"):
        village.activate(old_ranker["id"])


def test_a_request_without_text_loads_no_encoder(trained):
    script = (
        f"import sys, nextstop; assert nextstop.Guide.open({str(trained.path)!r}).recommend('u1')[0].stars;"
        "print({'tokenizers', 'onnxruntime', 'huggingface_hub', 'torch', 'polars'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )

from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from safetensors.numpy import load_file, save_file
from support.tiny_encoder import write_tiny_encoder
from tokenizers import Tokenizer

import nextstop
from nextstop.core.text_vectors import Packed
from nextstop.text.encoder import make_encoder
from nextstop.text.sources import fetch_encoder


@cache
def real(name):
    try:
        return make_encoder(fetch_encoder(name))
    except nextstop.NextstopError as error:
        if "Cannot fetch" not in str(error):
            raise
        pytest.skip(f"{name} cannot be fetched here")


def test_a_static_vector_is_the_direction_of_its_words_sum(tiny_encoder):
    table = load_file(tiny_encoder / "model.safetensors")["embeddings"]
    number = Tokenizer.from_file(tiny_encoder / "tokenizer.json").compile().token_to_id
    expected = table[number("quiet")] + 2 * table[number("garden")]
    (vector,) = make_encoder(fetch_encoder(str(tiny_encoder))).encode(["Garden, QUIET garden"])
    np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=0.005)


@given(arrays(np.float32, (3, 8), elements=st.integers(-1000, 1000)))
def test_packing_loses_under_half_a_step(vectors):
    error = np.abs(Packed.of(vectors).take(np.arange(3)) - vectors)
    assert (error <= np.abs(vectors).max(axis=1, keepdims=True) / 253).all()


def test_a_transformers_folder_serves_as_static_vectors_only_when_asked(tmp_path):
    folder = write_tiny_encoder(tmp_path / "bert")
    table = load_file(folder / "model.safetensors")["embeddings"].copy()
    save_file({"embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    with pytest.raises(nextstop.RequestError, match=r"static:\S+ would use its word vectors"):
        fetch_encoder(str(folder))
    quiet, calm, loud = make_encoder(fetch_encoder(f"static:{folder}")).encode(["quiet", "calm", "loud"])
    assert quiet @ calm > 0.7 > quiet @ loud


@pytest.mark.parametrize("file", ["tokenizer.json", "model.safetensors", "model.onnx"])
def test_a_damaged_model_is_named(tmp_path, village, file):
    folder = write_tiny_encoder(tmp_path / "damaged")
    (folder / file).write_text("version https://git-lfs")
    with pytest.raises(nextstop.RequestError, match=r"Cannot use the encoder \S+damaged"):
        village.train(encoder=folder)
    assert village.models() == []


def test_a_folder_without_a_model_is_not_blamed_on_the_network(tmp_path, village):
    with pytest.raises(nextstop.RequestError, match=r"the folder has no tokenizer\.json"):
        village.train(encoder=tmp_path)


@pytest.mark.parametrize("name", ["minlm", "./missing", "", 3])
def test_an_unknown_encoder_is_refused_without_asking_the_hub(village, offline, name):
    with pytest.raises(nextstop.RequestError, match="folder"):
        village.train(encoder=name)
    assert offline == []


@pytest.mark.parametrize("name", ["static", "multilingual", "minilm", "sentences"])
def test_real_encoders_tell_meanings_apart_whatever_shares_the_batch(name):
    texts = ["a peaceful garden", "quiet park with flowers", "noisy nightclub", "", "😀😀", "long " * 10_000]
    vectors = real(name).encode(texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1
    assert np.isfinite(vectors).all()
    assert not vectors[3].any()
    np.testing.assert_array_equal(real(name).encode(texts[:1])[0], vectors[0])


def test_the_default_becomes_multilingual_when_the_reviews_do(village):
    real("static"), real("multilingual")
    village.train(encoder="auto")
    assert village.info()["encoder"] == "static"
    texts = ["Uma igreja belíssima, cheia de ouro.", "Os altares da igreja são maravilhosos.", "Que igreja linda!"]
    texts += ["A igreja mais antiga da cidade."]
    village.add(visits=pl.DataFrame({"user_id": list("pqrs"), "place_id": "bare", "time": "2026-06-01", "text": texts}))
    village.train()
    assert village.info()["encoder"] == "multilingual"
    assert village.recommend(like="church", k=1)[0].place_id == "bare"


def test_by_default_a_wish_in_a_language_that_no_topic_has_is_understood(places_only):
    real("static"), real("sentences")
    assert places_only.recommend(like="박물관", at=None)[0].why[0]["code"] == "no_match"
    places_only.train("blend", encoder="auto")
    best = places_only.recommend(like="박물관", at=None)[0]
    assert (best.place_id, best.why[0]["code"]) == ("art", "matches")

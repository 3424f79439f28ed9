"""Signals against values worked out by hand."""

from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tables import NOON, guide_of, street, walks

from nextstop.serving.loaded_version import LoadedVersion, dataset_of
from nextstop.signals.catalog import CANDIDATE_ROW, REQUEST_ROW
from nextstop.signals.examples import make_examples, make_queries
from nextstop.signals.features import compute_features
from nextstop.signals.selection import largest
from nextstop.storage.snapshot import read_latest


@given(st.lists(st.sampled_from([0, 1, 2]) | st.floats(0, 2**60, width=32), max_size=60), st.integers(0, 70))
def test_largest_agrees_with_a_stable_sort(values, count):
    expected = sorted((i for i, value in enumerate(values) if value > 0), key=lambda i: -values[i])[:count]
    assert largest(np.array(values, np.float32), count).tolist() == sorted(expected)


def test_signals_of_a_small_town(tmp_path):
    guide = guide_of(tmp_path, street("abcd"), walks("ababa", "ab", "ac", "d"))
    loaded = read_latest(guide.path, LoadedVersion.load)
    context = loaded.context("u0", at=NOON + timedelta(days=7, hours=1), revisits=True)
    signals = compute_features(loaded.recommender.crowd, context, np.arange(4))
    rows, request = signals.candidates.view(CANDIDATE_ROW)[:, 0], signals.request.view(REQUEST_ROW)[0]
    expected = {
        "visitors": [3, 2, 1, 1],
        "fame": np.array([3, 2, 1, 1]) / 1.75,
        "moves": [0, 2, 1, 0],  # u0 went from a to b twice, and counts once
        "move_chance": np.array([0, 2, 1, 0]) / (3 + 5),
        "like_last": [0, 2 / np.sqrt((3 + 3) * (2 + 3)), 1 / np.sqrt((3 + 3) * (1 + 3)), 0],
        "distance_km": [0, 1.112, 2.224, 3.336],
        "visits": [3, 2, 0, 0],
        "after_last": [0, 2, 0, 0],
        "steps_since": [0, 1, 0, 0],
        "days_since": [7 - 3 / 24, 7 - 2 / 24, 0, 0],
        "on_weekday": [3, 2, 0, 0],
        "at_hour": [1 / 4 + 1 / 4 + 1 / 100, 1 + 1 / 25, 0, 0],  # 1 / (1 + hours²)² from 13:00
    }
    for name, values in expected.items():
        np.testing.assert_allclose(rows[name], values, atol=1e-3, err_msg=name)
    assert (request["history"], request["known_places"], request["gap_days"]) == (5, 2, pytest.approx(7 - 3 / 24))


def test_training_sees_exactly_the_signals_that_a_request_would(trained):
    loaded = read_latest(trained.path, LoadedVersion.load)
    data, crowd = dataset_of(loaded.snapshot), loaded.recommender.crowd
    user = int(np.diff(data.visits.starts).argmax())
    questions = make_queries(data.visits, data.visits.starts[[user + 1]] - 1, True, np.random.default_rng(0))
    questions[["end", "precision", "standing"]] = data.visits.starts[user + 1], 0, -1
    example = make_examples(crowd, data, questions, True, 200, 8)
    asked = compute_features(crowd, loaded.context(loaded.snapshot.users[user]), questions["answer"].copy())
    np.testing.assert_allclose(example.candidates[0, 0], asked.candidates[0], rtol=1e-5)
    np.testing.assert_array_equal(example.request[0], asked.request)

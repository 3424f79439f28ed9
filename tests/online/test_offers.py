import inspect
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from sqlalchemy import select
from support.fashions import NOON, ids

from nextstop import Guide, NextstopError
from nextstop.live import Live
from nextstop.ranking.exploring import Draw
from nextstop.storage.log.schema import lists


def test_an_offer_takes_the_arguments_of_recommend():
    offer, recommend = (list(inspect.signature(each).parameters.values()) for each in (Live.offer, Guide.recommend))
    assert offer == recommend


@pytest.mark.parametrize(("places", "k"), [(50, 10), (8, 5), (5, 5), (3, 10), (50, 3)])
def test_probabilities_are_the_frequencies(places, k):
    scores, draws = np.random.default_rng(0).normal(size=places), 20_000
    draw, counts, claimed = Draw(0.3, random.Random(0).random), Counter(), {}
    for _ in range(draws):
        chosen = draw(scores, k).tolist()
        assert len(set(chosen)) == min(k, places)
        counts.update(enumerate(chosen))
        claimed |= zip(enumerate(chosen), draw.probabilities, strict=True)
    for slot, probability in claimed.items():
        assert abs(counts[slot] / draws - probability) <= 4 * np.sqrt(probability * (1 - probability) / draws)
    assert sum(claimed.values()) == pytest.approx(min(k, places))


def test_exploring_changes_the_last_place_alone_and_keeps_to_the_filters(guide):
    asked = {"at": NOON, "categories": ["Museum", "Park"], "exclude": ["p1", "p2"]}
    guide.record("u1", guide.recommend("u1", **asked, k=8)[-1].place_id, "dismiss")
    allowed = ids(guide.recommend("u1", **asked, k=1000))
    guide.live.exploration = 1
    offers = [ids(guide.live.offer("u1", **asked, k=6).suggestions) for _ in range(600)]
    assert {tuple(offer[:5]) for offer in offers} == {tuple(allowed[:5])}
    last = {offer[5] for offer in offers}
    assert set(allowed[6:26]) <= last <= set(allowed[6:])
    assert len(last) <= 20 + 3  # the runners-up, and a few newcomers


def test_without_exploration_an_offer_is_the_recommendation(guide):
    guide.live.exploration = 0
    for number in range(30):
        offer = guide.live.offer(f"u{number}", at=NOON)
        assert (offer.suggestions, offer.probabilities) == (guide.recommend(f"u{number}", at=NOON), [1] * 10)
    with pytest.raises(NextstopError, match="exploration"):
        guide.live.exploration = 1.5


def test_a_dismissed_place_stays_out_until_it_is_clicked(guide):
    first = guide.recommend("u1", at=NOON)[0].place_id
    guide.record("u1", first, "dismiss")
    assert first not in ids(guide.recommend("u1", at=NOON, k=1000))
    guide.record("u1", first, "click")
    assert guide.recommend("u1", at=NOON)[0].place_id == first


def test_a_list_is_logged_with_its_probabilities_and_model(guide):
    guide.live.exploration = 1
    offer = guide.live.offer("u1", at=NOON, k=5)
    guide.log.flush()
    with guide.log.reading() as connection:
        row = connection.execute(select(lists)).one()
    (ranker,) = (model["id"] for model in guide.models() if model["job"] == "ranker")
    assert (row.list_id, row.user, row.model, row.update) == (offer.list_id, "u1", ranker, None)
    assert (row.places, row.probabilities) == (ids(offer.suggestions), offer.probabilities)
    assert row.probabilities[:4] == [1] * 4
    assert row.probabilities[4] in (1 / 40, 1 / 6)  # half of the draws go to 20 runners-up, and half to 3 newcomers


def test_serving_an_update_loads_neither_pytorch_nor_polars(guide, fashion, underdog):
    fashion.go(120, underdog)
    assert guide.live.learn()["live"]
    program = (
        "import sys, nextstop; guide = nextstop.Guide.open(sys.argv[1]); guide.live.offer('u1'); guide.live.upkeep();"
        "print(guide.live.recommender(guide.loaded_version()).actor.update, {'torch', 'polars'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", program, guide.path], capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == "1 set()"

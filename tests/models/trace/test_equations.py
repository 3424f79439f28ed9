"""The paper's equations, by number, against values worked out with plain arithmetic."""

from math import exp, inf, log, nan, tanh

import numpy as np
import pytest
import torch
from support.tables import guide_of, street, walks

from nextstop.models.nn.actor_critic import THE_END, ActorCritic, Critic, Offers, Replay, reward
from nextstop.models.rankers.sequence.cases import Negatives
from nextstop.models.rankers.sequence.scorer import tensors
from nextstop.models.trace.attention import Attention
from nextstop.models.trace.contexts import DistanceWeights, OrderWeights, Surroundings, same_day_moves
from nextstop.models.trace.network import TraceNetwork
from nextstop.models.trace.review_cnn import ReviewCnn, pooled
from nextstop.models.trace.settings import TraceSettings
from nextstop.models.trace.words import Vocabulary, skip_gram
from nextstop.storage.snapshot import read_latest


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def put(module, **values):
    for name, value in values.items():
        parameter = module.get_parameter(name.replace("__", "."))
        parameter.copy_(torch.tensor(value).reshape(parameter.shape))
    return module


def shares(*scores):
    return [exp(score) / sum(map(exp, scores)) for score in scores]


def test_skip_gram_drops_stop_words_and_puts_words_of_like_company_together():
    rng = np.random.default_rng(0)
    topics = [["nave", "altar", "choir", "organ"], ["beer", "wine", "cider", "whisky"]]
    texts = ["The {} and the {} of a {}.".format(*rng.choice(topics[i % 2], 3)) for i in range(4000)]
    words, vectors = skip_gram(texts, 200, seed=0)
    assert sorted(words) == sorted(topics[0] + topics[1])
    assert vectors.shape == (8, 200)
    closest = {words[i] for i in np.argsort(-vectors @ vectors[words.index("beer")])[:4]}
    assert closest == set(topics[1])
    assert Vocabulary(["beer", "wine"]).rows(["The WINE, then beer!"])[0, :3].tolist() == [2, 1, 0]


def test_1_and_2_convolution_and_max_pooling():
    words = np.array([[1, 0], [0, 1], [1, 1]], np.float32)
    # One kernel over two words: (0.1, 0.2) meets the first and (0.3, -0.4) the second.
    cnn = put(ReviewCnn(words, size=2, kernels=1), kernels=[[0.1, 0.3], [0.2, -0.4]], bias=[0.05])
    features = cnn.encode(np.array([[1, 2, 3, 0], [2, 3, 1, 2], [1, 2, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]]))
    windows = {"12": 0.1 - 0.4, "23": 0.2 + 0.3 - 0.4, "31": 0.1 + 0.2 + 0.3, "2": 0.2}
    assert features[:, 0] == pytest.approx([*(tanh(windows[best] + 0.05) for best in ("23", "31", "12", "2")), -1])
    assert pooled(features, np.array([[0, 1], [2, 4]]))[:, 0] == pytest.approx([tanh(0.65), tanh(-0.25)])


def test_3_to_8_attention():
    weights = {"w0__weight": 2.0, "w1__weight": 1.0, "w2__weight": 0.5, "w2__bias": -1.0}
    attention = put(Attention(1), **weights, ws__weight=0.3, ws__bias=0.1, wt__weight=-0.2, wt__bias=0.4)
    first, last = shares(*(2 / (1 + exp(-(x + 0.5 * 3 - 1))) for x in (-1, 3)))
    expected = (tanh(0.3 * (-first + 3 * last) + 0.1) + tanh(-0.2 * 3 + 0.4)) / 2
    visits, present = torch.tensor([[9.0, -1, 3]] * 2)[..., None], torch.tensor([[False, True, True], [False] * 3])
    assert attention(visits, present)[:, 0].tolist() == pytest.approx([expected, (tanh(0.1) + tanh(0.4)) / 2])


def test_9_and_10_distance_leaves_out_the_current_place_and_bears_a_twin():
    points = np.array([[0, 0, 0], [0, 0, 0], [3, 4, 0], [0, 1, 0], [inf] * 3])
    around = Surroundings(points, count=9).around(points[[0, 4]], np.array([0, 4]))
    weights = DistanceWeights(floor_km=1, sharpness=2)(torch.tensor(around["km"])).numpy()
    twin, five_km, one_km = shares(2 / 1, 2 / 6, 2 / 2)
    assert np.bincount(around["near"][0], weights[0]) == pytest.approx([0, twin, five_km, one_km, 0])
    assert not weights[1].any()


def test_12_and_13_order_counts_each_visitors_moves_within_a_day(tmp_path):
    visits = walks("abab", "ab", "ab", "ac").vstack(walks("", "", "", "", "ad", step=np.timedelta64(13, "h").item()))
    stored = read_latest(guide_of(tmp_path, street("abcd"), visits).path, lambda snapshot: snapshot.visits)
    moves = same_day_moves(stored, rows=5, count=3)
    assert moves["followers"][0, :2].tolist() == [1, 2]
    assert moves["movers"].tolist() == [[3, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]
    assert OrderWeights()(torch.tensor(moves["movers"]))[[0, 2]].ravel().tolist() == pytest.approx(
        [0.75, 0.25, 0, 0, 0, 0]
    )


def test_11_and_14_to_17_state_scores_and_top_k():
    facts = {
        "fame": np.zeros(4, np.float32),
        "stars": np.full(4, 3, np.float32),
        "category": np.zeros(4, np.int64),
        "followers": np.array([[1, 2]] * 4),
        "movers": np.array([[3, 1]] * 4, np.float32),
    }
    network = TraceNetwork(facts, TraceSettings(width=1, kernels=1, impact=0.25, top_k=2)).eval()
    put(network, own=[0.5, 1, -2, 0], categories=0.0, of_visitor_text__weight=2.0)
    put(network.attention, ws__weight=0.0, ws__bias=0.0, wt__weight=1.0, wt__bias=0.0)
    asked = {"places": [[0]], "present": [[True]], "near": [[1, 2]], "km": [[inf, 1.0]], "written": [[0.1]]}
    field = network.field(tensors(facts), torch.arange(4))

    asked = {name: torch.tensor(rows) for name, rows in asked.items()}
    state, logits = network.state_and_logits(asked, field)

    g_loc, g_way, u, h_u = -2, 0.75 * 1 + 0.25 * -2, tanh(0.5) / 2, 2 * 0.1
    s = 0.25 * (g_loc + g_way + u) + 0.75 * h_u
    by_distance, by_order = 0.25 * exp(3), 0.25 * exp(1.5)  # λ times the unfitted weight of a place's own coordinate
    expected = [0.5 * s, s + 0.75 * by_order, -2 * s + by_distance + 0.25 * by_order, 0]
    assert state.item() == pytest.approx(s)
    assert logits[0].tolist() == pytest.approx(expected, abs=1e-5)
    terms, h_p = network.context_terms(asked, field), np.array([0.5, 1, -2, 0])
    assert terms["distance"][0].tolist() == pytest.approx(0.25 * g_loc * h_p + [0, 0, by_distance, 0])
    assert terms["order"][0].tolist() == pytest.approx(0.25 * g_way * h_p + by_order * np.array([0, 0.75, 0.25, 0]))
    top, offers = network.offers(state, logits, field)
    assert top.tolist() == [[2, 1]]
    assert offers.chances.exp()[0].tolist() == pytest.approx([shares(*expected)[2], shares(*expected)[1]], abs=1e-5)


def test_9_to_17_as_published():
    h_p = np.array([0.5, 1, -0.8, 0.2])
    facts = {
        "fame": np.arange(5, dtype=np.float32),
        "category": np.zeros(5, np.int64),
        "text": np.append(h_p, 0).astype(np.float32)[:, None],
        "followers": np.array([[1, 2]] * 5),
        "movers": np.array([[3, 1]] * 5, np.float32),
    }
    settings = TraceSettings().changed({"preset": "paper", "width": 1, "kernels": 1, "attention": False})
    network = TraceNetwork(facts, settings).eval()
    asked = {"places": [[0]], "near": [[0, 2, 3]], "km": [[inf, 0.5, 4.0]], "written": [[0.1]]}
    asked = {name: torch.tensor(rows) for name, rows in asked.items()}

    scores = network(asked, network.field(tensors(facts), torch.arange(4)))

    g_loc, g_way = h_p @ shares(0, 0, 1 / 0.5, 1 / 4), h_p @ shares(0, 3, 1, 0)
    s = 0.5 * (g_loc + g_way) + 0.5 * 0.1
    assert scores[0].tolist() == pytest.approx([1 / (1 + exp(-s * h)) for h in h_p], abs=1e-5)


def test_18_the_actor_maximises_the_expected_q():
    heads = ActorCritic(1, 1)
    offers = Offers(torch.zeros(1, 1), torch.zeros(1, 2, 1), torch.tensor([[0.3, 0.1]]).log())
    assert heads.actor_loss(offers, torch.tensor([[2.0, 4.0]]), kl_penalty=9).item() == pytest.approx(
        -(0.75 * 2 + 0.25 * 4)
    )


def test_18_caution_charges_the_divergence_from_the_supervised_start():
    heads = ActorCritic(1, 1)
    put(heads.actor, of_state__bias=[0.0] * 32, of_action__weight=[[1.0, 0]] * 32, out=[1 / 32] * 32)  # the action
    offers = Offers(torch.zeros(1, 1), torch.tensor([[[0], [log(3)]]]), torch.tensor([[0.3, 0.1]]).log())
    divergence = 0.5 * log(0.5 / 0.75) + 0.5 * log(0.5 / 0.25)  # the actor has evened out odds of 3 to 1
    loss = heads.actor_loss(offers, torch.tensor([[2.0, 4.0]]), kl_penalty=9)
    assert loss.item() == pytest.approx(9 * divergence - 3, abs=1e-5)


def test_21_the_target_moves_on_only_after_a_reward():
    offers = Offers(torch.zeros(2, 1), torch.zeros(2, 2, 1), torch.tensor([[0.5, 0.5], [0.3, 0.1]]).log())
    target = put(Critic(1, 1), value__2__weight=[0.0] * 32, value__2__bias=1.0)  # so Q = 1 + 3 × chance
    replay = Replay(offers, torch.tensor([[5.0, 0], [0, 2]]), torch.tensor([1, THE_END]))
    first, second = 2.5, 0.75 * 1.9 + 0.25 * 1.3
    wanted = ActorCritic(1, 1).wanted(target, replay, torch.arange(2), gamma=0.4)
    assert wanted.ravel().tolist() == pytest.approx([5 + 0.4 * second, 0.4 * first, 0.4 * second, 2])


def test_23_reward_is_click_times_rating():
    clicked, rating = torch.tensor([1, 0, 1]), torch.tensor([4, 5, nan])
    assert reward(clicked, rating, expected=torch.full((3,), 3.5)).tolist() == [4, 0, 3.5]


def test_the_correction_undoes_the_sampling_of_rivals():
    rng = np.random.default_rng(0)
    answers = rng.zipf(1.5, 5000).clip(max=200) - 1
    rivals, seen = Negatives(answers, size=200, count=40), np.zeros(200)
    for _ in range(2000):
        places, correction = rivals.draw(rng.choice(answers, 16), rng)
        seen[places] += np.exp(correction) / 2000
    assert len(places) < 80
    assert seen == pytest.approx(np.ones(200), abs=0.3)

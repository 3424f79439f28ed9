"""TRACE and its baselines as users meet them. `tests/ranking/test_contract.py` holds what all rankers share."""

from dataclasses import replace

import numpy as np
import pytest
from support.tables import guide_of, ids, street, walks

import nextstop
from nextstop.evaluation.replay import context_before
from nextstop.models.base import Run
from nextstop.models.rankers.sequence.cases import TrainingCases
from nextstop.models.rankers.sequence.scorer import tensors
from nextstop.models.registry import make_model
from nextstop.models.trace.ranker import Trace
from nextstop.models.trace.reviews import Reviews, ReviewSets
from nextstop.models.trace.training_set import TraceTrainingSet
from nextstop.serving.loaded_version import dataset_of
from nextstop.signals.aggregator import Aggregator
from nextstop.storage.snapshot import read_latest
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import simulate_visits

QUICK = "trace,epochs=2,cnn_epochs=1,window=5"


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    places = generate_places(400, seed=4)
    return guide_of(tmp_path_factory.mktemp("trace"), places, simulate_visits(places, 150, seed=4), QUICK)


@pytest.fixture(scope="module")
def data(guide):
    return read_latest(guide.path, dataset_of)


def fitted(name, data, seed=0):
    model = make_model(name)[1]
    model.fit(data, Run(seed))
    return model


def test_the_paper_preset_trains_and_yields_to_other_settings(guide):
    name = "trace,epochs=1,preset=paper,cnn_epochs=1,reward_epochs=1,neighbours=8"
    settings = make_model(name)[1].settings
    assert (settings.direct, settings.caution, settings.epochs, settings.neighbours) == (False, 0, 1, 8)
    assert 0 < guide.evaluate("discover", [name], max_cases=50).value(name, "mrr@100") < 1


def test_the_defaults_are_the_papers():
    trace = Trace.settings
    assert (trace.word_width, trace.kernel_size, trace.cnn_epochs, trace.gamma, trace.impact) == (200, 3, 200, 0.4, 0.5)
    fm, ncf, rnn, dqn = (make_model(name)[1].settings for name in ("fm", "ncf", "rnn", "dqn"))
    assert (fm.factors, ncf.hidden, rnn.units, dqn.gamma) == (200, 128, 50, 0.4)


@pytest.mark.parametrize(
    ("model", "says"),
    [
        ("trace,gama=0", "no setting 'gama'"),
        ("trace,gamma=1", "gamma cannot be '1'"),
        ("trace,rate=nan", "rate cannot be 'nan'"),
        ("rnn,rate=1,decay=10", "rate cannot be '1'"),
        ("trace,rnn", "Name one model"),
        ("trace,preset=thesis", "no preset 'thesis'. Choose paper"),
        ("trace,preset=paper,width=8", "`width` and `kernels` must be equal"),
        ("popular,gamma=0", "has no settings"),
    ],
)
def test_bad_settings_are_refused(cli, guide, model, says):
    ran = cli("train", guide.path, "--model", model)
    assert ran.status == 2
    assert says in ran.err


def test_a_seed_repeats_and_a_saved_model_keeps_its_settings_and_scores(data):
    model, loaded = fitted(QUICK, data), Trace()
    saved = model.save()
    loaded.load(saved)
    assert (loaded.settings.window, Trace.settings.window) == (5, 10)
    crowd, context = Aggregator(data.places).crowd(data.visits), context_before(data.visits, 300, False, text=data.text)
    scores = [each.score(crowd, context, np.arange(400)) for each in (model, loaded, fitted(QUICK, data))]
    assert np.array_equal(scores[0], scores[1])
    assert np.array_equal(scores[0], scores[2])
    assert max(array.size for array in saved.values()) < 400 * 400 / 4


def test_a_request_is_described_as_a_training_case_is(data):
    model, positions = fitted(QUICK, data), np.arange(0, 600, 7)
    crowd, settings = Aggregator(data.places).crowd(data.visits), model.settings
    cases = TrainingCases.of(data.visits, False, settings.cases, settings.batch, np.random.default_rng(0))
    training_set = TraceTrainingSet(data, cases, settings, Run())
    model._reader = training_set.reviews.reader
    taught = model._network(tensors(training_set.ask(positions)), model._field).detach()
    for position, logits in zip(positions, taught, strict=True):
        context = context_before(data.visits, position, False, text=data.text)
        asked = model._network(tensors(model._ask(crowd, context)), model._field).detach()
        assert asked[0].numpy() == pytest.approx(logits.numpy(), abs=0.01)


def test_no_review_reaches_its_own_case(data):
    """Each visit gets a text of its own, so a set shows whose reviews it holds."""
    records = data.visits.records
    texts = [str(number) for number in range(len(records) + 1)]
    keys, fields = np.arange(len(records)), np.zeros_like(data.text.fields)
    text = replace(data.text, texts=texts, keys=keys, reviews=keys + 1, fields=fields)
    sets, in_order = ReviewSets(replace(data, text=text), count=10), records[data.visits.time_order]
    cases = TrainingCases.of(data.visits, False, 10_000, 64, np.random.default_rng(0))
    assert len(cases.cuts) == 10
    for block, positions in cases.groups:
        of_places, of_visitors = sets.of_places(cases.cuts[block]), sets.of_visitors(positions)
        assert in_order["instant"][of_places[of_places > 0] - 1].max() < records["instant"][positions].min()
        assert (of_visitors - 1 < records["row"][positions, None]).all()
        assert (in_order["user"][of_visitors - 1] == records["user"][positions, None])[of_visitors > 0].all()


def test_a_block_is_described_from_before_it(data):
    """A training set that has never seen the block, or anything later, must give the same facts."""
    settings, block = make_model(QUICK)[1].settings, 5
    cases = TrainingCases.of(data.visits, False, settings.cases, settings.batch, np.random.default_rng(0))
    training_set = TraceTrainingSet(data, cases, settings, Run())
    past = data.before(cases.cuts[block])
    blind = TraceTrainingSet(
        past, cases._replace(cuts=cases.cuts[:0], groups=[]), settings.changed({"text": False}), Run()
    )
    sets = ReviewSets(past, settings.reviews)
    reader = training_set.reviews.reader
    blind.reviews = Reviews(reader, sets, reader.cnn.encode(reader.vocabulary.rows(sets.texts)), settings.centring)
    for name, facts in blind.facts(np.inf).items():
        np.testing.assert_allclose(training_set.blocks[block][name], facts, atol=1e-5, err_msg=name)
    assert {"fame", "stars", "text", "movers"} < training_set.blocks[block].keys()


def test_reasons_come_from_the_parts_that_are_on(tmp_path):
    guide = guide_of(tmp_path, street("abcdef"), walks(*["ab", "cd", "ef"] * 40))

    def reasons(model):
        guide.train(f"{model},text=false,epochs=3", activate=True)
        return set(guide.recommend(visited=["a"], only=["b"])[0].reasons)

    assert reasons("trace") == {"1.1 km away", "often follows Place A"}
    assert reasons("trace,order=false") == {"1.1 km away"}
    assert reasons("trace-no-location") == {"popular: 40 visitors"}


def test_places_newer_than_the_model_come_last(tmp_path):
    """Training pushes the unvisited z down, and never sees e."""
    guide = guide_of(tmp_path, street("abcdz"), walks(*["ab", "cd"] * 200), "lr,epochs=8")
    guide.add(places=street("e"))
    assert ids(guide.recommend(visited=["a"]))[-1] == "e"


def test_a_requests_position_and_review_count(guide):
    def scores(**request):
        return {place.place_id: place.score for place in guide.recommend(k=400, at=None, **request)}

    here = guide.recommend(only=["p77"], at=None)[0]
    assert scores(near=(here.lat, here.lon))["p77"] > scores()["p77"] + 1
    calm, loud = (scores(visited=[nextstop.Visit("p1", text=text)]) for text in ("calm, quiet", "loud, lively"))
    assert calm != loud


def test_it_says_which_parts_are_off(tmp_path, caplog, data):
    fitted(QUICK, data)
    assert not caplog.text
    guide_of(tmp_path, street("abc").select("place_id"), walks("abc", "cab"), "trace")
    assert all(cause in caplog.text for cause in ("no reviews", "no coordinates", "no ratings"))
    assert "order" not in caplog.text
    fitted(QUICK, replace(data, text=None))
    assert "no text encoder" in caplog.messages[-1]
    assert "no reviews" not in caplog.messages[-1]


@pytest.mark.parametrize("model", ["fm", "lr", "ncf", "rnn", "dqn", "trace-no-location", "trace-no-attention"])
def test_each_model_reads_a_new_visitors_history(tmp_path, model):
    guide = guide_of(tmp_path, street("abcd").select("place_id"), walks(*["ab", "cd"] * 200), f"{model},epochs=8")
    assert [ids(guide.recommend(visited=[place], k=1)) for place in "ac"] == [["b"], ["d"]]


def test_the_papers_experiment_is_one_command(cli, guide, data, tmp_path):
    models = ("--model", QUICK, "--model", "nearest")
    result = cli("evaluate", guide.path, "--task", "trace", *models, "--report", tmp_path / "r.html", "--json").json
    rows = len(data.visits)
    assert f"{round(0.8 * rows):,} train rows, {round(0.2 * rows):,} test rows" in result["description"]
    differences = {row["metric"]: row for row in result["differences"] if row["group"] == "all"}
    assert set(differences) == {"recall@5", "recall@10", "mrr@5", "mrr@10", "distance_km"}
    assert differences["distance_km"]["low"] > 0
    assert {row["group"] for row in result["metrics"]} == {"all", "known visitors", "new visitors"}
    assert "<img" in (tmp_path / "r.html").read_text()


def test_validation_rows_lie_before_the_held_out_share(guide):
    test, validation = (
        guide.evaluate(models="popular", hold_out=0.2, split=split).cases["case"] for split in ("test", "validation")
    )
    assert validation.max() < test.min()
    with pytest.raises(nextstop.RequestError, match="between 0 and 1"):
        guide.evaluate(hold_out=20)

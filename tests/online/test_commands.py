import numpy as np
import pytest

import nextstop
from nextstop.synthetic.audience import Audience


def test_learn_runs_lists_and_rolls_back(cli, guide, fashion, underdog):
    assert "too little" in cli("learn", guide.path).out
    assert cli("learn", guide.path, "--list", "--json").json == []
    assert cli("learn", guide.path, "--roll-back").status == 2
    fashion.go(100, underdog)
    assert cli("learn", guide.path, "--json").json["live"]
    assert "accepted" in cli("learn", guide.path, "--list").out
    assert "Withdrew update 1" in cli("learn", guide.path, "--roll-back").out


def test_simulate_compares_frozen_and_live_and_leaves_the_guide_alone(cli, guide, tmp_path):
    def files():
        return {file: file.read_bytes() for file in guide.path.rglob("*") if file.is_file()}

    before, plot = files(), tmp_path / "curves.png"
    result = cli("simulate", guide.path, "--visitors", 400, "-k", 10, "--plot", plot, "--json").json
    frozen, live = result["rows"]
    assert result["simulated"]
    assert (frozen["learning"], live["learning"]) == ("frozen", "live")
    assert live["updates"] > 0
    assert live["gain"] == pytest.approx(live["ave_rating"] / frozen["ave_rating"] - 1)
    assert live["gain"] > 0
    assert np.mean([reward for _, reward in live["curve"]]) == pytest.approx(live["ave_rating"])
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert files() == before


def test_a_simulation_repeats_and_prints_a_table(cli, guide):
    arguments = "simulate", guide.path, "--visitors", 10, "--model", "default", "--model", "popular", "--seed"
    table = cli(*arguments, 1).out
    assert "Simulated" in table
    assert table.count("frozen") == 4
    assert cli(*arguments, 1).out == table
    assert cli(*arguments, 2).out.splitlines()[1:] != table.splitlines()[1:]


@pytest.mark.parametrize("wrong", [("--visitors", 0), ("-k", 0), ("--model", "mf"), ("--plot", "curves.txt")])
def test_simulate_refuses_what_it_cannot_do(cli, guide, wrong):
    assert cli("simulate", guide.path, *wrong).status == 2


def test_a_guide_of_a_few_bare_places_can_be_simulated(town, tmp_path):
    guide = nextstop.Guide.create(tmp_path / "bare", town[0].select("place_id").head(4))
    frozen, _ = guide.live.simulate(ks=[10], visitors=100).rows()
    assert frozen["distance_km"] is None
    assert 0 < frozen["click_rate"] <= 3 / 8


def test_simulated_visitors_choose_none_more_often_from_a_poor_list(town):
    audience = Audience.draw(town[0], np.zeros(250), np.ones(250, bool), 300, seed=0)
    by_fame = np.argsort(-audience.party.town.fame)

    def choices(shown):
        return sum(audience.visitor(number).choose(shown, 12) is not None for number in range(300))

    assert choices(by_fame[:10]) > 3 * choices(by_fame[-10:]) > 0

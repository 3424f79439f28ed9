"""In generated towns where one thing alone decides where visitors go, the part that reads it is needed."""

from dataclasses import replace

import pytest

import nextstop
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import Behaviour, simulate_visits

AIMLESS = Behaviour(fame=0, distance=0, taste=0, theme=0, interest=0, order=0, hour=0, returns=0, reviewed=0)
TOWNS = {  # places, visitors, what they heed, and the model
    "distance": (1000, 200, replace(AIMLESS, distance=3), "trace"),
    # Attention and the distance context both reveal the last place, and would learn the same pairs by heart.
    "order": (400, 200, replace(AIMLESS, order=6), "trace,attention=false,distance=false"),
    # One stop a day, or the order context would show what people who share an interest go on to.
    "attention": (200, 400, replace(AIMLESS, interest=4, drift=0.1, days=10, stops=1), "trace"),
    # Few visits to each place, or shared visitors would tell its theme.
    "text": (2000, 900, replace(AIMLESS, theme=5, reviewed=1, days=1, stops=3), "trace"),
}


@pytest.mark.parametrize("part", TOWNS)
def test_without_its_part_the_signal_is_lost(part, tmp_path):
    size, visitors, behaviour, model = TOWNS[part]
    places = generate_places(size, seed=3)
    guide = nextstop.Guide.create(tmp_path / "town", places, simulate_visits(places, visitors, 3, behaviour))
    k = size // 20
    models = [model, f"{model},{part}=false", "popular"]

    evaluation = guide.evaluate("trace", models, ks=(k,), max_cases=400)

    whole, without, blind = (evaluation.value(each, f"recall@{k}") for each in models)
    print(f"\n{part}: {whole:.2f} with its part, {without:.2f} without, {blind:.2f} for popular")
    assert evaluation.differences.filter(model=models[1], metric=f"recall@{k}", group="all")["low"].item() > 0
    assert without - blind < (whole - blind) / 2

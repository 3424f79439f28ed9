"""Makes storage/format-1-in-use.zip, when run as a script with the code of release 0.1.0. Never make it again.

It holds what format-1.zip lacks: streets and a basemap, a live update, a running experiment, a real saved plan, the
papers' models, and models that were given as classes. All of its data is generated.
"""

import json
import shutil
import tempfile
import time
from datetime import datetime
from pathlib import Path

import polars as pl
from support.map_files import Sketch, point
from support.tiny_encoder import write_tiny_encoder

import nextstop
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import simulate_visits

ARCHIVE = Path(__file__).parents[1] / "storage" / "format-1-in-use.zip"
AT = datetime(2026, 6, 1, 11)


def make(folder, scratch):
    import numpy as np
    from nextstop.models.router import PopularRouter
    from nextstop.models.rules import Markov
    from nextstop.training.edition import load_model

    from nextstop.core.feedback import Event
    from nextstop.geo.travel import travel_times

    town = Sketch()
    for north in (0, 600):
        town.street(north, 0, 700, name=f"Row {north}")
    town.way([(north, 700) for north in range(0, 601, 10)], {"highway": "primary", "name": "East Road"})
    town.square(300, 300, 120, {"leisure": "park"})
    town.node(10, 0, {"tourism": "museum", "name": "Sea Museum", "wheelchair": "yes"})
    lat, lon = zip(*(point(600 * (number % 2), 17 * number) for number in range(40)), strict=True)
    places = generate_places(40, seed=2).with_columns(lat=pl.Series(lat), lon=pl.Series(lon))
    guide = nextstop.Guide.create(folder / "town", places, simulate_visits(places, 300, seed=2))
    guide.add(town.save(scratch))
    guide.live.automatic = False
    guide.update_place("p9", opening_hours="Mo-Su 10:00-12:00", price=3)
    guide.train(encoder=write_tiny_encoder(scratch / "tiny"))
    guide.train([Markov, PopularRouter, "trace,width=8,text=false", "bst"])
    liked = guide.recommend(at=AT, k=30)[-1].place_id
    now = time.time()
    guide.log.append_all(
        [Event(f"u{n}", "liked", liked, "click", None, None, AT.timestamp(), True, now, None) for n in range(250)]
    )
    assert guide.live.learn()["verdict"] == "accepted"
    guide.live.start_experiment(["default", "popular"])
    for user in ("u1", "u2", "u3", "u4"):
        offer = guide.live.offer(user, at=AT)
        guide.record(user, offer.suggestions[0].place_id, "click", list_id=offer.list_id)
    request = {"start": "p0", "first_day": "2026-06-01", "must": ["p1"]}
    guide.save_plan("u1", {"request": request, "plan": guide.plan(**request).to_dict()})
    guide.log.flush()

    loaded, some = guide.edition(), np.arange(12)
    crowd, scores = loaded.recommender.crowd, {}
    for stored in loaded.snapshot.manifest.models:
        if stored.job != "router":
            model = load_model(loaded.snapshot, stored)
            score = model.score if stored.job == "ranker" else model.stars
            contexts = (loaded.context("u1", at=AT, revisits=revisits) for revisits in (False, True))
            scores[stored.id] = [score(crowd, context, some).tolist() for context in contexts]
    context = loaded.context("u1", at=AT)
    steered = guide.live.recommender(loaded).actor.steer(
        loaded.recommender.ranker.judge(crowd, context, some), some, context
    )
    answers = {
        "scores": scores,
        "steered": steered.scores.tolist(),
        "liked": liked,
        "route": [place.place_id for place in guide.route("p1", "p2", 5)],
        "walk": travel_times(np.array(lat[:2]), np.array(lon[:2]), streets=loaded.destination.streets).minutes.tolist(),
        "plan": guide.saved_plan("u1"),
        "info": guide.info(),
    }
    (folder / "answers.json").write_text(json.dumps(answers, indent=1))
    guide.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made, tempfile.TemporaryDirectory() as scratch:
        make(Path(made), Path(scratch))
        shutil.make_archive(str(ARCHIVE.with_suffix("")), "zip", made)

"""Makes storage/format-1.zip: a small guide of generated data, and its answers. Run it as a script.

The archive stands for the guides that users have. Once format 1 is released, never make it again: a change that breaks
its tests needs a new format, and a way to read the old one.
"""

import json
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

from support.tiny_encoder import write_tiny_encoder

import nextstop
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import simulate_visits

ARCHIVE = Path(__file__).parents[1] / "storage" / "format-1.zip"
AT = datetime(2026, 6, 1, 11)


def answers(guide):
    """Names, and numbers that may differ a little between machines."""
    lists = [guide.recommend(user, at=AT, k=5) for user in (None, "u1", "ann")]
    lists += [guide.recommend("u1", at=AT, revisits=True, k=5), guide.recommend(like="quiet garden", at=None, k=3)]
    lists += [guide.route("p1", "p2", 4)]
    return {
        "places": [[place.place_id for place in each] for each in lists],
        "numbers": [place.score for each in lists for place in each] + guide.stars(["p1", "p2", "p3"], "ann"),
        "history": guide.history("ann"),
        "plan": guide.saved_plan("ann"),
        "counts": [guide.info()[name] for name in ("places", "visits", "users", "ratings", "reviews", "events")],
    }


def make(folder, encoder):
    places = generate_places(40, seed=2)
    guide = nextstop.Guide.create(folder / "town", places, simulate_visits(places, 80, seed=2))
    guide.forget("u2")
    guide.record("ann", "p1", rating=5, text="A quiet garden.", time="2026-05-30T10:00", event_id="folded")
    guide.update_place("p9", closed=True)
    guide.train(encoder=encoder)
    offer = guide.live.offer("ann", at=AT)
    guide.record("ann", "p3", time="2026-05-31", event_id="unfolded")
    guide.record("ann", "p3", "click", rating=2, text="Dreadful.")
    guide.record("ann", guide.recommend("ann", at=AT)[0].place_id, "dismiss", list_id=offer.list_id)
    guide.save_plan("ann", {"days": []})
    (folder / "answers.json").write_text(json.dumps(answers(guide), indent=1))
    guide.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made, tempfile.TemporaryDirectory() as scratch:
        make(Path(made), write_tiny_encoder(Path(scratch) / "tiny"))
        shutil.make_archive(str(ARCHIVE.with_suffix("")), "zip", made)

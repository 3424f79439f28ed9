"""Whether SIGKILL during feedback, folding, erasure or migration loses anything, doubles it, or leaves it behind.

    python benchmarks/kills.py [--database URL] [--kills 200]

Each round starts from the tests' guide of format 1. In each life two processes record visits, remove some and ask for
lists, while a third folds and erases. All three open the guide, and so migrate it. The third dies at a random step, and
the others with it. Lives are forks, which spares starting Python; service_kills.py kills a real service.
"""

import argparse
import json
import logging
import os
import random
import secrets
import shutil
import signal
import sys
from collections import Counter
from contextlib import closing
from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.forks import die_at, forked, was_killed
from support.format_1_in_use import ARCHIVE
from support.traces import traces

import nextstop
from nextstop.serving.stored_text import stored_text
from nextstop.signals.aggregator import Aggregator
from nextstop.storage.manifest import Manifest

KINDS = "sent", "acknowledged", "leaving", "erased"  # of notes
LIVES_A_ROUND = 10
MOST_STEPS = {"opening": 200, "folding": 500, "erasure": 1000}  # about as many as each has
PAUSE_SECONDS = 0.03  # of a writer, which would otherwise starve the third process
BUSY_NOTES = 10  # by the writers, before the third process sets to work


class Round:
    def __init__(self, folder, database):
        shutil.unpack_archive(ARCHIVE, folder)
        self.path, self.journal, self.database = folder / "town", folder / "journal", database
        manifest = json.loads((self.path / "manifest.json").read_text())
        manifest["models"] = [model for model in manifest["models"] if model["name"] == "default"]  # no PyTorch
        (self.path / "manifest.json").write_text(json.dumps(manifest | {"identity": secrets.token_hex(16)}))
        self.stored = manifest["summary"]["visits"]
        self.journal.touch()

    def note(self, *words):
        with self.journal.open("a") as journal:
            journal.write(json.dumps(words) + "\n")

    def notes(self):
        return [json.loads(line) for line in self.journal.read_text().splitlines()]

    def open(self):
        guide = nextstop.Guide.open(self.path, self.database)
        guide.live.automatic = False
        return guide

    def write(self, name):
        guide = self.open()
        for number in count():
            user, place = f"{name}-{number // 10}", f"p{number % 10}"
            for kind in ("visit", "retract")[: 1 + (number % 5 == 4)]:
                event = {"user": user, "place_id": place, "kind": kind, "event_id": f"{kind}-{number}"}
                self.note("sent", event)
                guide.record(**event)
                self.note("acknowledged", event)
            guide.live.offer(user)
            sleep(PAUSE_SECONDS)

    def keep_up(self, life, phase, step):
        """Dies so many steps after the phase has first begun."""

        def begin(what):
            self.note("doing", what)
            if what == phase:
                die_at(step, self.path)

        begin("opening")
        guide = self.open()
        busy = len(self.notes()) + BUSY_NOTES
        while phase != "opening" and len(self.notes()) < busy:
            sleep(0.05)
        for number in count():
            user = f"leaver-{life}-{number}-x"
            begin("folding")
            guide.record(user, "p1", text=f"Written by {user}.")
            guide.refresh()
            self.note("leaving", user)
            begin("erasure")
            guide.forget(user)
            self.note("erased", user)

    def live(self, life, rng):
        """Returns what was under way."""
        is_old = Manifest.read(self.path).format == 1
        phase = "opening" if is_old and life < LIVES_A_ROUND // 2 else rng.choice(["folding", "erasure", "erasure"])
        writers = [forked(partial(self.write, f"writer-{life}-{number}")) for number in range(2)]
        assert was_killed(forked(partial(self.keep_up, life, phase, rng.randrange(MOST_STEPS[phase]))))
        for writer in writers:
            os.kill(writer, signal.SIGKILL)
            assert was_killed(writer)
        doing = [what for verb, what in self.notes() if verb == "doing"][-1]
        return "migration" if is_old and doing == "opening" else doing

    def audit(self):
        """Events without an answer are sent again, as a client would. Erasures are left to the upkeep."""
        guide, notes = self.open(), self.notes()
        sent, acknowledged, leaving, erased = ([what for verb, what in notes if verb == kind] for kind in KINDS)
        lost = sum(guide.record(**event) for event in acknowledged)
        for event in sent:
            guide.record(**event)
        guide.refresh()
        guide.live.upkeep()
        wanted = Counter((event["user"], event["place_id"]) for event in sent if event["kind"] == "visit")
        wanted -= Counter((event["user"], event["place_id"]) for event in sent if event["kind"] == "retract")
        users = {event["user"] for event in sent}
        found = Counter((user, visit["place_id"]) for user in users for visit in guide.history(user)["visits"])
        gone = {user for user in leaving if not guide.knows(user)}.union(erased)
        old = sum(len(guide.history(f"u{number}")["visits"]) for number in range(300))
        figures = {
            "acknowledged events": len(acknowledged),
            "erasures": len(gone),
            "lost": lost + (wanted - found).total() + max(self.stored - old, 0),
            "doubled": (found - wanted).total() + max(old - self.stored, 0),
            "left behind": len(traces(guide, *gone)),
        }
        self.note("figures", figures)


def warm_up(database):
    """Load the modules and the kernels once, for every fork. Polars must not run in the process that forks."""
    for module in ("folding", "migrations.rebuilding", "retiring"):
        import_module(f"nextstop.maintenance.{module}")
    import_module("nextstop.storage.log.migrating")
    with TemporaryDirectory() as folder:
        played = Round(Path(folder), database)
        assert not was_killed(forked(played.open))
        with closing(played.open()) as guide:
            guide.recommend("u1")
            snapshot = guide.loaded_version().snapshot
            Aggregator(snapshot.places, stored_text(snapshot)).crowd(snapshot.visits)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--database", help="the URL of an empty PostgreSQL database")
    parser.add_argument("--kills", type=int, default=200)
    options = parser.parse_args()
    logging.getLogger("nextstop").setLevel(logging.ERROR)
    warm_up(options.database)
    rng, totals = random.Random(0), Counter()
    for first in range(0, options.kills, LIVES_A_ROUND):
        with TemporaryDirectory() as folder:
            played = Round(Path(folder), options.database)
            lives = range(min(LIVES_A_ROUND, options.kills - first))
            totals.update(f"kills during {played.live(life, rng)}" for life in lives)
            assert not was_killed(forked(played.audit))
            totals.update(played.notes()[-1][1])
        print(f"After {first + len(lives)} kills: {dict(totals)}", file=sys.stderr, flush=True)
    for name, figure in sorted(totals.items()):
        print(f"{name}: {figure:,}")
    sys.exit(any(totals[name] for name in ("lost", "doubled", "left behind")))


if __name__ == "__main__":
    main()

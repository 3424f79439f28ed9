"""Making the demo's guide: the jobs of the two processes that `demo_building` starts."""

from multiprocessing.connection import Connection, wait
from pathlib import Path

from nextstop.experiments.simulation.demo import MAP, TIMETABLE, label_as_simulated, simulate_last_day, simulated_visits
from nextstop.guide import Guide
from nextstop.importing.osm.places import read_osm
from nextstop.models.base import Run
from nextstop.models.raters.default import DefaultRater
from nextstop.serving.loaded_version import dataset_of


def make(folder: Path, reporting: Connection, rehearsed: Connection) -> None:
    def progress(stage: str, done: float) -> None:
        reporting.send((stage, done))

    places = read_osm(MAP)
    guide = Guide.create(folder, places, simulated_visits(places), progress=progress)
    label_as_simulated(folder)
    guide.train("blend", encoder="none", activate=True, progress=progress)  # for the operator to roll back to
    guide.train(encoder="none", progress=progress)
    wait([rehearsed])
    guide.add(MAP, transit=TIMETABLE, progress=progress)  # the streets come last, when their code has been compiled
    progress("Simulating a day of feedback", 0.0)
    guide.live.start_experiment(["popular", "live"])
    simulate_last_day(places, guide.loaded_version().snapshot.zone, guide.live.offer, guide.log)
    guide.live.stop_experiment()
    progress("Simulating a day of feedback", 0.5)
    guide.live.learn()
    guide.refresh()
    progress("Simulating a day of feedback", 1.0)
    guide.close()


def rehearse(folder: Path, rehearsing: Connection) -> None:
    """Streets and stars, on a guide that is thrown away. What stays is Numba's cache."""
    with rehearsing:
        places = read_osm(MAP)
        guide = Guide.create(folder, MAP, simulated_visits(places), transit=TIMETABLE)
        guide.map.path(places.select("lat", "lon").head(2).rows())
        DefaultRater().fit(dataset_of(guide.loaded_version().snapshot), Run())

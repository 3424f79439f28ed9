"""TRACE's online experiment on simulated visitors: each model frozen, and learning live. The guide is only read."""

from collections.abc import Sequence
from itertools import product
from typing import cast

import numpy as np

from nextstop.core.arguments import check_number, several
from nextstop.core.errors import RequestError
from nextstop.core.progress import Progress
from nextstop.experiments.simulation.deployment import FROZEN, LIVE, Deployment, audience_of
from nextstop.experiments.simulation.results import SimulatedRun, Simulation
from nextstop.models.base import Ranker, Run
from nextstop.models.registry import ModelChoice, make_model
from nextstop.serving.arms import Arm
from nextstop.serving.loaded_version import LoadedVersion, dataset_of
from nextstop.training.fitting import fit

MOST_VISITORS, MOST_K = 100_000, 100


def simulate(
    loaded: LoadedVersion,
    models: Sequence[ModelChoice] | None,
    seeds: Sequence[int],
    ks: Sequence[int],
    visitors: int,
    progress: Progress,
) -> Simulation:
    snapshot, recommender = loaded.snapshot, loaded.recommender
    check_number(visitors, "visitors", 1, MOST_VISITORS, whole=True)
    if not (ks := several(ks)) or not (seeds := [Run(seed).seed for seed in several(seeds)]):
        raise RequestError("A simulation needs at least one seed and one K.")
    for k in ks:
        check_number(k, "k", 1, MOST_K, whole=True)
    if np.count_nonzero(snapshot.places.public) < 2:
        raise RequestError("A simulation needs at least two places that may be suggested. Import more places.")
    audiences = {seed: audience_of(loaded, visitors, seed) for seed in seeds}
    active = snapshot.manifest.active_model("ranker")
    rankers = dict(_ranker(loaded, choice, progress) for choice in several(models))
    rankers = rankers or {active.name if active else "blend": recommender.ranker}
    trials = []
    for name, ranker in rankers.items():
        settings = list(product(dict.fromkeys(ks), (FROZEN, LIVE), audiences))
        for done, (k, learning, seed) in enumerate(settings):
            progress(f"Simulating {name}", done / len(settings))
            deployment = Deployment(recommender.with_ranker(ranker), snapshot.visits, learning, k, audiences[seed])
            figures = deployment.meet()
            trials.append(SimulatedRun(name, int(k), learning == LIVE, int(seed), figures, sum(deployment.verdicts)))
        progress(f"Simulating {name}", 1.0)
    return Simulation(snapshot.guide.name, trials)


def _ranker(loaded: LoadedVersion, choice: ModelChoice, progress: Progress) -> tuple[str, Ranker]:
    """The guide's latest ranker of that name, or else one fitted now."""
    snapshot = loaded.snapshot
    for stored in reversed(snapshot.manifest.models):
        arm = Arm(stored.name, stored.id, stored.part)
        if stored.job == "ranker" and choice in (stored.name, str(stored.id)) and arm.is_available(snapshot.manifest):
            return str(choice), arm.load(snapshot)
    name, model = make_model(choice, "ranker")
    fit(model, dataset_of(snapshot), snapshot.zone, Run(progress=progress))
    return name, cast(Ranker, model)

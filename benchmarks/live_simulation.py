"""Reward from simulated visitors over a city's places: frozen, with the crowd refreshed, and with the actor too."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import nextstop
from nextstop.evaluation.online import METRICS
from nextstop.experiments.simulation.deployment import FROZEN, LIVE, Deployment, Learning, audience_of
from nextstop.live import SIMULATED_VISITORS

CONTENDERS = {"frozen": FROZEN, "crowd refreshed": Learning(crowd=True, actor=False), "crowd and actor": LIVE}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("city", type=Path, help="a folder with places.csv and visits.parquet")
    parser.add_argument("--model", default="default")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("-k", type=int, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        guide = nextstop.Guide.create(Path(folder, "guide"), args.city / "places.csv", args.city / "visits.parquet")
        guide.train(None if args.model == "default" else args.model, activate=True)
        loaded, rewards = guide.loaded_version(), {}
        audiences = [audience_of(loaded, SIMULATED_VISITORS, seed) for seed in args.seeds]
        for name, learning in CONTENDERS.items():
            runs = [
                Deployment(loaded.recommender, loaded.snapshot.visits, learning, args.k, each) for each in audiences
            ]
            figures = np.array([run.meet() for run in runs])
            rewards[name] = figures[..., METRICS.index("ave_rating")]
            means = ", ".join(f"{metric} {figures[..., at].mean():.3f}" for at, metric in enumerate(METRICS))
            live, frozen = rewards[name], rewards["frozen"]
            by_seed = " ".join(f"{gain:+.1%}" for gain in live.mean(axis=1) / frozen.mean(axis=1) - 1)
            half = SIMULATED_VISITORS // 2
            gain, late = live.mean() / frozen.mean() - 1, live[:, half:].mean() / frozen[:, half:].mean() - 1
            print(f"{name} (simulated): {means}; gain {gain:+.1%} ({by_seed}), second half {late:+.1%}", flush=True)


if __name__ == "__main__":
    main()

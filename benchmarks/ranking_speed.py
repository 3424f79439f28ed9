"""Import, training and requests beside RecTools' SASRec, one after the other on the same cores."""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import nextstop

REQUESTS = 1000


def command(*arguments: object) -> float:
    """Seconds for a whole `nextstop` process, start-up included."""
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "nextstop", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def median_ms(guide: nextstop.Guide, users: list[str], revisits: bool) -> float:
    seconds = []
    for user in users:
        started = time.perf_counter()
        guide.recommend(user, revisits=revisits)
        seconds.append(time.perf_counter() - started)
    return 1000 * statistics.median(seconds)


def measure(city: Path, folder: Path) -> dict[str, float]:
    visits = pl.read_parquet(city / "visits.parquet").filter(split="train")
    visits.write_parquet(folder / "visits.parquet")
    guide, users = folder / "guide", visits["user_id"].unique(maintain_order=True).head(REQUESTS).to_list()
    figures = {
        "import_s": command("import", guide, "--places", city / "places.csv", "--visits", folder / "visits.parquet"),
        "train_s": command("train", guide),
        "peak_gb": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20,
        "command_next_s": min(command("next", guide, "--user", users[0]) for _ in range(3)),
    }
    opened = nextstop.Guide.open(guide)
    return figures | {"request_ms": median_ms(opened, users, False), "revisits_ms": median_ms(opened, users, True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("city", type=Path, help="a folder with places.csv and visits.parquet")
    parser.add_argument("--peer", metavar="PYTHON", help="of an environment with benchmarks/peers.txt installed")
    args = parser.parse_args()
    command("demo")  # compile first: that happens once after installing
    with tempfile.TemporaryDirectory() as folder:
        ours = measure(args.city, Path(folder))
    print("nextstop:", json.dumps({name: round(value, 3) for name, value in ours.items()}), flush=True)
    if args.peer:
        printed = subprocess.check_output([args.peer, Path(__file__).with_name("peer_sasrec.py"), args.city, "30"])
        peer = json.loads(printed.splitlines()[-1])
        print("SASRec:", json.dumps(peer))
        print(f"Import and training: {peer['train_s'] / (ours['import_s'] + ours['train_s']):.1f} times as fast")
        print(f"A request: {peer['request_ms'] / max(ours['request_ms'], ours['revisits_ms']):.1f} times as fast")


if __name__ == "__main__":
    main()

"""How long a list waits while the same worker does something slow.

    python benchmarks/service_stalls.py GUIDE

GUIDE is a trained guide, which is copied. One connection asks for a list every 5 ms throughout.
"""

import argparse
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import nextstop

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.servers import KEY, serving


def chores(server, guide, users):
    client, overview = server.client(KEY), guide.loaded_version().directory.overview()
    place = guide.places(limit=1)[0]
    plan = {"start": overview["centre"], "first_day": "2027-04-03", "days": 7, "time_limit": 5}
    train = [sys.executable, "-m", "nextstop", "train", guide.path, "--model", "popular", "--activate"]
    if overview["centre"]:
        yield "a plan of 7 days", lambda: client.post("plan", json=plan).raise_for_status()
    yield "the first search", lambda: client.get("places", params={"q": place.name}).raise_for_status()
    yield "a later search, with a slip", lambda: client.get("places", params={"q": place.name[1:]}).raise_for_status()
    yield "did you mean", lambda: client.post("recommend", json={"visited": [f"{place.name}x"]})
    yield "k = 1,000", lambda: client.post("recommend", json={"k": 1000}).raise_for_status()
    yield "a history", lambda: client.get(f"users/{users[1]}").raise_for_status()
    yield "an erasure", lambda: client.delete(f"users/{users[1]}").raise_for_status()
    yield "`like`, in a new version", lambda: client.post("recommend", json={"like": "old castle"}).raise_for_status()
    yield "a new model", lambda: subprocess.run(train, check=True, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("guide", type=Path)
    with TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        guide = nextstop.Guide.open(shutil.copytree(parser.parse_args().guide, Path(folder) / "guide"))
        users = [guide.loaded_version().snapshot.users[number] for number in range(2)]
        with serving(guide.path) as server:
            print(f"{'meanwhile':28} {'it takes ms':>11} {'lists: median ms':>17} {'slowest ms':>11}")
            for name, chore in [("start-up", lambda: sleep(6)), *chores(server, guide, users)]:
                doing, waits, after = pool.submit(timed, chore), [], 0
                while after < 50:  # a new version is taken up after the chore has ended
                    waits.append(
                        timed(lambda: server.operator.post("recommend", json={"user": users[0]}).raise_for_status())
                    )
                    after += doing.done()
                    sleep(0.005)
                print(f"{name:28} {doing.result():11,.0f} {median(waits):17.1f} {max(waits):11.0f}", flush=True)


def timed(action):
    began = perf_counter()
    action()
    return 1000 * (perf_counter() - began)


if __name__ == "__main__":
    main()

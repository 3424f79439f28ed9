"""Processor time of a list for a new wish, beside sentence-transformers with the same model and an exact search.

python benchmarks/wish_speed.py GUIDE --peer PYTHON    a trained guide, and a Python with sentence-transformers

The peer only encodes the wish and finds the ten nearest places. nextstop also ranks them and gives reasons.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

with Path(__file__).with_name("wishes.tsv").open(encoding="utf-8") as file:
    WISHES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def timed(answer) -> list[float]:
    answer("a wish to warm up with, about peacocks")
    seconds = []
    for wish in WISHES:
        began = time.process_time()
        answer(wish["wish"])
        seconds.append(time.process_time() - began)
    return seconds


def as_peer(name: str, size: str) -> None:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    model = SentenceTransformer(name, device="cpu", model_kwargs={"use_kernels": False})  # which it would download
    places = np.random.default_rng(0).normal(size=(int(size), len(model.encode("a")))).astype(np.float32)  # any will do
    print(json.dumps(timed(lambda wish: np.argpartition(-(places @ model.encode(wish)), 10)[:10])))


def main() -> None:
    import nextstop
    from nextstop.text.sources import NAMED, SENTENCES

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("guide", type=Path)
    parser.add_argument("--peer", required=True)
    arguments = parser.parse_args()
    guide = nextstop.Guide.open(arguments.guide)
    command = [
        arguments.peer,
        __file__,
        "--as-peer",
        NAMED[SENTENCES],
        str(len(guide.loaded_version().snapshot.places)),
    ]
    sides = timed(lambda wish: guide.recommend(like=wish, at=None)), json.loads(subprocess.check_output(command))
    is_unforeseen = np.array([wish["sort"] == "unforeseen" for wish in WISHES])
    for label, chosen in ("all wishes", slice(None)), ("unforeseen, which need the encoder", is_unforeseen):
        own, peer = (1000 * np.median(np.array(each)[chosen]) for each in sides)
        print(f"{label}: {own:.2f} ms beside {peer:.2f} ms, {peer / own:.1f} times as fast")


if __name__ == "__main__":
    as_peer(*sys.argv[2:]) if sys.argv[1:2] == ["--as-peer"] else main()

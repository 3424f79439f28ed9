"""Encoders' speed beside sentence-transformers, and what their vectors tell about a review.

python benchmarks/encoders.py speed FOLDER --peer PYTHON    PYTHON is an interpreter that has sentence-transformers
python benchmarks/encoders.py quality FOLDER
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from nextstop.core.text_vectors import Packed, readable, unit
from nextstop.text.encoder import make_encoder
from nextstop.text.sources import NAMED, fetch_encoder

SLOW_SAMPLE, FAST_SAMPLE = 1500, 20_000
PLACES, LEARNED, ASKED = 200, 6000, 2000
PEER = """
import json, os, sys, time
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
import numpy
from sentence_transformers import SentenceTransformer
model, texts = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"), json.load(sys.stdin)
model.encode(texts[:32])
started = time.perf_counter()
vectors = model.encode(texts)
print(time.perf_counter() - started)
numpy.save(sys.argv[1], vectors)
"""


def reviews(city: Path) -> pl.DataFrame:
    return pl.read_parquet(city / "visits.parquet").filter(split="train").drop_nulls("text")


def speed(city: Path, peer: str) -> None:
    texts = [readable(text) for text in reviews(city)["text"].sample(FAST_SAMPLE, seed=0, shuffle=True)]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "peer.npy"
        given = json.dumps(texts[:SLOW_SAMPLE])
        ran = subprocess.run([peer, "-c", PEER, file], input=given, stdout=subprocess.PIPE, text=True, check=True)
        peer_rate, peer_vectors = SLOW_SAMPLE / float(ran.stdout), np.load(file)
    print(f"{city.name}: sentence-transformers {peer_rate:,.0f} reviews a second")
    for name in NAMED:
        arrays, started = fetch_encoder(name), time.perf_counter()
        encoder = make_encoder(arrays)
        loading, sample = time.perf_counter() - started, texts[: SLOW_SAMPLE if name == "minilm" else None]
        encoder.encode(["Ready?"])
        started = time.perf_counter()
        packed = Packed.of(encoder.encode(sample))
        rate = len(sample) / (time.perf_counter() - started)
        cosine = (unit(packed.take(np.arange(SLOW_SAMPLE))) * peer_vectors).sum(axis=1).mean()
        agreement = f", mean cosine {cosine:.3f}" if name == "minilm" else ""
        print(f"  {name}: {rate:,.0f} a second, {rate / peer_rate:.1f} times; loads in {loading:.2f} s{agreement}")


def quality(city: Path) -> None:
    """From a review's vector alone: its rating by ridge regression, and its place by the nearest mean."""
    rows = reviews(city)
    busiest = rows.group_by("place_id").len().sort("len", "place_id", descending=True)["place_id"][:PLACES]
    rows = rows.filter(pl.col("place_id").is_in(busiest.implode())).sample(LEARNED + ASKED, seed=0, shuffle=True)
    stars, place = rows["rating"].to_numpy(), rows["place_id"].rank("dense").to_numpy() - 1
    for name in NAMED:
        vectors = make_encoder(fetch_encoder(name)).encode([readable(text) for text in rows["text"]])
        learned, asked = np.split(vectors - vectors[:LEARNED].mean(axis=0), [LEARNED])
        linear_weights = np.linalg.solve(
            learned.T @ learned + 0.5 * np.eye(learned.shape[1]), learned.T @ stars[:LEARNED]
        )
        means = unit(np.eye(PLACES)[place[:LEARNED]].T @ learned)
        correlation = np.corrcoef(asked @ linear_weights, stars[LEARNED:])[0, 1]
        found = np.mean((asked @ means.T).argmax(axis=1) == place[LEARNED:])
        print(f"{city.name}, {name}: correlation with the rating {correlation:.2f}, place found {found:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["speed", "quality"])
    parser.add_argument("cities", type=Path)
    parser.add_argument("--peer", default="python")
    arguments = parser.parse_args()
    for city in (arguments.cities / "seattle", arguments.cities / "minas-gerais"):
        speed(city, arguments.peer) if arguments.what == "speed" else quality(city)


if __name__ == "__main__":
    main()

"""How many of the first ten places fit a `like` query, by the model-labelled judgements in like_labels.json.

python benchmarks/like.py FOLDER [--encoder NAME] [--unlabelled]    FOLDER holds boston/ and seattle/

A place without a label counts as not fitting; --unlabelled lists those, to be judged. Labels name places by a hash of
their id, so that the file holds none of the data.
"""

import argparse
import hashlib
import json
import tempfile
import time
from pathlib import Path

import numpy as np

import nextstop

LABELS = Path(__file__).with_name("like_labels.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cities", type=Path)
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--unlabelled", action="store_true")
    arguments = parser.parse_args()
    for city, queries in json.loads(LABELS.read_text(encoding="utf-8")).items():
        with tempfile.TemporaryDirectory() as folder:
            source = arguments.cities / city
            guide = nextstop.Guide.create(Path(folder) / city, source / "places.csv", source / "visits.parquet")
            guide.train("blend", encoder=arguments.encoder)  # a fixed rule, so that the labels outlast tuning
            fitting, unlabelled, seconds = [], 0, []
            for query, labels in queries.items():
                started = time.perf_counter()
                places = {_key(each.place_id): each for each in guide.recommend(like=query, at=None)}
                seconds.append(time.perf_counter() - started)
                fitting.append(len(places.keys() & set(labels["fit"].split())))
                unknown = [key for key in places if key not in labels["fit"].split() + labels["do not fit"].split()]
                unlabelled += len(unknown)
                print(f"{fitting[-1]:3} {query}")
                for key in unknown if arguments.unlabelled else ():
                    print(f"      {key} {places[key].name} [{places[key].category}]")
        print(
            f"{city}: {np.mean(fitting):.2f} of 10 fit, {unlabelled} unlabelled; "
            f"{1000 * np.median(seconds):.1f} ms a query, {seconds[0]:.2f} s for the first\n"
        )


def _key(place_id: str) -> str:
    return hashlib.sha256(place_id.encode()).hexdigest()[:6]


if __name__ == "__main__":
    main()

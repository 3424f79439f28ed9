"""NDCG@10 of the model-written wishes in wishes.tsv, and the share of claims to match that are true.

python benchmarks/wishes.py YELP [--encoder NAME] [--half tuning] [--show]

YELP holds the business and review files of Yelp's open data set. The guide gets each business's name, one category and
the reviews; a place fits a wish if the pattern `fits` is found in its whole record and `but` is not. On the bundled map
of Helsinki the patterns read a place's kind, category, name and attributes. Every second wish was used for tuning.
"""

import argparse
import csv
import json
import re
import tempfile
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from zlib import crc32

import numpy as np
import polars as pl

import nextstop

HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2)}


def yelp_guide(source: Path, path: Path) -> nextstop.Guide:
    businesses = [json.loads(line) for line in yelp_records(source).values()]
    places = pl.DataFrame(
        {"place_id": each["business_id"], "name": each["name"], "category": _one_category(each)} for each in businesses
    )
    reviews = pl.read_ndjson(source / "yelp_academic_dataset_review.json")
    visits = reviews.select("user_id", "text", place_id="business_id", time="date", rating="stars")
    return nextstop.Guide.create(path, places, visits)


def yelp_records(source: Path) -> dict[str, str]:
    lines = (source / "yelp_academic_dataset_business.json").read_text(encoding="utf-8").splitlines()
    return {json.loads(line)["business_id"]: line for line in lines}


def helsinki_guide(path: Path) -> nextstop.Guide:
    return nextstop.Guide.create(path, str(files("nextstop") / "data/helsinki.osm.pbf"))


def map_records(guide: nextstop.Guide) -> dict[str, str]:
    def record(place) -> str:
        known = {name: getattr(place, name) for name in ("diet", "cuisine", "wheelchair")}
        return f"kind={place.kind} {place.category} {place.name} {json.dumps(known)}"

    return {place.place_id: record(place) for place in guide.places(limit=10_000)}


def wishes(name: str, half: str, records: dict[str, str]) -> list[dict]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["guide"] == name]
    for row in rows:
        found = (place for place, text in records.items() if re.search(row["fits"], text))
        row["fitting"] = {place for place in found if not (row["but"] and re.search(row["but"], records[place]))}
    return [row for row in rows[HALVES[half]] if row["fitting"]]


def score(guide: nextstop.Guide, rows: list[dict], show: bool) -> dict[str, float]:
    gains, scores, claims = 1 / np.log2(np.arange(2, 12)), defaultdict(list), []
    for row in rows:
        found = guide.recommend(like=row["wish"], at=None)
        hits = [place.place_id in row["fitting"] for place in found]
        ndcg = gains[: len(hits)] @ hits / gains[: len(row["fitting"])].sum()
        scores["all"].append(ndcg)
        scores[row["sort"]].append(ndcg)
        claims += [
            hit for hit, place in zip(hits, found, strict=True) if place.reasons[:1] == [f'matches "{row["wish"]}"']
        ]
        if show:
            print(f"{ndcg:.2f} {row['wish'][:50]}: {', '.join(str(place.name) for place in found[:5])}")
    figures = {sort: np.mean(values) for sort, values in scores.items()} | {"claims_true": np.mean(claims or [0])}
    return {name: round(float(value), 3) for name, value in figures.items()} | {"claims": len(claims)}


def _one_category(business: dict) -> str:
    categories = (business["categories"] or "").split(", ")
    return categories[crc32(business["business_id"].encode()) % len(categories)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("yelp", type=Path)
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        yelp, helsinki = yelp_guide(arguments.yelp, Path(folder) / "yelp"), helsinki_guide(Path(folder) / "helsinki")
        for name, guide, records in (
            ("yelp", yelp, yelp_records(arguments.yelp)),
            ("helsinki", helsinki, map_records(helsinki)),
        ):
            guide.train("blend", encoder=arguments.encoder)
            print(name, score(guide, wishes(name, arguments.half, records), arguments.show))


if __name__ == "__main__":
    main()

"""What other libraries take for the same work. Each function gives rows of a table."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import orienteering
import polars as pl
import surprise
from clocks import duration, figure, once, print_table, python, usual
from everything_features import RATER, Subject

SOLVER_SECONDS, TOURS = 0.25, 3
_READERS = {".csv": pl.read_csv, ".parquet": pl.read_parquet, ".json": pl.read_ndjson}


def row(work: str, peer: str, ours: float, theirs: float) -> list[str]:
    return [work, peer, duration(ours), duration(theirs), figure(theirs / ours)]


def print_beside_peers(rows: list[list[str]]) -> None:
    print_table("Beside peers", ["", "peer", "nextstop", "the peer", "times as good"], rows, words=2)


def plain_read(name: str, subject: Subject, import_seconds: float) -> Iterator[list[str]]:
    theirs = usual(lambda: once(lambda: [_READERS[file.suffix](file) for file in subject.files[:2]]))
    yield row(f"{name}: import", "Polars only reading the files", import_seconds, theirs)


def run_sasrec(peer: str, visits: Path, epochs: int, of: int) -> tuple[str, float, float]:
    """A label, and seconds for `of` epochs and for a request."""
    printed = python(Path(__file__).with_name("peer_sasrec.py"), visits, epochs, executable=peer)
    times = json.loads(printed.splitlines()[-1])
    label = f"RecTools' SASRec, {of} epochs" + (f" (scaled from {epochs})" if epochs != of else "")
    return label, times["setup_s"] + times["epochs_s"] * of / epochs, times["request_s"]


def sasrec(name: str, subject: Subject, peer: str, epochs: int, training: float, request: float) -> Iterator[list[str]]:
    label, their_training, their_request = run_sasrec(peer, subject.files.visits, epochs, of=30)
    yield row(f"{name}: the commands import and train", label, training, their_training)
    yield row(f"{name}: next", "RecTools' SASRec", request, their_request)


def svd(name: str, subject: Subject, ours: dict[str, float]) -> Iterator[list[str]]:
    [visits] = (file for file in subject.guide.export(subject.new_path(), "parquet") if "visits" in file.name)
    ratings = pl.read_parquet(visits).select("user_id", "place_id", "rating", time=None).drop_nulls("rating").rows()
    model = surprise.SVD(random_state=0)
    fitting = once(lambda: model.fit(surprise.Dataset(surprise.Reader()).construct_trainset(ratings)))
    yield row(f"{name}: {RATER}", "Surprise's SVD", ours[RATER], fitting)

    def predict(user: str) -> list[float]:
        return [model.predict(user, place).est for place in subject.ten_places()]

    yield row(
        f"{name}: stars", "Surprise's SVD", ours["stars"], usual(lambda: once(lambda: predict(next(subject.users))))
    )


def solver(folder: Path) -> Iterator[list[str]]:
    instances, scores = [orienteering.read_instance(file) for file in sorted(folder.glob("*.txt"))], []
    for solve in (orienteering.with_nextstop, orienteering.with_pyvrp):
        solve(instances[0], TOURS, 0.05)  # loads it
        scores.append(mean(orienteering.checked_score(each, solve(each, TOURS, SOLVER_SECONDS)) for each in instances))
    work = f"the solver's mean score in {SOLVER_SECONDS} s, with {TOURS} tours"
    yield [work, "stock PyVRP", *map(figure, scores), f"{scores[0] / scores[1]:.2f}"]

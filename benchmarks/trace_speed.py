"""`trace`, with all its stages, beside RecTools' SASRec, one after the other on the same cores.

python benchmarks/trace_speed.py CITY PEER_PYTHON [SASREC_EPOCHS]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from clocks import command, once, usual
from everything_features import Files, Subject
from everything_peers import print_beside_peers, row, run_sasrec

EPOCHS = 40


def main(city: Path, peer: str, epochs: int = EPOCHS) -> None:
    with TemporaryDirectory() as folder:
        visits = Path(folder) / "visits.parquet"
        pl.read_parquet(city / "visits.parquet").filter(split="train").write_parquet(visits)
        subject = Subject(Files(city / "places.csv", visits), Path(folder))
        training = once(lambda: command("train", subject.path, "--model", "trace"))
        request = usual(lambda: once(lambda: subject.guide.recommend(next(subject.users))))
        label, their_training, their_request = run_sasrec(peer, visits, epochs, of=EPOCHS)
    print_beside_peers(
        [row("train", label, training, their_training), row("next", "RecTools' SASRec", request, their_request)]
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))

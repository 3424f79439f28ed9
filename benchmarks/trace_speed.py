"""`trace`, with all its stages, beside RecTools' SASRec, one after the other on the same cores.

python benchmarks/trace_speed.py CITY PEER_PYTHON [SASREC_EPOCHS]
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from ranking_speed import REQUESTS, command, median_ms

import nextstop


def main(city: Path, peer: str, epochs: str = "40") -> None:
    visits = pl.read_parquet(city / "visits.parquet").filter(split="train")
    users = visits["user_id"].unique(maintain_order=True).head(REQUESTS).to_list()
    with TemporaryDirectory() as folder:
        guide = nextstop.Guide.create(Path(folder) / "guide", city / "places.csv", visits)
        train_s = command("train", guide.path, "--model", "trace")
        print("trace:", json.dumps({"train_s": train_s, "request_ms": median_ms(guide, users, False)}), flush=True)
    printed = subprocess.check_output([peer, Path(__file__).with_name("peer_sasrec.py"), city, epochs], text=True)
    print("SASRec:", printed.splitlines()[-1])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])

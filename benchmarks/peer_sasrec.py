"""Time RecTools' SASRec on a Parquet file of visits, and print JSON. Runs in the peers' environment."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from pytorch_lightning import Trainer, seed_everything
from pytorch_lightning.callbacks import LambdaCallback
from rectools.dataset import Dataset
from rectools.models import SASRecModel

REQUESTS = 300


def main(file: Path, epochs: int) -> None:
    seed_everything(0, verbose=False)
    visits = pd.read_parquet(file)
    interactions = pd.DataFrame(
        {
            "user_id": visits.user_id,
            "item_id": visits.place_id,
            "weight": 1.0,
            "datetime": pd.to_datetime(visits.time, utc=True).dt.tz_localize(None),
        }
    )
    quiet = {
        "logger": False,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
    }
    marks = []
    clock = LambdaCallback(on_train_start=lambda *_: marks.append(time.perf_counter()))
    model = SASRecModel(
        n_blocks=2,
        n_heads=2,
        n_factors=64,
        session_max_len=100,
        loss="softmax",
        batch_size=64,
        lr=0.003,
        get_trainer_func=lambda: Trainer(max_epochs=epochs, accelerator="cpu", callbacks=[clock], **quiet),
    )
    started = time.perf_counter()
    dataset = Dataset.construct(interactions)
    model.fit(dataset)
    training = {"setup_s": marks[0] - started, "epochs_s": time.perf_counter() - marks[0]}

    seconds = []
    for user in visits.user_id.drop_duplicates().head(REQUESTS):
        started = time.perf_counter()
        model.recommend([user], dataset, k=10, filter_viewed=True, on_unsupported_targets="ignore")
        seconds.append(time.perf_counter() - started)
    print(json.dumps(training | {"request_s": float(np.median(seconds))}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))

"""A sentence encoder made from a BERT-like model's own weights. Processes share its mapped table of pieces."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from tokenizers import Tokenizer, Truncation

from nextstop.core.arrays import Bundle, Floats, Ints
from nextstop.core.text_vectors import Packed, unit

MOST_PIECES = 128
_PIECES_A_BATCH = 256


def one_thread_session(model: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class SentenceEncoder:
    def __init__(self, arrays: Bundle) -> None:
        self._session = one_thread_session(arrays["graph"].tobytes())
        self._table, self._positions = Packed(arrays["codes"], arrays["scales"]), arrays["positions"]
        self._pools_first = bool(arrays["pools_first"][0])
        tokenizer = Tokenizer.from_str(str(arrays["tokenizer"].data, "utf-8"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=len(self._positions))
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Sequence[str]) -> Floats:
        """Texts of one length share a batch, so nothing is padded."""
        pieces = [self._tokenizer.encode(text).ids if text else [] for text in texts]
        by_length = defaultdict(list)
        for row, each in enumerate(pieces):
            by_length[len(each)].append(row)
        by_length.pop(0, None)
        sizes = {length: max(1, _PIECES_A_BATCH // length) for length in by_length}
        batches = [rows[at : at + sizes[n]] for n, rows in by_length.items() for at in range(0, len(rows), sizes[n])]
        vectors = np.zeros((len(texts), self._positions.shape[1]), np.float32)

        def fill(rows: list[int]) -> None:
            vectors[rows] = self._pooled(np.array([pieces[row] for row in rows]))

        if len(texts) < 8:  # a wish's few texts are done before threads could start
            list(map(fill, batches))
        else:
            with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
                list(pool.map(fill, batches))
        return unit(vectors)

    def _pooled(self, pieces: Ints) -> Floats:
        embedded = self._table.take(pieces) + self._positions[: pieces.shape[1]]
        (outputs,) = self._session.run(None, {"embedded": embedded})
        return outputs[:, 0] if self._pools_first else outputs.mean(axis=1)

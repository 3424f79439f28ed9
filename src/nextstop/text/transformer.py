"""A transformer, such as MiniLM, run by ONNX Runtime: a text is the mean of its pieces' outputs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from tokenizers import Tokenizer, Truncation

from nextstop.core.arrays import Bundle, Floats
from nextstop.core.text_vectors import unit
from nextstop.text.sentence import one_thread_session

MOST_PIECES = 256  # as sentence-transformers runs MiniLM


class TransformerEncoder:
    """Texts run one to a core, never in a batch: an int8 model scales by the batch, so they would affect each other."""

    def __init__(self, arrays: Bundle) -> None:
        self._session = one_thread_session(arrays["onnx"].tobytes())
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizer = Tokenizer.from_str(str(arrays["tokenizer"].data, "utf-8"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MOST_PIECES)
        self._tokenizer = tokenizer.compile()
        self._zeros = np.zeros_like(self._mean_output("."))

    def encode(self, texts: Sequence[str]) -> Floats:
        with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
            vectors = list(pool.map(lambda text: self._mean_output(text) if text else self._zeros, texts))
        return unit(np.array(vectors, np.float32).reshape(len(texts), len(self._zeros)))

    def _mean_output(self, text: str) -> Floats:
        pieces = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": pieces, "attention_mask": np.ones_like(pieces), "token_type_ids": np.zeros_like(pieces)}
        return self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)

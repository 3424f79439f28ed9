"""What an encoder is. It is made from named arrays, so that a guide can hold its own copy and map it from disk."""

from collections.abc import Sequence
from typing import Protocol

from nextstop.core.arrays import Bundle, Floats


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Floats:
        """A float32 vector of length 1 for each text, or zeros. A text's vector never depends on the others."""


def make_encoder(arrays: Bundle) -> Encoder:
    if "graph" in arrays:
        from nextstop.text.sentence import SentenceEncoder

        return SentenceEncoder(arrays)
    if "onnx" in arrays:
        from nextstop.text.transformer import TransformerEncoder

        return TransformerEncoder(arrays)
    from nextstop.text.static import StaticEncoder

    return StaticEncoder(arrays)

"""A BERT-like model's layers as an ONNX graph with int8 weights, so that running it needs no PyTorch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from nextstop.core.arrays import Array, Bundle, Floats
from nextstop.core.text_vectors import Packed
from nextstop.text.sentence import MOST_PIECES

_BLOCK = 128  # inputs that share a scale, in weights and in activations alike
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators

MODEL_TYPES = {"bert": 0, "xlm-roberta": 2}  # and how many position vectors each leaves unused
_ROWS = 20_000


def sentence_arrays(weights: Path, config: dict[str, Any], pools_first: bool) -> Bundle:
    """All that `SentenceEncoder` needs but the tokenizer. Importing `onnx` has taught NumPy bfloat16."""
    if config["hidden_act"] != "gelu" or config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("it is not a plain BERT, with GELU and absolute positions")
    with safe_open(weights, "np") as tensors:

        def weight(name: str) -> Floats:
            return tensors.get_tensor(name).astype(np.float32)

        table = tensors.get_tensor("embeddings.word_embeddings.weight")
        blocks = (Packed.of(table[at : at + _ROWS].astype(np.float32)) for at in range(0, len(table), _ROWS))
        codes, scales = map(np.concatenate, zip(*blocks, strict=True))
        positions = weight("embeddings.position_embeddings.weight")[MODEL_TYPES[config["model_type"]] :][:MOST_PIECES]
        return {
            "graph": np.frombuffer(_layers(weight, config), np.uint8),
            "codes": codes,
            "scales": scales,
            "positions": positions + weight("embeddings.token_type_embeddings.weight")[0],
            "pools_first": np.array([pools_first]),
        }


def _layers(weight: Callable[[str], Floats], config: dict[str, Any]) -> bytes:
    """From "embedded", the sum of each piece's word and position vectors, to each piece's output."""
    graph = _Graph(weight, config["layer_norm_eps"])
    norm = graph.norm_of("embeddings")
    hidden = graph.node("LayerNormalization", ["embedded", *norm], domain="", epsilon=config["layer_norm_eps"])
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        heads = [graph.linear(hidden, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.node("MultiHeadAttention", heads, num_heads=config["num_attention_heads"])
        hidden = graph.residual(attended, hidden, f"{layer}.attention.output")
        wide = graph.node("Gelu", [graph.linear(hidden, f"{layer}.intermediate.dense")])
        hidden = graph.residual(wide, hidden, f"{layer}.output")
    shape = ["texts", "pieces", config["hidden_size"]]
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("embedded", hidden)]
    whole = helper.make_graph(graph.nodes, "bert", ends[0], ends[1], graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString()


class _Graph:
    def __init__(self, weight: Callable[[str], Floats], epsilon: float) -> None:
        self._weight, self._epsilon = weight, epsilon
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, operator: str, inputs: list[str], domain: str = _RUNTIME, **attributes: Any) -> str:
        output = f"output{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def linear(self, given: str, name: str) -> str:
        """MatMulNBits scales each piece's activations apart, so that the texts of a batch cannot affect each other."""
        matrix = self._weight(f"{name}.weight")
        outputs, inputs = matrix.shape
        blocks = np.pad(matrix, ((0, 0), (0, -inputs % _BLOCK))).reshape(outputs, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        codes = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        codes_in, scales_in, bias = map(self._constant, (codes, scales, self._weight(f"{name}.bias")))
        sizes = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK}
        return self.node("MatMulNBits", [given, codes_in, scales_in, "", "", bias], accuracy_level=4, **sizes)

    def residual(self, given: str, skipped: str, name: str) -> str:
        inputs = [self.linear(given, f"{name}.dense"), skipped, *self.norm_of(name)]
        return self.node("SkipLayerNormalization", inputs, epsilon=self._epsilon)

    def norm_of(self, name: str) -> list[str]:
        return [self._constant(self._weight(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]

    def _constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

"""An update's weights as the log holds them: compressed, and with the names of the signals that they read."""

import zlib

from safetensors.numpy import load, save

from nextstop.core.arrays import Array, Bundle
from nextstop.models.signal_names import ANY_PLACE_NAMES, REQUEST_NAMES, Alignment, signal_names, without_names

_RENAMED = {"slopes": "linear_weights", "pulls": "item_biases", "fatigue": "position_bias"}  # since format 1
# By the end of an array's name: the axes along which features lie. A ranker's own features follow the signals.
_BY_REQUEST = {"actor.of_state": [0], "of_state.weight": [1], "critic.value.0.weight": [1]}
_BY_PLACE = {
    "actor.of_action": [0],
    "actor.linear_weights": [1],
    "of_action.weight": [1],
    "curvatures": [1, 2],
    "gradients": [1],
}


def packed(weights: Bundle) -> bytes:
    """In a large guide, nearly every place's totals are zero."""
    return zlib.compress(save(weights | signal_names(request=REQUEST_NAMES, any_place=ANY_PLACE_NAMES)), level=1)


def unpacked(blob: bytes) -> Bundle:
    """For today's signals."""
    stored = load(zlib.decompress(blob))
    request, place = Alignment.of(stored, "request", REQUEST_NAMES), Alignment.of(stored, "any_place", ANY_PLACE_NAMES)
    weights = {}
    for old_name, array in without_names(stored).items():
        name = ".".join(_RENAMED.get(word, word) for word in old_name.split("."))
        weights[name] = _aligned(name, _aligned(name, array, request, _BY_REQUEST), place, _BY_PLACE)
    for name, alignment in (("state.scales.states", request), ("state.scales.actions", place)):
        if name in weights:  # a new signal is left unscaled
            weights[name] = alignment.apply(weights[name], axis=1)
            weights[name][1, weights[name][1] == 0] = 1
    return weights


def _aligned(name: str, array: Array, alignment: Alignment, axes: dict[str, list[int]]) -> Array:
    for axis in next((axes[ending] for ending in axes if name.endswith(ending)), []):
        array = alignment.apply(array, axis)
    return array

"""Encoders by name, from the Hugging Face hub or a folder. This is the only code that may use the network."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from safetensors import safe_open
from safetensors.numpy import load_file, save

from nextstop.core.arguments import checked_path
from nextstop.core.arrays import Bundle
from nextstop.core.errors import NextstopError, RequestError
from nextstop.core.progress import Progress, silent
from nextstop.text.encoder import make_encoder
from nextstop.text.static import static_arrays

AUTO, NONE, ENGLISH, MULTILINGUAL, SENTENCES = "auto", "none", "static", "multilingual", "sentences"
_STATIC = "static:"
NAMED = {
    ENGLISH: f"{_STATIC}sentence-transformers/all-MiniLM-L6-v2",
    MULTILINGUAL: f"{_STATIC}sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "minilm": "Xenova/all-MiniLM-L6-v2",
    SENTENCES: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "granite": "ibm-granite/granite-embedding-107m-multilingual",
}
_REVISIONS = {  # so that a guide trained next year gets the vectors that the manual's figures were measured with
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
}
_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_STATIC_TABLES = ("embeddings", "embedding.weight")  # as model2vec and sentence-transformers name them
_WITHOUT_TEXT = 'To train without text, use `--encoder none` or `train(encoder="none")`.'


class FetchError(NextstopError):
    """The hub cannot be reached, or lacks the model."""

    def __init__(self, model: str, file: str) -> None:
        super().__init__(
            f"Cannot fetch {file} of the encoder {model}. Check the name and the connection "
            f"to the Hugging Face hub, or give a folder that holds the model. {_WITHOUT_TEXT}"
        )
        self.model = model


def fetch_encoder(name: str, progress: Progress = silent) -> Bundle:
    """An encoder's arrays. One from the hub is downloaded and prepared once for this user, and then read from disk."""
    source = NAMED.get(name, name)
    location = source.removeprefix(_STATIC)
    if folder := _folder(source):
        return _prepare(source, lambda file: folder / file if (folder / file).is_file() else None)
    if location.count("/") != 1 or location.startswith((".", "/", "~")):
        raise RequestError(
            f"There is no encoder or folder {name!r}. Choose {', '.join([AUTO, *NAMED, NONE])}, "
            "a model's name on the Hugging Face hub, or a folder."
        )
    kept = user_cache_path("nextstop") / f"encoder-{hashlib.sha256(source.encode()).hexdigest()[:16]}.safetensors"
    if not kept.exists():
        progress(f"Fetching {location}", 0.0)
        _keep(_prepare(source, lambda file: _download(location, file)), kept)
        progress(f"Fetching {location}", 1.0)
    return load_file(kept)


def without_path(name: str) -> str:
    """What a guide records: a path of this machine would mean nothing in a copy."""
    folder = _folder(NAMED.get(name, name))
    return f"folder {folder.resolve().name}" if folder else name


def _folder(source: str) -> Path | None:
    location = source.removeprefix(_STATIC)
    folder = checked_path(location)
    return folder if location and folder.is_dir() else None


def _prepare(source: str, find: Callable[[str], Path | None]) -> Bundle:
    def required(file: str) -> Path:
        if (found := find(file)) is None:
            if _folder(source):
                raise ValueError(f"the folder has no {file}")
            raise FetchError(source.removeprefix(_STATIC), file)
        return found

    try:
        tokenizer = required("tokenizer.json").read_text(encoding="utf-8")
        if not source.startswith(_STATIC) and (onnx := next(filter(None, map(find, _ONNX_FILES)), None)):
            arrays = {"tokenizer": np.frombuffer(tokenizer.encode(), np.uint8), "onnx": np.fromfile(onnx, np.uint8)}
            make_encoder(arrays)  # runs it once
        elif not source.startswith(_STATIC) and (layers := _sentence(find, required)):
            arrays = {"tokenizer": np.frombuffer(tokenizer.encode(), np.uint8)} | layers
        else:
            arrays = _static(source, tokenizer, required("model.safetensors"))
    except NextstopError:
        raise
    except Exception as error:  # the libraries' own errors share no base
        raise RequestError(f"Cannot use the encoder {source}: {error}. {_WITHOUT_TEXT}") from error
    digest = hashlib.sha256()
    for array in arrays.values():
        digest.update(array.data)
    return arrays | {"fingerprint": np.frombuffer(digest.digest()[:8], np.uint8)}


def _sentence(find: Callable[[str], Path | None], required: Callable[[str], Path]) -> Bundle | None:
    """A BERT-like model as sentence-transformers saves it, or None for any other."""
    from nextstop.text.bert_graph import MODEL_TYPES, sentence_arrays

    if (pooling := find("1_Pooling/config.json")) is None:
        return None
    config = json.loads(required("config.json").read_bytes())
    if config.get("model_type") not in MODEL_TYPES:
        return None
    pools_first = json.loads(pooling.read_bytes()).get("pooling_mode_cls_token", False)
    return sentence_arrays(required("model.safetensors"), config, pools_first)


def _static(source: str, tokenizer: str, weights: Path) -> Bundle:
    with safe_open(weights, "np") as tensors:
        for name in tensors.keys():  # noqa: SIM118 - not a dict
            if name in _STATIC_TABLES or (source.startswith(_STATIC) and name.endswith("word_embeddings.weight")):
                return static_arrays(tokenizer, tensors.get_tensor(name), weighted=name in _STATIC_TABLES)
    hint = "" if source.startswith(_STATIC) else f"; {_STATIC}{source} would use its word vectors alone"
    raise ValueError(
        f"it has no ONNX model, no BERT as sentence-transformers saves it, and no table of static vectors{hint}"
    )


def _download(repository: str, file: str) -> Path | None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # also read by the hub's transfer library
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the program had imported it already
    revision = _REVISIONS.get(repository)
    if isinstance(cached := try_to_load_from_cache(repository, file, revision=revision), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    except (EntryNotFoundError, HfHubHTTPError):
        return None


def _keep(arrays: Bundle, file: Path) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        pending = file.with_suffix(f".{secrets.token_hex(4)}")
        pending.write_bytes(save(arrays))
        pending.replace(file)
    except OSError as error:
        raise NextstopError(f"Cannot keep the encoder in {file.parent}: {error}. {_WITHOUT_TEXT}") from error

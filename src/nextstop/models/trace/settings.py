"""TRACE's settings. Those that the paper states have its values."""

from typing import Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from nextstop.core.context import MOST_WRITTEN
from nextstop.models.rankers.sequence.ranker import LOOK_BACK, SequenceSettings

_UNLIMITED = 10**9
_ADDITIONS = ("direct", "prior", "learned_vectors", "tempered", "logits", "centring", "cnn_early_stop", "averaging")


class TraceSettings(SequenceSettings):
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": dict.fromkeys(_ADDITIONS, False)
        | dict.fromkeys(("caution", "dropout", "decay"), 0)
        | dict.fromkeys(("cases", "rivals", "cnn_pairs"), _UNLIMITED)
        | {"width": 32, "kernels": 32, "reviews": MOST_WRITTEN, "neighbours": 256}
    }

    # The paper's.
    word_width: int = Field(default=200, ge=1, le=1024)
    kernel_size: int = Field(default=3, ge=1, le=10)
    cnn_epochs: int = Field(default=200, ge=0, le=10_000)  # at most
    impact: float = Field(default=0.5, ge=0, le=1)  # λ of equation 15
    gamma: float = Field(default=0.4, ge=0, lt=1)
    top_k: int = Field(default=10, ge=1, le=100)

    # Parts.
    text: bool = True
    attention: bool = True
    distance: bool = True
    order: bool = True

    # What the paper leaves open.
    decay: float = Field(default=1, ge=0, le=10)
    width: int = Field(default=64, ge=1, le=1024)
    window: int = Field(default=10, ge=1, le=LOOK_BACK)
    kernels: int = Field(default=32, ge=1, le=512)
    reviews: int = Field(default=10, ge=1, le=MOST_WRITTEN)  # the latest, of a visitor or of a place
    neighbours: int = Field(default=64, ge=1, le=1024)  # places in each of the two contexts
    reward_epochs: int = Field(default=3, ge=0, le=10_000)
    caution: float = Field(default=0.3, ge=0, le=1000)  # how closely the actor keeps to its supervised start

    # Additions to the paper.
    direct: bool = True  # a place's weight in each context is added to its own score
    prior: bool = True  # so are a learned bias and its recent popularity
    learned_vectors: bool = True  # for each place and category, beside a linear map of the CNN's features
    tempered: bool = True  # the contexts' softmaxes have a learned temperature, and cover the neighbours alone
    logits: bool = True  # equation 17 reads the products of equation 16 without their sigmoid
    centring: bool = True  # of the CNN's features
    cnn_early_stop: bool = True
    cnn_pairs: int = Field(default=6000, ge=1)  # the latest

    @field_validator("learned_vectors")
    @classmethod
    def _widths_agree(cls, learned: bool, info: ValidationInfo) -> bool:
        if not learned and info.data.get("width") != info.data.get("kernels"):
            raise ValueError("the CNN's features are then the vectors, so `width` and `kernels` must be equal")
        return learned

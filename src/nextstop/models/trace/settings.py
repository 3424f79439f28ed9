"""TRACE's settings. Those that the paper states have its values."""

from pydantic import Field

from nextstop.core.context import MOST_WRITTEN
from nextstop.models.rankers.sequence.ranker import LOOK_BACK, SequenceSettings


class TraceSettings(SequenceSettings):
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

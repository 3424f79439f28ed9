"""TRACE's settings. Those that the paper states have its values."""

from pydantic import Field as Setting

from nextstop.core.context import MOST_WRITTEN
from nextstop.models.sequence.ranker import LOOK_BACK, SequenceSettings


class TraceSettings(SequenceSettings):
    # The paper's.
    word_width: int = Setting(200, ge=1, le=1024)
    kernel_size: int = Setting(3, ge=1, le=10)
    cnn_epochs: int = Setting(200, ge=0, le=10_000)  # at most
    impact: float = Setting(0.5, ge=0, le=1)  # λ of equation 15
    gamma: float = Setting(0.4, ge=0, lt=1)
    top_k: int = Setting(10, ge=1, le=100)

    # Parts.
    text: bool = True
    attention: bool = True
    distance: bool = True
    order: bool = True

    # Sizes that the paper leaves open.
    width: int = Setting(64, ge=1, le=1024)
    window: int = Setting(10, ge=1, le=LOOK_BACK)
    kernels: int = Setting(32, ge=1, le=512)
    reviews: int = Setting(10, ge=1, le=MOST_WRITTEN)  # the latest, of a visitor or of a place
    neighbours: int = Setting(64, ge=1, le=1024)  # places in each of the two contexts
    reward_epochs: int = Setting(3, ge=0, le=10_000)
    caution: float = Setting(0.3, ge=0)  # how closely the actor keeps to its supervised start

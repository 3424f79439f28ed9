"""Where and how PyTorch runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from nextstop.core.errors import RequestError


@contextmanager
def one_thread_each(device: str) -> Iterator[None]:
    """Keep each operation on its caller's thread: the result is then the same on any number of cores."""
    if device == "cuda" and not torch.cuda.is_available():
        raise RequestError("PyTorch finds no CUDA device here. Train with `--device cpu`.")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(threads)

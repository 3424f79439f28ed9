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
    with _one_thread(), threadpool_limits(1, "blas"):
        yield


@contextmanager
def answering() -> Iterator[None]:
    """For a request. On a busy machine, threads that wait for each other make one many times slower."""
    with _one_thread(), torch.inference_mode():
        yield


@contextmanager
def _one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

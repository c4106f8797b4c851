"""What a command may do to its own process and the library may not: tune it, and ask for extras."""

import gc
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from cslt.errors import InputError

M_ARENA_MAX = -8


def tune_for_speech() -> None:
    """Have glibc's threads share one heap. Otherwise each keeps its own peak, and the models' peaks add up."""
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def tune_for_text() -> None:
    """Collect garbage seldom: tables and words are small objects that come by the million and form no cycles.

    Not where sound is read, since PyAV leaves a megabyte in a cycle for each recording.
    """
    gc.set_threshold(100_000)


def keep_blas_to_one_thread() -> None:
    """Call it before NumPy is imported. After each small product, its threads would spin on the other cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@contextmanager
def requires_extra(extra: str) -> Iterator[None]:
    """Turn a missing import into the command that installs it, with the pip of the Python that is running."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f'{shlex.quote(sys.executable)} -m pip install "cslt[{extra}]"'
        raise InputError(f"this needs {error.name}; install it with: {command}") from error

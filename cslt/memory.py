"""Keep the process's memory near what it really uses."""

import ctypes
import gc
import os
import platform

M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread a heap that keeps its own peak, so the models' peaks would add up."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def collect_seldom() -> None:
    """Tables and words are small objects that come by the million and form no cycles.

    Not where sound is read: PyAV leaves a megabyte in a cycle for each recording.
    """
    gc.set_threshold(100_000)

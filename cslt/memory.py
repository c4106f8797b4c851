"""Hand freed memory back to the system."""

import ctypes
import sys

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_memory() -> None:
    """glibc keeps what each thread once used, so the models' peaks would add up though they never coincide."""
    if _trim:
        _trim(0)

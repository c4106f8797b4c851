"""Say how to install what a command needs."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from cslt.errors import InputError


@contextmanager
def requires_extra(extra: str) -> Iterator[None]:
    """The command names this Python, whose pip finds cslt already there, however it came, and adds only the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f'{shlex.quote(sys.executable)} -m pip install "cslt[{extra}]"'
        raise InputError(f"this needs {error.name}; install it with: {command}") from error

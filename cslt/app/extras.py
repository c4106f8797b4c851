"""Say how to install what a command needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from cslt.errors import InputError


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'this needs {error.name}: in a clone of cslt, run pip install ".[{extra}]"') from error

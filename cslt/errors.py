"""The one exception that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something that the user supplied cannot be used. The message names it and says why."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """For work that knows what is wrong, but not where its input came from."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error

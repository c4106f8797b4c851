"""Progress bars: on standard error, only in a terminal, and gone when the work is done."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

_bar = partial(tqdm, disable=None, leave=False)


def track(items: Iterable[Item], description: str, total: int | None) -> Iterable[Item]:
    return _bar(items, description, total)


def fraction_bar(description: str) -> "tqdm[None]":
    """A bar that runs from 0 to 1."""
    return _bar(desc=description, total=1, miniters=0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}")


def count_bar(description: str, unit: str) -> "tqdm[None]":
    return _bar(desc=description, unit=unit, unit_scale=True)


def cleared() -> AbstractContextManager[None]:
    """Take the bars off the screen while something else is printed."""
    return tqdm.external_write_mode()

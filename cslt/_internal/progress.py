"""Progress bars: on standard error, only in a terminal, and gone when the work is done."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")

STYLE: dict[str, Any] = {"disable": None, "leave": False}


def track(items: Iterable[Item], description: str, total: int | None) -> Iterable[Item]:
    return _tqdm()(items, description, total, **STYLE)


def fraction_bar(description: str) -> "tqdm[None]":
    """A bar that runs from 0 to 1."""
    return _tqdm()(desc=description, total=1, miniters=0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", **STYLE)


def count_bar(description: str, unit: str) -> "tqdm[None]":
    return _tqdm()(desc=description, unit=unit, unit_scale=True, **STYLE)


def cleared() -> AbstractContextManager[None]:
    """Take the bars off the screen while something else is printed."""
    return _tqdm().external_write_mode()


def _tqdm() -> "type[tqdm[Any]]":
    from tqdm import tqdm  # `cslt --help` need not wait for it

    return tqdm

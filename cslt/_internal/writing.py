"""Write a file or a folder whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from cslt.errors import InputError

STANDARD_STREAM = Path("-")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place on success. An unwritable place fails before the work.

    A link is followed, and an existing file's permissions are kept.
    """
    place, draft = Path(os.path.realpath(path)), _new_draft(path)
    try:
        if place.exists():
            shutil.copymode(place, draft)
        with _as_unwritable(path, only=NO_ROOM):
            yield draft
        draft.replace(place)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    _new_draft(path).unlink()


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder that becomes `path` on success. What is already there is never replaced."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: it already exists; remove it, or choose another place")
    draft = path.absolute().with_name(f".{path.name}.{token_hex(4)}.partial")
    with _as_unwritable(path):
        draft.mkdir()
    try:
        with _as_unwritable(path, only=NO_ROOM):
            yield draft
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def refuse_collisions(inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    taken = {_identity(path): f"it would overwrite the input {path}" for path in inputs if path}
    for path in (path for path in outputs if path and path != STANDARD_STREAM):
        if (identity := _identity(path)) in taken:
            raise InputError(f"{path}: {taken[identity]}")
        taken[identity] = "two outputs would have this name"


def _new_draft(path: Path) -> Path:
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: it is {'a folder' if path.is_dir() else 'a device or a pipe, not a file'}")
    draft = Path(os.path.realpath(path)).with_name(f".{path.stem[:40]}.{token_hex(4)}.partial{path.suffix}")
    with _as_unwritable(path):
        draft.touch()
    return draft


def _identity(path: Path) -> object:
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else os.path.realpath(path)


@contextmanager
def _as_unwritable(path: Path, only: tuple[int, ...] = ()) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if only and error.errno not in only:
            raise
        raise InputError(f"{path}: cannot write here ({error.strerror})") from error

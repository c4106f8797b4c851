"""Write a file or a folder whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cslt.errors import InputError
from cslt.formats.lines import STANDARD_STREAM


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place on success. An unwritable place fails before the work."""
    draft = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        if path.is_dir():
            raise InputError(f"{path}: it is a folder")
        try:
            draft.touch()
        except OSError as error:
            raise InputError(f"{path}: cannot write here ({error.strerror})") from error
        yield draft
        draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder that becomes `path` on success. What is already there is never replaced."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: it already exists; remove it, or choose another place")
    draft = path.absolute().with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        draft.mkdir()
    except OSError as error:
        raise InputError(f"{path}: cannot write here ({error.strerror})") from error
    try:
        yield draft
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def refuse_collisions(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    taken = {_identity(path): f"it would overwrite the input {path}" for path in inputs}
    for path in (path for path in outputs if path != STANDARD_STREAM):
        if (identity := _identity(path)) in taken:
            raise InputError(f"{path}: {taken[identity]}")
        taken[identity] = "two outputs would have this name"


def _identity(path: Path) -> object:
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()

"""Write a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cslt.errors import InputError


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

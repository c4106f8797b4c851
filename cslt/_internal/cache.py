"""Where converted models and the results of slow work are kept."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from cslt._internal.progress import track
from cslt.errors import InputError

Item = TypeVar("Item")


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("CSLT_CACHE") or user_cache_path("cslt")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot keep a cache here ({error.strerror}); set CSLT_CACHE") from error
    return folder


class Store:
    """JSON values, by any key that has a steady `repr`. However a process ends, each is there whole or not at all.

    What another release kept is not found, since this one might compute it differently.
    """

    def __init__(self, path: Path, closer: ExitStack) -> None:
        self._path, self._closer, self._release = path, closer, version("cslt")

    def __contains__(self, key: object) -> bool:
        query = "SELECT 1 FROM results WHERE key = ?"
        return self._path.exists() and bool(self._database.execute(query, [self._digest(key)]).fetchone())

    def __getitem__(self, key: object) -> Any:
        [value] = self._database.execute("SELECT value FROM results WHERE key = ?", [self._digest(key)]).fetchone()
        return json.loads(value)

    def __setitem__(self, key: object, value: object) -> None:
        self._database.execute("REPLACE INTO results VALUES (?, ?)", [self._digest(key), json.dumps(value)])

    def _digest(self, key: object) -> bytes:
        return sha256(repr((self._release, key)).encode()).digest()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        """Made with the first value, and for its owner's eyes only: it holds what people said."""
        if not self._path.exists():
            self._path.touch(0o600)
        database = self._closer.enter_context(closing(sqlite3.connect(self._path, timeout=60, isolation_level=None)))
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value TEXT)")
        return database


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    try:
        with ExitStack() as closer:
            yield Store(path, closer)
    except sqlite3.Error as error:
        raise InputError(f"{path}: cannot keep unfinished work here ({error})") from error


def cached_map(
    job: str, items: Sequence[Item], key: Callable[[Item], object], compute: Callable[[list[Item]], Iterable[Any]]
) -> list[Any]:
    """A JSON result for each item, computing only those not yet kept, so that interrupted work resumes."""
    keys = [(job, key(item)) for item in items]
    with open_store(cache_folder("work") / "results.sqlite") as store:
        if missing := {repr(key): (key, item) for key, item in zip(keys, items, strict=True) if key not in store}:
            results = track(compute([item for _, item in missing.values()]), job, len(missing))
            for (new, _), result in zip(missing.values(), results, strict=True):
                store[new] = result
        return [store[key] for key in keys]

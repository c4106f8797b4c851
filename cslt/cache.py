"""Where converted models and the results of slow work are kept."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from cslt.progress import track

Item = TypeVar("Item")


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("CSLT_CACHE") or user_cache_path("cslt")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def remembered(
    job: str, items: Sequence[Item], key: Callable[[Item], object], compute: Callable[[list[Item]], Iterable[Any]]
) -> list[Any]:
    """A JSON result for each item, computing only those not yet kept, so that interrupted work resumes."""
    keys = [sha256(repr((job, key(item))).encode()).digest() for item in items]
    with closing(sqlite3.connect(cache_folder("work") / "results.sqlite", timeout=60, isolation_level=None)) as store:
        store.execute("PRAGMA journal_mode = WAL")
        store.execute("PRAGMA synchronous = NORMAL")
        store.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value TEXT)")

        def kept(key: bytes) -> Any:
            return store.execute("SELECT value FROM results WHERE key = ?", [key]).fetchone()

        if missing := {key: item for key, item in zip(keys, items, strict=True) if not kept(key)}:
            results = track(compute(list(missing.values())), job, len(missing))
            for new, result in zip(missing, results, strict=True):
                store.execute("REPLACE INTO results VALUES (?, ?)", [new, json.dumps(result)])
        return [json.loads(kept(key)[0]) for key in keys]

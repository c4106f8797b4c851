"""Where converted models and the results of slow work are kept, keyed by the code that made them."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from cslt._internal.progress import track
from cslt.errors import InputError

Item = TypeVar("Item")

ROOT = Path(__file__).parents[2]
OURS = r"(?:cslt|detectors|prosody|simulators)\b[\w.]*"
IMPORT = re.compile(rf'from ({OURS}) import (\([^)]*\)|.*)|"({OURS}):\w+"')  # the second form is a table's
WEIGHTS = re.compile(r'"(weights/[\w.-]+)"')


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("CSLT_CACHE") or user_cache_path("cslt")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot keep a cache here ({error.strerror}); set CSLT_CACHE") from error
    return folder


@cache
def code_fingerprint(*modules: str) -> str:
    """A hash of these modules, of all of ours that they import, however lazily, and of the weights that they name."""
    contents: dict[str, bytes] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        stem = ROOT.joinpath(*module.split("."))
        path = next(filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"]), None)
        if path and module not in contents:
            source = path.read_text("utf-8")
            weights = (ROOT / module.partition(".")[0] / name for name in WEIGHTS.findall(source))
            contents[module] = sha256(b"".join([source.encode(), *map(Path.read_bytes, weights)])).digest()
            for parent, names, listed in IMPORT.findall(source):
                pending += [parent or listed, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return sha256(repr(sorted(contents.items())).encode()).hexdigest()[:16]


def file_stamp(path: str | Path) -> object:
    """Changes when the file does, or any file in the folder. None if there is no such path."""
    if os.path.isdir(path):
        return [(file.name, file_stamp(file)) for file in sorted(Path(path).iterdir()) if file.is_file()]
    return (os.stat(path).st_size, os.stat(path).st_mtime_ns) if os.path.exists(path) else None


class Store:
    """JSON values, by any key that has a steady `repr`. However a process ends, each is there whole or not at all.

    `made_by` is the module that computes them. Values are not found once its code or a library has changed.
    """

    def __init__(self, path: Path, made_by: str, closer: ExitStack) -> None:
        self._path, self._closer = path, closer
        self._maker = sha256(repr((code_fingerprint(made_by), _library_versions())).encode()).digest()

    def __contains__(self, key: object) -> bool:
        query = "SELECT 1 FROM results WHERE key = ?"
        return self._path.exists() and bool(self._database.execute(query, [self._digest(key)]).fetchone())

    def __getitem__(self, key: object) -> Any:
        [value] = self._database.execute("SELECT value FROM results WHERE key = ?", [self._digest(key)]).fetchone()
        return json.loads(value)

    def __setitem__(self, key: object, value: object) -> None:
        self._database.execute("REPLACE INTO results VALUES (?, ?)", [self._digest(key), json.dumps(value)])

    def _digest(self, key: object) -> bytes:
        return sha256(repr((self._maker, key)).encode()).digest()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        """Made with the first value. Only its owner may read it, since it holds what people said."""
        if not self._path.exists():
            self._path.touch(0o600)
        database = self._closer.enter_context(closing(sqlite3.connect(self._path, timeout=60, isolation_level=None)))
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value TEXT)")
        return database


@contextmanager
def open_store(path: Path, made_by: str) -> Iterator[Store]:
    try:
        with ExitStack() as closer:
            yield Store(path, made_by, closer)
    except sqlite3.Error as error:
        raise InputError(f"{path}: cannot keep unfinished work here ({error})") from error


def cached_map(
    job: str,
    items: Sequence[Item],
    key: Callable[[Item], object],
    compute: Callable[[list[Item]], Iterable[Any]],
    made_by: str,
) -> list[Any]:
    """A JSON result for each item, computing only those not yet kept, so that interrupted work resumes."""
    keys = [(job, key(item)) for item in items]
    with open_store(cache_folder("work") / "results.sqlite", made_by) as store:
        if missing := {repr(key): (key, item) for key, item in zip(keys, items, strict=True) if key not in store}:
            results = track(compute([item for _, item in missing.values()]), job, len(missing))
            for (new, _), result in zip(missing.values(), results, strict=True):
                store[new] = result
        return [store[key] for key in keys]


@cache
def _library_versions() -> list[tuple[str, str]]:
    """Of those that cslt can use, which leaves out the tools for developing it."""
    from importlib.metadata import distributions, requires  # slow to import

    lines = (line for line in requires("cslt") or () if not re.search(r"extra == .dev.", line))
    names = sorted({re.split(r"[^\w.-]", line)[0] for line in lines})
    return [(name, each.version) for name in names for each in distributions(name=name)]

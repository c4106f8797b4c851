"""`cslt translate --out`: keep each record as it is made, so that a run which stopped can go on."""

import os
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from cslt import InputError
from cslt._internal.cache import open_store
from cslt._internal.writing import atomic_file, check_writable
from cslt.app.output import as_json_line
from cslt.formats.corpora import Recording

Records = Iterable[dict[str, object] | None]  # None for a recording that could not be read


def write_resumably(
    recordings: Sequence[Recording], settings: object, translate: Callable[[list[Recording]], Records], out: Path
) -> None:
    """`out` appears once every recording is done. What was kept is used only for the same sound and settings."""
    job = sha256(repr(settings).encode()).digest()
    keys = [(job, each.anywhere(), stamp(each.file)) for each in recordings]
    check_writable(out)
    with open_store(unfinished := out.with_name(f"{out.name}.unfinished")) as store:
        left = [index for index, key in enumerate(keys) if key not in store]
        for index, record in zip(left, translate([recordings[i] for i in left]) if left else (), strict=True):
            if record:
                store[keys[index]] = record
        if unread := sum(key not in store for key in keys):
            raise InputError(
                f"{out}: not written, since {unread:,} of {len(keys):,} recordings could not be read."
                " Mend or remove those and run this again; the others will not be done twice"
            )
        with atomic_file(out) as draft, draft.open("wb") as file:
            file.writelines(as_json_line(store[key]) for key in keys)
    unfinished.unlink(missing_ok=True)


def stamp(path: str | Path) -> object:
    """Changes when the file does."""
    return (os.stat(path).st_size, os.stat(path).st_mtime_ns) if os.path.exists(path) else None

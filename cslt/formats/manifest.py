"""NeMo-style manifests: a JSON object on each line that names a recording."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from os.path import expanduser
from pathlib import Path
from typing import Any

from cslt.errors import InputError
from cslt.formats.json_lines import read_json_lines
from cslt.values import Excerpt


@dataclass(frozen=True, slots=True)
class Recording:
    id: str | int
    audio: Path | Excerpt
    text: str | None = None
    speaker: str | None = None

    @property
    def file(self) -> Path:
        return Path(str(self.audio.file)) if isinstance(self.audio, Excerpt) else self.audio

    def anywhere(self) -> "Recording":
        """With an absolute path."""
        if isinstance(self.audio, Excerpt):
            return replace(self, audio=replace(self.audio, file=self.file.absolute()))
        return replace(self, audio=self.audio.absolute())


def read_manifest(path: Path) -> Iterator[Recording]:
    """Relative paths start from the manifest's folder. As in NeMo, `duration` cuts only where there is an `offset`."""
    for place, row in read_json_lines(path):
        if not isinstance(name := row.get("audio_filepath"), str) or not name:
            raise InputError(f'{place}: no "audio_filepath"')
        file = path.parent / expanduser(name)
        offset = _seconds(row, "offset", place)
        yield Recording(
            id=file.stem if row.get("id") is None else row["id"],
            audio=file if offset is None else Excerpt(file, offset, _seconds(row, "duration", place) or None),
            text=None if row.get("text") is None else str(row["text"]),
            speaker=None if row.get("speaker") is None else str(row["speaker"]),
        )


def _seconds(row: dict[str, Any], key: str, place: str) -> float | None:
    if (value := row.get(key)) is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= float(value) < inf:
            return float(value)
    raise InputError(f'{place}: "{key}" should be a number of seconds, not {value!r}')

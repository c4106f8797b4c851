"""Lists of recordings: a NeMo manifest, a Kaldi folder or a Common Voice table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from os.path import expanduser
from pathlib import Path
from typing import Any

from cslt.errors import InputError
from cslt.formats.tables import TABLES, read_columns
from cslt.formats.text import JSON_LINES, format_suffix, read_documents, read_json_lines, read_lines
from cslt.values import Excerpt

NOT_A_FILE = re.compile(r"^\||\|$|^-$|:\d+$")  # Kaldi's pipes, standard input, and offsets into archives


@dataclass(frozen=True, slots=True)
class Recording:
    id: str | int
    audio: Path | Excerpt
    text: str | None = None
    speaker: str | None = None

    @property
    def file(self) -> Path:
        return Path(str(self.audio.file)) if isinstance(self.audio, Excerpt) else self.audio

    def with_absolute_path(self) -> "Recording":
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


def lists_recordings(path: Path) -> bool:
    if path.is_dir():
        return (path / "wav.scp").exists()
    if format_suffix(path) not in JSON_LINES:
        return format_suffix(path) in TABLES
    _, first = next(read_documents(path), ("", None))
    first = next(iter(first), None) if isinstance(first, list) else first
    return isinstance(first, dict) and "audio_filepath" in first and "words" not in first


def read_recordings(path: Path) -> Iterator[Recording]:
    if path.is_dir():
        return _of_kaldi(path)
    return _of_common_voice(path) if format_suffix(path) in TABLES else read_manifest(path)


def _of_common_voice(table: Path) -> Iterator[Recording]:
    for name, text, speaker in read_columns(table, "path", "sentence", "client_id"):
        yield Recording(Path(name).stem, table.parent / "clips" / name, text, speaker)


def _of_kaldi(folder: Path) -> Iterator[Recording]:
    files = {key: _file(name, place, folder) for key, (place, name) in _entries(folder / "wav.scp").items()}
    speakers, segments = (
        _entries(folder / name) if (folder / name).exists() else {} for name in ("utt2spk", "segments")
    )
    for key, (place, text) in _entries(folder / "text").items():
        audio: Path | Excerpt
        try:
            if segments:
                place, fields = segments[key]
                recording, start, end = fields.split()[:3]
                audio = Excerpt(files[recording], float(start), None if end == "-1" else float(end) - float(start))
                if not (0 <= audio.start < 1e9 and (audio.duration is None or 0 < audio.duration < 1e9)):
                    raise ValueError
            else:
                audio = files[key]
        except KeyError as error:
            raise InputError(f"{place}: there is no recording for {error}") from None
        except ValueError:
            raise InputError(f"{place}: expected an utterance, a recording, a start and a later end") from None
        yield Recording(key, audio, text, speakers[key][1] if key in speakers else None)


def _entries(path: Path) -> dict[str, tuple[str, str]]:
    """By each line's first field: its place, and the rest."""
    rows = ((place, line.split(maxsplit=1)) for place, line in read_lines(path, any_ending=True))
    return {key: (place, "".join(rest).strip()) for place, (key, *rest) in rows}


def _file(name: str, place: str, folder: Path) -> Path:
    """A relative path starts from the working folder, as in Kaldi, or failing that from the corpus's folder."""
    if NOT_A_FILE.search(name):
        raise InputError(
            f"{place}: a command or an archive, which cslt never runs or opens; list the audio file itself"
        )
    return Path(name) if Path(name).exists() else folder / name

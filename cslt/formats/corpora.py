"""Recordings with references, as speech corpora list them: a NeMo manifest, a Kaldi folder, a Common Voice table."""

import re
from collections.abc import Iterator
from pathlib import Path

from cslt.errors import InputError
from cslt.formats.json_lines import JSON_LINES, read_documents
from cslt.formats.lines import kind_of, read_lines
from cslt.formats.manifest import Recording, read_manifest
from cslt.formats.table import TABLES, read_columns
from cslt.values import Excerpt

NOT_A_FILE = re.compile(r"^\||\|$|^-$|:\d+$")  # Kaldi's pipes, standard input, and offsets into archives


def lists_recordings(path: Path) -> bool:
    if path.is_dir():
        return (path / "wav.scp").exists()
    if kind_of(path) not in JSON_LINES:
        return kind_of(path) in TABLES
    _, first = next(read_documents(path), ("", None))
    first = next(iter(first), None) if isinstance(first, list) else first
    return isinstance(first, dict) and "audio_filepath" in first and "words" not in first


def read_recordings(path: Path) -> Iterator[Recording]:
    if path.is_dir():
        return _of_kaldi(path)
    return _of_common_voice(path) if kind_of(path) in TABLES else read_manifest(path)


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
    """Kaldi counts a relative path from the working folder; a corpus that travels counts it from its own."""
    if NOT_A_FILE.search(name):
        raise InputError(
            f"{place}: a command or an archive, which cslt never runs or opens; list the audio file itself"
        )
    return Path(name) if Path(name).exists() else folder / name

"""`cslt translate`: run the loop over recordings and write each result as it comes."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from cslt import InputError, Pipeline, Turn, progress
from cslt.app.display import Display
from cslt.audio.reading import duration_of
from cslt.formats.manifest import Recording, read_manifest
from detectors import Detector, Flags


def list_recordings(paths: Sequence[Path], manifest: Path | None) -> list[Recording]:
    """The whole manifest is read first, so that a bad line stops the run before any work."""
    listed = list(read_manifest(manifest)) if manifest else []
    if manifest and not listed:
        raise InputError(f"{manifest}: it lists no recordings")
    return [*(Recording(path.stem, path) for path in paths), *listed]


def translate_recordings(
    recordings: Sequence[Recording], pipeline: Pipeline, detector: Detector, as_json: bool
) -> bool:
    """Whether every recording could be read."""
    display = Display()
    streams = pipeline.stream_many(recording.audio for recording in recordings)
    all_read = True
    with progress.fraction_bar("translating") as bar:
        for done, (recording, stream) in enumerate(zip(recordings, streams, strict=True)):
            parts = map(detector.flag, _advancing(stream, recording, bar, 1 / len(recordings)))
            try:
                if as_json:
                    _write_json({"id": recording.id, **Flags.join(parts, translated=True).to_record()})
                else:
                    display.show(str(recording.id), parts)
            except InputError as error:
                tqdm.write(f"cslt: {error}", file=sys.stderr)
                all_read = False
            bar.update((done + 1) / len(recordings) - bar.n)
    return all_read


def _advancing(stream: Iterator[Turn], recording: Recording, bar: "tqdm[None]", share: float) -> Iterator[Turn]:
    """Move the bar through a long recording's share of it."""
    before = bar.n
    duration = None if bar.disable else duration_of(recording.audio)
    for turn in stream:
        if duration and (clip := turn.segments[-1].clip):
            bar.update(before + share * min(clip.end / duration, 1) - bar.n)
        yield turn


def _write_json(record: dict[str, object]) -> None:
    with progress.cleared():
        sys.stdout.buffer.write(json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
        sys.stdout.buffer.flush()

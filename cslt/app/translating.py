"""`cslt translate`: run the loop over recordings and write each result as it comes."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import abspath, exists
from pathlib import Path

from tqdm import tqdm

from cslt import InputError, Pipeline, Turn, progress
from cslt.app.display import Display
from cslt.app.extras import needing_extra
from cslt.app.output import write_json
from cslt.audio.reading import Excerpt, duration_of
from cslt.formats.manifest import Recording, read_manifest
from detectors import Detector, Flags


@dataclass(frozen=True)
class Loop:
    """The models by name, so that they can be loaded wherever the work is done."""

    to: str
    recogniser: str | None
    translator: str | None
    detector: str
    false_alarms: float | None

    @cached_property
    def models(self) -> tuple[Pipeline, Detector]:
        detector = Detector.load(self.detector, false_alarms=self.false_alarms)
        pipeline = Pipeline(self.to, self.recogniser, self.translator)
        detector.prepare()
        return pipeline, detector

    def anywhere(self) -> "Loop":
        """For workers that start in another folder."""
        names = {field: getattr(self, field) for field in ("recogniser", "translator", "detector")}
        return replace(
            self, **{field: abspath(name) if name and exists(name) else name for field, name in names.items()}
        )

    def __call__(self, audio: Path | Excerpt) -> list[Flags | InputError]:
        """An unreadable recording ends its own list, and stops no other."""
        pipeline, detector = self.models
        results: list[Flags | InputError] = []
        try:
            results += map(detector.flag, pipeline.stream(audio))
        except InputError as error:
            results.append(error)
        return results


def list_recordings(paths: Sequence[Path], manifest: Path | None) -> list[Recording]:
    """The whole manifest is read first, so that a bad line stops the run before any work."""
    listed = list(read_manifest(manifest)) if manifest else []
    if manifest and not listed:
        raise InputError(f"{manifest}: it lists no recordings")
    return [*(Recording(path.stem, path) for path in paths), *listed]


def translate_recordings(recordings: Sequence[Recording], loop: Loop, ray: str | None, as_json: bool) -> bool:
    """Whether every recording could be read."""
    display = Display()
    all_read = True
    with progress.fraction_bar("translating") as bar:
        results = _on_ray(recordings, loop, ray) if ray else _here(recordings, loop, bar)
        for done, (recording, parts) in enumerate(zip(recordings, results, strict=True)):
            try:
                if as_json:
                    write_json({"id": recording.id, **Flags.join(parts, translated=True).to_record()})
                else:
                    display.show(str(recording.id), parts)
            except InputError as error:
                tqdm.write(f"cslt: {error}", file=sys.stderr)
                all_read = False
            bar.update((done + 1) / len(recordings) - bar.n)
    return all_read


def _here(recordings: Sequence[Recording], loop: Loop, bar: "tqdm[None]") -> Iterator[Iterator[Flags]]:
    pipeline, detector = loop.models
    streams = pipeline.stream_many(recording.audio for recording in recordings)
    for recording, stream in zip(recordings, streams, strict=True):
        yield map(detector.flag, _advancing(stream, recording, bar, 1 / len(recordings)))


def _on_ray(recordings: Sequence[Recording], loop: Loop, address: str) -> Iterator[Iterator[Flags]]:
    with needing_extra("ray"):
        from cslt.cluster import ray_map

    return map(_replayed, ray_map(address, loop.anywhere(), (recording.anywhere().audio for recording in recordings)))


def _replayed(results: list[Flags | InputError]) -> Iterator[Flags]:
    for result in results:
        if isinstance(result, InputError):
            raise result
        yield result


def _advancing(stream: Iterator[Turn], recording: Recording, bar: "tqdm[None]", share: float) -> Iterator[Turn]:
    """Move the bar through a long recording's share of it."""
    before = bar.n
    duration = None if bar.disable else duration_of(recording.audio)
    for turn in stream:
        if duration and (clip := turn.segments[-1].clip):
            bar.update(before + share * min(clip.end / duration, 1) - bar.n)
        yield turn

"""Recordings with references, and what a recogniser made of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any
from zlib import crc32

from cslt import InputError, Pipeline, Rival, Segment, Word
from cslt._internal.cache import cached_map
from cslt._internal.executor import process_map
from cslt.audio.augmentation import degrade
from cslt.audio.reading import read_samples
from cslt.formats.corpora import Recording, read_recordings
from cslt.text.alignment import Errors, find_errors
from cslt.values import SAMPLE_RATE, Clip, Excerpt, Samples

ONE_CORE_EACH = {"sphinx"}  # holds the interpreter's lock, so only processes can share the work


@dataclass(frozen=True)
class Take:
    """A recording as the recogniser is to hear it: as it is, or degraded."""

    recording: Recording
    degradation: str | None = None

    @property
    def speaker(self) -> str:
        return self.recording.speaker or str(self.recording.id)

    def samples(self) -> Samples:
        samples = read_samples(self.recording.audio)
        seed = crc32(f"{self.recording.id} {self.degradation}".encode())
        return degrade(samples, self.degradation, seed) if self.degradation else samples

    def fingerprint(self) -> object:
        audio, file = self.recording.audio, self.recording.file
        part = (audio.start, audio.duration) if isinstance(audio, Excerpt) else None
        try:
            return _checksum(file), part, self.recording.id, self.degradation
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from error


@dataclass(frozen=True)
class Example:
    """A take and its recognition. The sound is not held: `with_clips` reads it again."""

    take: Take
    segments: tuple[Segment, ...]
    clip_bounds: tuple[tuple[int, int], ...]

    @property
    def words(self) -> list[Word]:
        return [word for segment in self.segments for word in segment.words]

    @cached_property
    def errors(self) -> Errors:
        return find_errors(self.take.recording.text or "", [word.text for word in self.words])

    def with_clips(self) -> list[Segment]:
        samples = self.take.samples()
        return [
            replace(segment, clip=Clip(samples[start:stop], start / SAMPLE_RATE))
            for segment, (start, stop) in zip(self.segments, self.clip_bounds, strict=True)
        ]


def read_takes(manifest: Path, every: int = 1, degradations: Sequence[str] = ()) -> list[Take]:
    """Every nth recording; with degradations, each gets the next of them in turn."""
    recordings = list(read_recordings(manifest))[::every]
    if untranscribed := [recording.id for recording in recordings if recording.text is None]:
        raise InputError(f'{manifest}: {untranscribed[0]} has no "text" to compare with')
    kinds: Sequence[str | None] = degradations or [None]
    return [Take(recording, kinds[index % len(kinds)]) for index, recording in enumerate(recordings)]


def recognise(takes: Sequence[Take], recogniser: str) -> list[Example]:
    def compute(missing: list[Take]) -> Iterable[list[Segment]]:
        if recogniser in ONE_CORE_EACH:
            return process_map(partial(_recognise_alone, recogniser), missing)
        return listen(Pipeline(None, recogniser), missing)

    return remembered_examples(f"recognising with {recogniser}", takes, compute)


def listen(pipeline: Pipeline, takes: Iterable[Take]) -> Iterator[list[Segment]]:
    streams = pipeline.stream_many((take.samples(), SAMPLE_RATE) for take in takes)
    return ([segment for turn in stream for segment in turn.segments] for stream in streams)


def remembered_examples(
    job: str, takes: Sequence[Take], compute: Callable[[list[Take]], Iterable[list[Segment]]]
) -> list[Example]:
    saved = cached_map(
        job, takes, Take.fingerprint, lambda missing: (list(map(_save, each)) for each in compute(missing))
    )
    return [
        Example(take, tuple(map(_restore, segments)), tuple(segment["clip"] for segment in segments))
        for take, segments in zip(takes, saved, strict=True)
    ]


def _recognise_alone(recogniser: str, take: Take) -> list[Segment]:
    return next(listen(_pipeline(recogniser), [take]))


@cache
def _pipeline(recogniser: str) -> Pipeline:
    return Pipeline(None, recogniser)


@cache
def _checksum(path: Path) -> int:
    return crc32(path.read_bytes())


def _save(segment: Segment) -> dict[str, Any]:
    assert segment.clip
    bounds = [round(time * SAMPLE_RATE) for time in (segment.clip.start, segment.clip.end)]
    return {"words": list(map(asdict, segment.words)), "clip": bounds, "is_english": segment.is_english}


def _restore(saved: dict[str, Any]) -> Segment:
    def word(rivals: list[dict[str, Any]] | None, **fields: Any) -> Word:
        return Word(**fields, rivals=None if rivals is None else tuple(Rival(**rival) for rival in rivals))

    return Segment(tuple(word(**fields) for fields in saved["words"]), is_english=saved["is_english"])

"""`cslt boundaries`: write a recording's words, phones and boundary posteriors for Praat."""

from collections.abc import Iterator
from pathlib import Path

from cslt import InputError, Pipeline
from cslt._internal.writing import atomic_file, refuse_collisions
from cslt.audio.reading import read_blocks, read_samples
from cslt.phonetics.forced_alignment import LONGEST_CLIP
from cslt.values import SAMPLE_RATE, Clip
from prosody import BoundaryModel
from prosody.boundaries import annotate


def write_boundaries(audio: Path, text: str | None, out: Path) -> None:
    refuse_collisions([audio], [out])
    with atomic_file(out) as draft:
        duration = sum(map(len, read_blocks(audio))) / SAMPLE_RATE
        if text and duration > LONGEST_CLIP:
            raise InputError(f"{audio}: --text takes recordings of up to {LONGEST_CLIP} s; leave it out to recognise")
        speech = [(Clip(read_samples(audio)), text.split())] if text else _recognised(audio)
        try:
            draft.write_text(annotate(speech, duration, BoundaryModel.load()), "utf-8")
        except ValueError as error:
            raise InputError(f"{audio}: {error}") from error


def _recognised(audio: Path) -> Iterator[tuple[Clip, list[str]]]:
    for turn in Pipeline(to=None).stream(audio):
        yield from ((each.clip, [word.text for word in each.words]) for each in turn.segments if each.clip)

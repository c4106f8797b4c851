"""Recognisers: the protocol that a user's own meets, and the choice of a built-in one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeAlias

from cslt._internal.plugins import Plugin
from cslt.recognisers.sphinx import Sphinx
from cslt.recognisers.whisper import Whisper
from cslt.values import Clip, Device, Samples, Segment, Word

DEFAULT_RECOGNISER = "openai/whisper-base.en"
BUILT_IN = {"sphinx": Sphinx}  # any other name is a Whisper's


class Recogniser(Protocol):
    def recognise(self, samples: Samples, /) -> str | Sequence[Word]:
        """Recognise up to 30 s of mono float32 sound at 16 kHz. Times count from its first sample."""


AnyRecogniser: TypeAlias = str | Path | Recogniser | Callable[[Samples], str | Sequence[Word]]


class BatchRecogniser(Protocol):
    """What the pipeline calls, from several threads at once. Times count from the start of the recording."""

    name: str

    def recognise_batch(self, clips: Sequence[Clip]) -> list[Segment]: ...


class PluggedRecogniser(Plugin):
    def recognise_batch(self, clips: Sequence[Clip]) -> list[Segment]:
        return list(map(self._segment, clips))

    def _segment(self, clip: Clip) -> Segment:
        heard = self.call(clip.samples)
        words = map(Word, heard.split()) if isinstance(heard, str) else heard
        return Segment(tuple(_place(word, clip) for word in words if word.text.strip()), clip=clip)


def load_recogniser(recogniser: AnyRecogniser | None, device: Device = "cpu") -> BatchRecogniser:
    if isinstance(recogniser, str) and recogniser in BUILT_IN:
        recogniser = BUILT_IN[recogniser]()
    if recogniser is None or isinstance(recogniser, str | Path):
        return Whisper(recogniser or DEFAULT_RECOGNISER, device)
    return recogniser if isinstance(recogniser, Whisper) else PluggedRecogniser(recogniser, "recognise")


def _place(word: Word, clip: Clip) -> Word:
    start, end = (None if time is None else round(clip.start + time, 3) for time in (word.start, word.end))
    return replace(word, text=word.text.strip(), start=start, end=end)

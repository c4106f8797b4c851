"""Recognisers: their protocol, the table of built-in ones, and the adapter for a user's own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol, TypeAlias

from cslt._internal.executor import Cores, Plugin
from cslt.checkpoints import architecture_of, model_folder, unusable
from cslt.errors import InputError
from cslt.values import ENGLISH, Clip, Device, Samples, Segment, Word

DEFAULT_RECOGNISER = "openai/whisper-base.en"
# By name, or by the architecture of the model that is named. Each class takes (name, device, cores).
RECOGNISERS = {
    "sphinx": "cslt.recognisers.sphinx:Sphinx",
    "WhisperSpec": "cslt.recognisers.whisper:Whisper",
}


@dataclass(frozen=True)
class RecognitionOptions:
    language: str = ENGLISH  # that the speech is expected in
    hotwords: tuple[str, ...] = ()  # terms to prompt with, for a recogniser that takes a prompt


class Recogniser(ABC):
    name: str

    @abstractmethod
    def recognise_batch(self, clips: Sequence[Clip], options: RecognitionOptions) -> list[Segment]:
        """A segment for each clip, with times from the start of the recording. Several threads may call at once."""

    def require_english(self, options: RecognitionOptions) -> None:
        if options.language != ENGLISH:
            raise InputError(f"{self.name}: this model recognises only English, not {options.language!r}")


class UserRecogniser(Protocol):
    def recognise(self, samples: Samples, /) -> str | Sequence[Word]:
        """Recognise up to 30 s of mono float32 sound at 16 kHz. Times count from its first sample."""


AnyRecogniser: TypeAlias = str | Path | Recogniser | UserRecogniser | Callable[[Samples], str | Sequence[Word]]


class PluginRecogniser(Plugin, Recogniser):
    def recognise_batch(self, clips: Sequence[Clip], options: RecognitionOptions) -> list[Segment]:
        results = (self.call(clip.samples) for clip in clips)
        return [
            segment_of(map(Word, heard.split()) if isinstance(heard, str) else heard, clip, options.language)
            for clip, heard in zip(clips, results, strict=True)
        ]


def load_recogniser(recogniser: AnyRecogniser | None, device: Device, cores: Cores) -> Recogniser:
    if not (recogniser is None or isinstance(recogniser, str | Path)):
        return recogniser if isinstance(recogniser, Recogniser) else PluginRecogniser(recogniser, "recognise")
    kind = name = DEFAULT_RECOGNISER if recogniser is None else str(recogniser)
    if isinstance(recogniser, Path) or name not in RECOGNISERS:
        kind = architecture_of(folder := model_folder(name)) or ""
        if not kind and (folder / "model.bin").exists():
            raise unusable(name, folder, "its model.bin is damaged")
        if kind not in RECOGNISERS:
            raise InputError(f"{name}: not a kind of recogniser that cslt runs; name a Whisper, or sphinx")
    loaded: Recogniser = resolve_name(RECOGNISERS[kind])(name, device, cores)
    return loaded


def segment_of(words: Iterable[Word], clip: Clip, language: str) -> Segment:
    """From words whose times count from the start of the clip."""

    def placed(word: Word) -> Word:
        start, end = (None if time is None else round(clip.start + time, 3) for time in (word.start, word.end))
        return replace(word, text=word.text.strip(), start=start, end=end)

    return Segment(tuple(placed(word) for word in words if word.text.strip()), clip=clip, language=language)

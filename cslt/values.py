"""What the pipeline hands on: words heard, words translated, and the turn that holds them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike
from typing import IO, TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    import numpy as np

Seconds: TypeAlias = float
Samples: TypeAlias = "np.ndarray"  # mono float32 in [-1, 1], at SAMPLE_RATE

Device: TypeAlias = Literal["cpu", "cuda"]
File: TypeAlias = str | PathLike[str] | IO[bytes]

SAMPLE_RATE = 16_000
ENGLISH, UNKNOWN_LANGUAGE = "en", "und"  # BCP 47


@dataclass(frozen=True)
class Excerpt:
    """A part of a file, as a manifest's `offset` and `duration` name it."""

    file: File
    start: Seconds
    duration: Seconds | None = None


@dataclass(frozen=True, slots=True)
class Rival:
    """What the recogniser nearly wrote in a word's place: no word, one, or several."""

    text: str
    probability: float


@dataclass(frozen=True, slots=True)
class Word:
    """A recognised word, with its punctuation. Whatever the recogniser did not report is None."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    confidence: float | None = None
    token_probabilities: tuple[float, ...] | None = None
    rivals: tuple[Rival, ...] | None = None
    is_confirmed: bool = False  # by the speaker


@dataclass(frozen=True, slots=True)
class Transcript:
    """What some other recogniser wrote for one recording, or for one channel of it."""

    id: str | int
    words: tuple[Word, ...]
    channel: str | None = None
    reference: str | None = None  # what was really said
    speaker: str | None = None
    language: str = ENGLISH  # unless its file says otherwise

    def as_turn(self) -> "Turn":
        return Turn((Segment(self.words, language=self.language),))


@dataclass(frozen=True, slots=True)
class TargetWord:
    """A translated word. `sources` are the positions of the words that it came from."""

    text: str
    sources: tuple[int, ...] = ()
    token_probabilities: tuple[float, ...] | None = None

    def after(self, source_words: int) -> "TargetWord":
        """The same word, with its sources shifted past that many earlier words."""
        return TargetWord(self.text, tuple(source + source_words for source in self.sources), self.token_probabilities)


@dataclass(frozen=True, slots=True)
class Translation:
    words: tuple[TargetWord, ...]
    translator: str
    language: str
    sentences: tuple[tuple[str, str], ...] = ()  # each source sentence beside its translation


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    """A stretch of sound, and where it starts in its recording."""

    samples: Samples = field(repr=False)
    start: Seconds = 0.0

    @property
    def end(self) -> Seconds:
        return self.start + len(self.samples) / SAMPLE_RATE


@dataclass(frozen=True, slots=True)
class Segment:
    """The speech between two long pauses, 30 s at most."""

    words: tuple[Word, ...]
    translation: Translation | None = None
    clip: Clip | None = field(default=None, compare=False)
    language: str = field(default=ENGLISH, kw_only=True)  # that it seems to be spoken in

    @property
    def is_english(self) -> bool:
        return self.language == ENGLISH


@dataclass(frozen=True, slots=True)
class Turn:
    """One recording, recognised and translated, with the recogniser's name and the target language."""

    segments: tuple[Segment, ...]
    recogniser: str | None = None
    to: str | None = None

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(chain.from_iterable(segment.words for segment in self.segments))

    @property
    def target_words(self) -> tuple[TargetWord, ...]:
        """The translation's words, with `sources` counted in `words`."""
        targets: list[TargetWord] = []
        before = 0
        for segment in self.segments:
            if segment.translation:
                targets += (target.after(before) for target in segment.translation.words)
            before += len(segment.words)
        return tuple(targets)

    @property
    def text(self) -> str:
        return text_of(self.words)

    @property
    def translation(self) -> str | None:
        return " ".join(word.text for word in self.target_words) if self.to else None

    @property
    def is_english(self) -> bool:
        return all(segment.is_english for segment in self.segments)


def text_of(words: Iterable[Word | TargetWord]) -> str:
    return " ".join(word.text for word in words)

"""The records that detectors are trained and scored on, and the labelling of transcripts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain, groupby
from pathlib import Path
from zlib import crc32

import numpy as np
from rapidfuzz.distance import Indel
from sklearn.model_selection import GroupKFold

from cslt._internal.cache import cached_map, file_stamp
from cslt.audio.augmentation import degrade
from cslt.audio.reading import read_samples
from cslt.errors import InputError
from cslt.formats.corpora import Recording
from cslt.languages.english import ENDING
from cslt.text.alignment import find_errors
from cslt.text.tokens import tokenise_transcript, tokenise_words
from cslt.values import Excerpt, Samples, Segment, Transcript, Word
from detectors.evidence.analysis import Measured

JACKKNIFE_FOLDS = 6
LONGEST_WHOLE = 100  # words
SHORT_PIECE, LONG_PIECE = 8, 30  # words; a short one ends at a pause or a full stop
PAUSE = 0.4  # seconds

Folds = list[tuple[list[int], list[int]]]


@dataclass(frozen=True)
class TrainingRecording(Recording):
    """A recording with a reference, as the recogniser is to hear it: clean, or degraded."""

    degradation: str | None = None

    def samples(self) -> Samples:
        samples, seed = read_samples(self.audio), crc32(f"{self.id} {self.degradation}".encode())
        return degrade(samples, self.degradation, seed) if self.degradation else samples

    def fingerprint(self) -> object:
        """Of the sound, wherever its file lies."""
        part = (self.audio.start, self.audio.duration) if isinstance(self.audio, Excerpt) else None
        try:
            return _checksum(self.file, file_stamp(self.file)), part, self.id, self.degradation
        except OSError as error:
            raise InputError(f"{self.file}: {error.strerror}") from error


@dataclass(frozen=True)
class TrainingUtterance:
    """Recognised words with the truth about them. Each stage of training fills in more."""

    segment: Segment  # without its sound
    reference: str  # of speech, the whole recording's
    speaker: str
    wrong: Sequence[bool | None]  # for each word; None for a filler or bare punctuation
    dropped: Sequence[bool]  # for each gap, whether a word is missing there
    recording: TrainingRecording | None = None
    clip_bounds: tuple[int, int] = (0, 0)  # the segment's samples in the recording
    fold: int = 0  # of the jack-knife, for a self-contained detector's counts
    sets_thresholds: bool = True
    evidence: Measured = field(default_factory=dict)
    features: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # words by columns

    @staticmethod
    def join(parts: Sequence["TrainingUtterance"]) -> "TrainingUtterance":
        """The words and labels of one recording's segments, as one utterance."""
        first, words = parts[0], tuple(word for part in parts for word in part.words)
        wrong = [label for part in parts for label in part.wrong]
        dropped = [first.dropped[0], *(label for part in parts for label in part.dropped[1:])]
        return TrainingUtterance(Segment(words), first.reference, first.speaker, wrong, dropped, first.recording)

    @property
    def words(self) -> tuple[Word, ...]:
        return self.segment.words

    @property
    def labels(self) -> np.ndarray:
        return np.array(self.wrong, bool)

    @property
    def is_right(self) -> bool:
        return not (any(self.wrong) or any(self.dropped))

    def with_words(self, words: Sequence[Word]) -> "TrainingUtterance":
        return replace(self, segment=replace(self.segment, words=tuple(words)))


def by_recording(utterances: Sequence[TrainingUtterance]) -> list[tuple[TrainingRecording, list[TrainingUtterance]]]:
    groups = groupby(utterances, key=lambda utterance: utterance.recording)
    return [(recording, list(group)) for recording, group in groups if recording]


def label_transcripts(transcripts: Sequence[Transcript]) -> list[TrainingUtterance]:
    """In pieces of about a sentence. Transcripts without words are left out."""
    pieces = [piece for each in transcripts if each.words for piece in _pieces(each)]

    def texts(piece: Transcript) -> tuple[str, list[str]]:
        return piece.reference or "", [word.text for word in piece.words]

    align = partial(map, lambda piece: find_errors(*texts(piece)))
    errors = cached_map("aligning", pieces, texts, align, made_by="cslt.text.alignment")
    return [
        TrainingUtterance(Segment(piece.words), piece.reference or "", piece.speaker or str(piece.id), *found)
        for piece, found in zip(pieces, errors, strict=True)
    ]


def with_jackknife_folds(corpus: Sequence[TrainingUtterance]) -> list[TrainingUtterance]:
    """Speakers who follow each other share a fold, since those of one meeting share its names and jargon.

    Where there are too few speakers to fill every fold, the corpus is simply cut in order.
    """
    by_speaker: dict[str, list[TrainingUtterance]] = {}
    for each in corpus:
        by_speaker.setdefault(each.speaker, []).append(each)
    groups = list(by_speaker.values())
    if len(set(folds := _equal_folds(groups))) < JACKKNIFE_FOLDS:
        folds = _equal_folds(groups := [[each] for each in chain(*groups)])
    return [replace(each, fold=fold) for group, fold in zip(groups, folds, strict=True) for each in group]


def speaker_folds(speakers: Sequence[str], folds: int) -> Folds:
    """For each fold, the positions to fit on and those held out. No speaker is in both."""
    splits = GroupKFold(folds).split(np.zeros(len(speakers)), groups=speakers)
    return [(fitted.tolist(), held_out.tolist()) for fitted, held_out in splits]


def _equal_folds(groups: Sequence[Sequence[TrainingUtterance]]) -> list[int]:
    sizes = np.array([sum(len(each.words) for each in group) for group in groups])
    return [int(fold) for fold in (sizes.cumsum() - sizes / 2) * JACKKNIFE_FOLDS / max(sizes.sum(), 1)]


def _pieces(transcript: Transcript) -> Iterator[Transcript]:
    """A long one is cut between words that are both right, where the reference can be cut to match."""
    words = transcript.words
    if len(words) <= LONGEST_WHOLE:
        yield transcript
        return
    said, (heard, owners) = tokenise_transcript(transcript.reference or ""), tokenise_words(w.text for w in words)
    first_said = first_word = 0
    for block in Indel.opcodes(said, heard).as_matching_blocks():
        for step in range(1, block.size):
            word = owners[block.b + step]
            shortest = SHORT_PIECE if _is_break(words[word - 1], words[word]) else LONG_PIECE
            if word != owners[block.b + step - 1] and word - first_word >= shortest:
                reference = " ".join(said[first_said : block.a + step])
                yield replace(transcript, words=words[first_word:word], reference=reference)
                first_said, first_word = block.a + step, word
    yield replace(transcript, words=words[first_word:], reference=" ".join(said[first_said:]))


def _is_break(word: Word, following: Word) -> bool:
    is_pause = word.end is not None and following.start is not None and following.start - word.end >= PAUSE
    return is_pause or bool(ENDING.search(word.text))


@lru_cache(maxsize=100_000)
def _checksum(path: Path, stamp: object) -> int:
    """`stamp` is only the cache's key, so that a changed file is read again."""
    return crc32(path.read_bytes())

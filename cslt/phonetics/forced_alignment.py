"""Forced alignment: where each phone of some given words lies in a clip, and how well it fits there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import NamedTuple, TypeAlias

import numpy as np

from cslt._internal.model_file import ModelFile
from cslt.phonetics.decoder import FRAMES_PER_SECOND, NO_WORDS, add_words, decode, new_decoder
from cslt.phonetics.lexicon import PHONES, without_variant
from cslt.phonetics.pronunciation import pronunciations, spoken_words
from cslt.values import Clip, Seconds

LONGEST_CLIP: Seconds = 60  # memory grows with the square of the length

KIND = "phones"
SHIPPED = Path(__file__).parent.parent / "weights/phones.safetensors"


class Phone(NamedTuple):
    name: str
    start: Seconds  # in the recording
    end: Seconds
    score: float  # the acoustic model's, for each frame: higher fits better


AlignedWord: TypeAlias = tuple[Phone, ...]  # empty for a word with nothing to pronounce


class Aligner:
    def __init__(self) -> None:
        # Wide beams, since the words may be wrong; the two best Gaussians are enough, and a quarter faster.
        self._decoder = new_decoder(**NO_WORDS, bestpath=False, beam=1e-80, wbeam=1e-60, pbeam=1e-80, topn=2)
        self._lock = Lock()

    def align(self, clip: Clip, words: Sequence[str]) -> list[AlignedWord] | None:
        """Each word's phones, or None if the words cannot be made to fit the sound, or it is too long."""
        spoken = [spoken_words(word) for word in words]
        with self._lock:
            parts = self._align(clip, [part for word in spoken for part in word])
        if parts is None:
            return None
        remaining = iter(parts)
        return [tuple(phone for part in islice(remaining, len(word)) for phone in part) for word in spoken]

    def _align(self, clip: Clip, words: list[str]) -> list[list[Phone]] | None:
        if not words or not 0 < clip.end - clip.start <= LONGEST_CLIP:
            return None
        add_words(self._decoder, {word: pronunciations(word) for word in words})
        try:
            self._decoder.set_align_text(" ".join(words))
            decode(self._decoder, clip.samples)
            self._decoder.set_alignment()  # the first pass places words, and a second their phones
            decode(self._decoder, clip.samples)
        except RuntimeError:
            return None

        def time(frame: int) -> Seconds:
            return round(clip.start + frame / FRAMES_PER_SECOND, 3)

        found = [
            (
                word.name,
                [Phone(p.name, time(p.start), time(p.start + p.duration), p.score / max(p.duration, 1)) for p in word],
            )
            for word in self._decoder.get_alignment()
            if word.name[0] not in "<["  # silence and noise
        ]
        return [phones for _, phones in found] if [without_variant(name) for name, _ in found] == words else None


@dataclass(frozen=True)
class PhoneNorms:
    """How long each phone usually lasts and how well it usually fits, from force-aligned references."""

    mean: np.ndarray  # phones by (log duration, acoustic score)
    deviation: np.ndarray

    @classmethod
    def fit(cls, phones: Sequence[Phone]) -> "PhoneNorms":
        """A phone seen fewer than ten times takes the figures of all phones."""
        measures, names = _measures(phones), np.array([phone.name for phone in phones])
        groups = [own if len(own := measures[names == name]) >= 10 else measures for name in PHONES]
        return cls(np.array([each.mean(axis=0) for each in groups]), np.array([each.std(axis=0) for each in groups]))

    def z_scores(self, phones: Sequence[Phone]) -> tuple[np.ndarray, np.ndarray]:
        """Of each phone's duration, and of its acoustic score."""
        rows = [PHONES.index(phone.name) for phone in phones]
        duration, fit = ((_measures(phones) - self.mean[rows]) / self.deviation[rows]).T
        return duration, fit


@cache
def shipped_norms() -> PhoneNorms:
    return PhoneNorms(**ModelFile.read(SHIPPED, KIND).arrays)


def _measures(phones: Iterable[Phone]) -> np.ndarray:
    return np.array([(np.log(max(phone.end - phone.start, 0.01)), phone.score) for phone in phones])

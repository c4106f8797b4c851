"""Force-align what was really said."""

from collections.abc import Sequence

from cslt._internal.cache import cached_map
from cslt._internal.executor import process_map
from cslt.phonetics.forced_alignment import AlignedWord, Phone, align_words
from cslt.values import Clip
from detectors.training.corpus import Take


def align_references(takes: Sequence[Take]) -> list[list[AlignedWord] | None]:
    """On the clean sound, since degrading it moves no word."""
    clean = [Take(take.recording) for take in takes]
    saved = cached_map(
        "aligning references",
        clean,
        lambda take: (take.fingerprint(), take.recording.text),
        lambda missing: process_map(_align, missing),
    )
    return [words and [tuple(Phone(*phone) for phone in word) for word in words if word] for words in saved]


def _align(take: Take) -> tuple[AlignedWord, ...] | None:
    return align_words(Clip(take.samples()), tuple((take.recording.text or "").replace("-", " ").split()))

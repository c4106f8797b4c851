"""Sources of evidence. Each is a module whose `measure(segment)` gives named columns, a row to a word.

A source with a large model or table also has `prepare()`, which loads it, and may have `hear(clip)`, which does the
part of its work that needs no words. Modules are imported only when a detector uses them, so a detector of
transcripts loads neither Praat nor any acoustic model.
"""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from operator import call
from types import ModuleType
from typing import NamedTuple, TypeAlias

import numpy as np

from cslt import Segment, Word
from cslt._internal.executor import WORKERS, shared
from cslt.values import Clip

Measured: TypeAlias = dict[str, np.ndarray]  # by "source.column"


class Source(NamedTuple):
    needs: str  # "text" is always there; training sometimes withholds what needs anything else
    is_neural: bool = False  # slow, but frees the interpreter while it runs

    @property
    def is_slow(self) -> bool:
        """Such a source sees only the sound and the words' spellings."""
        return self.is_neural or self.needs == "audio"


SOURCES = {
    "spelling": Source("text"),
    "frequency": Source("text"),
    "language_model": Source("text"),
    "homophones": Source("text"),
    "part_of_speech": Source("text"),
    "entities": Source("text"),
    "transcript": Source("text"),
    "gpt2": Source("a download", is_neural=True),
    "confidence": Source("confidence"),
    "tokens": Source("tokens"),
    "rivals": Source("rivals"),
    "timing": Source("times"),
    "translation": Source("translation"),
    "phones": Source("audio"),
    "boundaries": Source("audio"),
    "graphones": Source("audio"),
    "whisper_tiny": Source("audio", is_neural=True),
    "whisper_small": Source("audio", is_neural=True),
    "wav2vec2": Source("audio", is_neural=True),
}


_beside = ThreadPoolExecutor(thread_name_prefix="evidence")


def prepare(sources: Iterable[str]) -> None:
    loads = [load for source in sources if (load := getattr(_module(source), "prepare", None))]
    list(_beside.map(call, loads))


def anticipate(sources: Iterable[str], segment: Segment) -> None:
    """Start the slow work on a segment that may yet lack words. `measure_all` meets any result or fault later."""
    for source in sources:
        if segment.words and SOURCES[source].is_slow:
            _beside.submit(_measure_slowly, source, segment.clip, _spellings(segment))
        elif not segment.words and (hear := getattr(_module(source), "hear", None)):
            _beside.submit(hear, segment.clip)


def measure(source: str, segment: Segment) -> Measured:
    return {
        f"{source}.{name}": np.broadcast_to(np.asarray(values, np.float32), len(segment.words))
        for name, values in _module(source).measure(segment).items()
    }


def measure_all(sources: Sequence[str], segment: Segment) -> Measured:
    """The slow sources run beside the rest."""
    possible = [source for source in sources if segment.clip or SOURCES[source].needs != "audio"]
    slow = [source for source in possible if SOURCES[source].is_slow]
    started = [_beside.submit(_measure_slowly, source, segment.clip, _spellings(segment)) for source in slow]
    results = [measure(source, segment) for source in possible if source not in slow]
    results += (future.result() for future in started)
    return {name: values for columns in results for name, values in columns.items()}


def source_of(column: str) -> str:
    return column.partition(".")[0]


def as_features(measured: Mapping[str, np.ndarray], columns: Sequence[str], words: int) -> np.ndarray:
    """Words by columns, with NaN for whatever is missing."""
    missing = np.full(words, np.nan)
    return np.column_stack([measured.get(column, missing) for column in columns]).astype(np.float32)


@shared(latest=WORKERS * sum(source.is_slow for source in SOURCES.values()))
def _measure_slowly(source: str, clip: Clip | None, spellings: tuple[str, ...]) -> Measured:
    return measure(source, Segment(tuple(map(Word, spellings)), clip=clip))


def _spellings(segment: Segment) -> tuple[str, ...]:
    return tuple(word.text for word in segment.words)


def _module(source: str) -> ModuleType:
    return import_module(f"{__name__}.{source}")

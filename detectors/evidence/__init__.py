"""Sources of evidence. Each is a module whose `measure(segment)` gives named columns, a row to a word.

A source with a large model also has `prepare()`, which loads it. Modules are imported only when a
detector uses them, so a detector of transcripts loads neither Praat nor any acoustic model.
"""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, TypeAlias

import numpy as np

from cslt import Segment

Measured: TypeAlias = dict[str, np.ndarray]  # by "source.column"


class Source(NamedTuple):
    needs: str  # "text" is always there; training sometimes withholds what needs anything else
    is_neural: bool = False  # slow, but frees the interpreter while it runs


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


def prepare(sources: Iterable[str]) -> None:
    for source in sources:
        getattr(_module(source), "prepare", lambda: None)()


def measure(source: str, segment: Segment) -> Measured:
    return {
        f"{source}.{name}": np.broadcast_to(np.asarray(values, np.float32), len(segment.words))
        for name, values in _module(source).measure(segment).items()
    }


def measure_all(sources: Sequence[str], segment: Segment) -> Measured:
    """The neural models run beside the rest."""
    possible = [source for source in sources if segment.clip or SOURCES[source].needs != "audio"]
    with ThreadPoolExecutor() as pool:
        beside = {name: pool.submit(measure, name, segment) for name in possible if SOURCES[name].is_neural}
        results = [measure(name, segment) for name in possible if name not in beside]
        results += (future.result() for future in beside.values())
    return {name: values for columns in results for name, values in columns.items()}


def source_of(column: str) -> str:
    return column.partition(".")[0]


def as_features(measured: Mapping[str, np.ndarray], columns: Sequence[str], words: int) -> np.ndarray:
    """Words by columns, with NaN for whatever is missing."""
    missing = np.full(words, np.nan)
    return np.column_stack([measured.get(column, missing) for column in columns]).astype(np.float32)


def _module(source: str) -> ModuleType:
    return import_module(f"{__name__}.{source}")

"""Translate many segments, keeping the results."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from itertools import chain

from cslt import Segment, TargetWord
from cslt.cache import remembered
from cslt.parallel import ordered_map
from cslt.translators import load_translator
from cslt.translators.segments import translate_segments
from cslt.values import Translation

BATCH = 32


def translated(segments: Sequence[Segment], translator: str, to: str) -> list[Segment]:
    def compute(missing: list[Segment]) -> Iterator[object]:
        model = load_translator(translator, to)
        batches = (missing[start : start + BATCH] for start in range(0, len(missing), BATCH))
        for segment in chain.from_iterable(ordered_map(lambda batch: translate_segments(model, batch, to), batches)):
            assert segment.translation
            yield list(map(astuple, segment.translation.words))

    saved = remembered(f"translating to {to} with {translator}", segments, lambda s: [w.text for w in s.words], compute)
    return [
        replace(segment, translation=Translation(tuple(TargetWord(*word) for word in words), translator, to))
        for segment, words in zip(segments, saved, strict=True)
    ]

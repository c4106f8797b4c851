"""Translate many segments, keeping the results."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

from cslt import Segment, TargetWord
from cslt._internal.cache import cached_map
from cslt.translators import load_translator
from cslt.translators.segments import translated
from cslt.values import Translation


def translated_and_kept(segments: Sequence[Segment], translator: str, to: str) -> list[Segment]:
    def compute(missing: list[Segment]) -> Iterator[object]:
        for segment in translated(missing, load_translator(translator, to), to):
            assert segment.translation
            yield list(map(astuple, segment.translation.words))

    saved = cached_map(f"translating to {to} with {translator}", segments, lambda s: [w.text for w in s.words], compute)
    return [
        replace(segment, translation=Translation(tuple(TargetWord(*word) for word in words), translator, to))
        for segment, words in zip(segments, saved, strict=True)
    ]

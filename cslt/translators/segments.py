"""Translate recognised speech a sentence at a time: given two at once, small models drop the second."""

from collections.abc import Sequence
from dataclasses import replace

from cslt.text.sentences import sentences
from cslt.translators import BatchTranslator
from cslt.values import Segment, TargetWord, Translation


def translate_segments(translator: BatchTranslator, segments: Sequence[Segment], to: str) -> list[Segment]:
    places: list[tuple[int, int]] = []
    sources: list[str] = []
    for index, segment in enumerate(segments):
        words = [word.text for word in segment.words]
        for sentence in sentences(words):
            places.append((index, sentence.start))
            sources.append(" ".join(words[sentence.start : sentence.stop]))

    targets: list[list[TargetWord]] = [[] for _ in segments]
    for (index, start), translation in zip(places, translator.translate_batch(sources), strict=True):
        targets[index] += (word.after(start) for word in translation)
    return [
        replace(segment, translation=Translation(tuple(words), translator.name, to))
        for segment, words in zip(segments, targets, strict=True)
    ]

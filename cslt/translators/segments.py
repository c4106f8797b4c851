"""Translate recognised speech a sentence at a time: given two at once, small models drop the second."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from cslt._internal.executor import batched, ordered_map
from cslt.errors import InputError
from cslt.languages.sentences import sentences
from cslt.translators import BatchTranslator
from cslt.values import Segment, TargetWord, Translation, Word

WORDS_AT_ONCE = 300


def translate_segments(translator: BatchTranslator, segments: Sequence[Segment], to: str) -> list[Segment]:
    places: list[tuple[int, list[int]]] = []
    sources: list[str] = []
    for index, segment in enumerate(segments):
        words = [word.text for word in segment.words]
        for sentence in sentences(words):
            places.append((index, [position for position in sentence for _ in words[position].split()]))
            sources.append(" ".join(words[sentence.start : sentence.stop]))

    targets: list[list[TargetWord]] = [[] for _ in segments]
    for (index, owners), translation in zip(places, translator.translate_batch(sources), strict=True):
        targets[index] += (_placed(word, owners, translator.name) for word in translation)
    return [
        replace(segment, translation=Translation(tuple(words), translator.name, to))
        for segment, words in zip(segments, targets, strict=True)
    ]


def translate_texts(translator: BatchTranslator, texts: Sequence[str]) -> list[str]:
    """As the loop would, with the batches on every core."""
    segments = [Segment(tuple(map(Word, text.split()))) for text in texts]
    return [
        " ".join(word.text for word in segment.translation.words) if segment.translation else ""
        for segment in translated(segments, translator, "")
    ]


def translated(segments: Iterable[Segment], translator: BatchTranslator, to: str) -> Iterator[Segment]:
    batches = batched(segments, lambda segment: len(segment.words), WORDS_AT_ONCE)
    return chain.from_iterable(ordered_map(lambda batch: translate_segments(translator, batch, to), batches))


def _placed(word: TargetWord, owners: list[int], translator: str) -> TargetWord:
    """`owners` has the position in the segment of each part of the sentence: "New York" can be one word."""
    if not all(0 <= source < len(owners) for source in word.sources):
        raise InputError(
            f"{translator}: {word.text!r} has sources {word.sources}, in a sentence of {len(owners)} words"
        )
    return replace(word, sources=tuple(dict.fromkeys(owners[source] for source in word.sources)))

"""A self-contained detector's vocabulary and hashed n-gram tables, looked up with standard ONNX operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from onnx import TensorProto

from cslt._internal.onnx_builder import ML, Graph, Output, Tensor

EDGE = 0  # the number of what lies beyond an utterance
# A word outside the vocabulary is known by the last of these that it matches. Their numbers follow EDGE.
SHAPES = ("(?s).*", "(?s).{5,}", "(?s).{8,}", ".+-.+", ".*[0-9].*", "[0-9]+", "<.*", "[^a-z0-9]*")
FIRST_WORD = EDGE + 1 + len(SHAPES)

USUAL_MARKS = ",.?"
RARER_MARKS = (*'!:;"()[]*\u201c\u201d\u2018\u2026\u2014\t\r\n\u00a0', "--")
MARKS_AT_ENDS = (" '", "' ", "\u2019 ", " -", "- ")  # inside a word, these belong to it
PLAIN = "[a-z0-9$%]+(?:['-][a-z0-9]+)*"
MOST_PIECES = 4

WORD_COLUMNS = (
    *("zipf", "letters", "phones", "has_homophone"),
    *("said", "heard"),  # the logs of one more than the counts
    *("error_rate", "usual_duration", "usual_confidence"),
)
RADIX = 131_071  # a gram's key has its words' numbers as digits
CHECKS = 251
STEPS = 20  # of a stored count, to a factor of e


def bare_words(graph: Graph, words: Tensor) -> Tensor:
    """A flat list without case, space or punctuation. Where a mark divides a word, its first part stands for it."""
    words = graph.StringNormalizer(words, case_change_action="LOWER", is_case_sensitive=1, locale="C")
    for mark in USUAL_MARKS:
        words = _first_piece(graph, words, delimiter=mark)
    words = _first_piece(graph, words)

    # Looking for the rarer marks would be a third of an utterance's time, so it is done only where it is needed.
    plain, marked = graph.inner(), graph.inner()
    return graph.If(
        graph.Cast(graph.ReduceMin(_matches(graph, words, PLAIN)), to=TensorProto.BOOL),
        then_branch=plain.finish({"plain": Output(words, ["distinct"], TensorProto.STRING)}),
        else_branch=marked.finish({"stripped": Output(_stripped(marked, words), ["distinct"], TensorProto.STRING)}),
    )


def word_numbers(graph: Graph, words: Tensor, vocabulary: Sequence[str]) -> Tensor:
    """In the shape of `words`."""
    flat = graph.Concat(graph.Reshape(words, [-1]), np.array(["a"], object), axis=0)  # an empty list is refused
    distinct, _, places = graph.node("Unique", [flat], outputs=3, sorted=0)
    bare = bare_words(graph, distinct)
    spellings = {
        spelling: number
        for number, word in enumerate(vocabulary, FIRST_WORD)
        for spelling in (word, word.replace("'", "\u2019"))
    }
    numbers = graph.LabelEncoder(
        bare, domain=ML, keys_strings=list(spellings), values_int64s=list(spellings.values()), default_int64=EDGE
    )
    column = graph.Unsqueeze(bare, [1])
    shapes = graph.Concat(*(graph.RegexFullMatch(column, pattern=shape) for shape in SHAPES), axis=1)
    by_shape = graph.Where(shapes, np.arange(EDGE + 1, FIRST_WORD), EDGE)
    numbers = graph.Max(numbers, graph.ReduceMax(by_shape, [1], keepdims=0))
    return graph.Reshape(graph.Slice(graph.Gather(numbers, places), [0], [-1]), graph.Shape(words), allowzero=1)


def _stripped(graph: Graph, words: Tensor) -> Tensor:
    space = np.array(" ", object)
    for mark in RARER_MARKS:
        words = _first_piece(graph, words, delimiter=mark)
    for mark in MARKS_AT_ENDS:
        words = _first_piece(graph, graph.StringConcat(graph.StringConcat(space, words), space), delimiter=mark)
    return _first_piece(graph, words)


def _matches(graph: Graph, texts: Tensor, pattern: str) -> Tensor:
    return graph.Cast(graph.RegexFullMatch(texts, pattern=pattern), to=TensorProto.INT32)


def _first_piece(graph: Graph, words: Tensor, **where: str) -> Tensor:
    """The first that is not blank."""
    pieces, _ = graph.node("StringSplit", [words], outputs=2, maxsplit=MOST_PIECES, **where)
    is_blank = _matches(graph, pieces, r"\s*")
    return graph.Squeeze(graph.GatherElements(pieces, graph.ArgMin(is_blank, axis=1), axis=1), [1])


@dataclass(frozen=True)
class GramTable:
    """A hash table of counts, a byte each. It is pruned by its size: of grams that share a slot, one is kept."""

    slots: np.ndarray  # a check on the key, then the counts

    @classmethod
    def of(cls, keys: np.ndarray, counts: np.ndarray, worth: np.ndarray, most_slots: int) -> Self:
        size = min(4 * len(keys) + 1000, most_slots)
        while any(size % factor == 0 for factor in range(2, int(size**0.5) + 1)):
            size -= 1
        order = np.argsort(-worth, kind="stable")
        places, firsts = np.unique(keys[order] % size, return_index=True)
        kept = order[firsts]
        slots = np.zeros((size, 1 + counts.shape[1]), np.uint8)
        slots[places] = np.column_stack([keys[kept] % CHECKS, (STEPS * np.log1p(counts[kept])).round().clip(0, 255)])
        return cls(slots)

    def look_up(self, graph: Graph, keys: Tensor) -> Tensor:
        """The counts of each key, in a new last axis. Those of an unknown gram are zero."""
        rows = graph.Cast(graph.Gather(self.slots, graph.Mod(keys, len(self.slots))), to=TensorProto.FLOAT)
        check, codes = graph.node("Split", [rows, [1, self.slots.shape[1] - 1]], outputs=2, axis=-1)
        expected = graph.Unsqueeze(graph.Cast(graph.Mod(keys, CHECKS), to=TensorProto.FLOAT), [-1])
        found = graph.Where(graph.Equal(check, expected), graph.Cast(codes, to=TensorProto.INT64), 0)
        return graph.Gather(np.expm1(np.arange(256) / STEPS), found)


@dataclass(frozen=True)
class Tables:
    """A word is "said" in a reference, and "heard" in what the recogniser wrote."""

    vocabulary: Sequence[str]
    words: np.ndarray  # by number, then `WORD_COLUMNS`
    words_said: int
    pairs: GramTable  # times said, times heard, times that the first was wrong, and that the second was
    triples: GramTable  # times said
    english: GramTable  # how many times likelier than chance a pair is in general English

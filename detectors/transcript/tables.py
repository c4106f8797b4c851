"""What a self-contained detector knows of words, pairs and triples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from onnx import TensorProto

from cslt.graph import Graph, Tensor

WORD_COLUMNS = (
    *("zipf", "letters", "phones", "has_homophone"),
    *("said", "heard"),  # the logs of one more than the counts
    *("error_rate", "usual_duration", "usual_confidence"),
)
RADIX = 131_071  # a gram's key has its words' numbers as digits
CHECKS = 251
STEPS = 20  # of a stored count, to a factor of e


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

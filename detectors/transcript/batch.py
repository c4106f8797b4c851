"""A graph over padded transcripts, and what it sees before it consults any table."""

from collections.abc import Sequence

import numpy as np
from onnx import TensorProto

from cslt.graph import Tensor
from detectors.model.batch import Batch
from detectors.transcript.tables import RADIX
from detectors.transcript.vocabulary import EDGE, word_numbers

SOFTENING = 0.002  # keeps the log odds of 0 and 1 finite


class TranscriptBatch(Batch):
    """Each attribute is batch by words by 1, but `pairs`, which has the keys before and after each word."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__("words", TensorProto.STRING)
        confidence, start, end = (
            self.by_word(self.input(["batch", "words"], name)) for name in ("confidence", "start", "end")
        )
        self.numbers = self.by_word(word_numbers(self, "words", vocabulary))
        self.confidence = self.Where(self.IsNaN(confidence), np.nan, self.Clip(confidence, 0.0, 1.0))
        self.log_odds = self.Log(
            self.Div(self.Add(self.confidence, SOFTENING), self.Sub(1 + SOFTENING, self.confidence))
        )
        self.duration = self._log_time(start, end)
        self.pause = self._log_time(self.neighbours(end, 1)[0], start)  # before the word

        before, _, after = self.neighbours(self.numbers, 1, beyond=EDGE)
        pair = self._key(before, self.numbers)
        self.pairs = self.Concat(pair, self._key(self.numbers, after), axis=2)
        self.triples = self._key(pair, after)

    def _key(self, gram: Tensor, last: Tensor) -> Tensor:
        return self.Add(self.Mul(gram, RADIX), last)

    def _log_time(self, start: Tensor, end: Tensor) -> Tensor:
        """In hundredths, so that float32's coarseness late in a long recording changes nothing."""
        hundredths = self.Round(self.Add(self.Mul(self.Sub(end, start), 100.0), 0.15))
        return self.Where(self.IsNaN(hundredths), np.nan, self.Log(self.Add(self.Clip(hundredths, 0.0, 300.0), 2.0)))

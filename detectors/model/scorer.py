"""The whole graph: the CRF for words, trees for gaps, and a calibration for each and for the utterance."""

from collections.abc import Callable
from dataclasses import dataclass

import onnx

from cslt.graph import END, Tensor
from detectors.model.batch import Batch
from detectors.model.chain import Chain
from detectors.model.trees import Trees


@dataclass(frozen=True)
class Calibration:
    """Platt's: a line through the log odds."""

    slope: float
    intercept: float

    def __call__(self, graph: Batch, logits: Tensor) -> Tensor:
        return graph.Sigmoid(graph.Add(graph.Mul(logits, self.slope), self.intercept))


@dataclass(frozen=True)
class Scorer:
    emissions: Callable[[Batch, Tensor], Tensor]
    chain: Chain
    gap_trees: Trees
    word_calibration: Calibration
    gap_calibration: Calibration
    utterance_calibration: Calibration

    def to_onnx(self, graph: Batch, features: Tensor) -> onnx.ModelProto:
        words = self.word_calibration(graph, self.chain.error_logits(graph, self.emissions(graph, features)))
        gaps = self.gap_calibration(graph, self.gap_trees(graph, graph.around_gaps(features)))
        utterance = self.utterance_calibration(graph, utterance_logit(graph, words, gaps))
        p_error, p_error_after_correct = graph.split(words, 2)
        return graph.model(
            {
                "p_error": graph.of_words(p_error),
                "p_error_after_correct": graph.of_words(p_error_after_correct),
                "p_missing": graph.of_gaps(gaps),
                "p_utterance_error": graph.of_utterances(utterance),
            }
        )


def utterance_logit(graph: Batch, words: Tensor, gaps: Tensor) -> Tensor:
    """The log odds of any error: right throughout means each word right after a right one, and no gap missing one."""
    first, later = graph.Slice(words, [0, 0], [1, 1], [1, 2]), graph.Slice(words, [1, 1], [END, 2], [1, 2])
    word_risks = graph.Where(graph.is_word, graph.Concat(first, later, axis=1), 0.0)
    gap_risks = graph.Where(graph.is_gap, gaps, 0.0)
    p_right = graph.Clip(
        graph.ReduceProd(graph.Sub(1.0, graph.Concat(word_risks, gap_risks, axis=1)), [1]), 1e-6, 0.9999
    )
    return graph.Log(graph.Div(graph.Sub(1.0, p_right), p_right))

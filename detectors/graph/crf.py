"""A detector's whole graph: a linear-chain CRF for words, trees for gaps, and Platt scaling for both.

The CRF's labels are CORRECT, BERROR (a first wrong word) and ERROR.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import onnx

from cslt._internal.onnx_builder import END, Output, Shape, Tensor
from detectors.graph.batch import Batch
from detectors.graph.emissions import Trees

LABELS = ("CORRECT", "BERROR", "ERROR")


@dataclass(frozen=True)
class LinearChain:
    transitions: np.ndarray  # the weight of each label (columns) after each label (rows)

    def error_logits(self, graph: Batch, emissions: Tensor) -> Tensor:
        """Two log odds for each word: that it is wrong, and that it is wrong if the word before is right.

        The second gives the chance of an error in any span, where errors are far from independent.
        """
        steps = np.exp(self.transitions - self.transitions.max())
        local = graph.Softmax(emissions, axis=2)
        forward, backward = _messages(graph, local, steps)
        ahead = graph.Mul(local, backward)
        marginal = graph.Mul(forward, ahead)
        return graph.Concat(_log_odds(graph, marginal), _log_odds(graph, graph.Mul(steps[0], ahead)), axis=2)


def _messages(graph: Batch, local: Tensor, steps: np.ndarray) -> tuple[Tensor, Tensor]:
    """The forward and backward messages at each word. Every step is normalised, so that no length underflows.

    Each iteration of Scan is costly, so one Scan computes both: the reversed utterances are more rows of its batch.
    """

    def moves(matrix: np.ndarray) -> Tensor:
        """Words by batch by labels by labels. Padding leaves a message as it is."""
        of_words = graph.Mul(graph.Unsqueeze(local, [3]), matrix)
        padded = graph.Where(graph.Unsqueeze(graph.is_word, [3]), of_words, np.eye(len(LABELS)))
        return graph.Transpose(padded, perm=[1, 0, 2, 3])

    def backwards(values: Tensor) -> Tensor:
        return graph.Slice(values, [-1], [-END], [0], [-1])

    row: Shape = ["rows", 1, len(LABELS)]
    body = graph.inner()
    arriving, move = body.input(row), body.input(["rows", len(LABELS), len(LABELS)])
    outputs = {"leaving": Output(body.LpNormalization(body.MatMul(arriving, move), p=1), row)}
    both = graph.Concat(moves(steps), backwards(moves(steps.T)), axis=1)
    uniform = graph.Expand(1.0, graph.Concat(graph.Shape(both, start=1, end=2), [1, len(LABELS)], axis=0))
    loop = body.finish(outputs | {"arriving": Output(arriving, row)})
    _, messages = graph.node("Scan", [uniform, both], outputs=2, body=loop, num_scan_inputs=1)
    forward, backward = graph.node("Split", [graph.Squeeze(messages, [2])], outputs=2, axis=1, num_outputs=2)
    return graph.Transpose(forward, perm=[1, 0, 2]), graph.Transpose(backwards(backward), perm=[1, 0, 2])


def _log_odds(graph: Batch, weights: Tensor) -> Tensor:
    wrong, right = (
        graph.Log(graph.Max(graph.MatMul(weights, np.c_[side]), 1e-30)) for side in ([0.0, 1, 1], [1.0, 0, 0])
    )
    return graph.Sub(wrong, right)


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
    chain: LinearChain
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
    """The log odds of any error: by the chain rule over the words, and with no word missing from any gap."""
    first, later = graph.Slice(words, [0, 0], [1, 1], [1, 2]), graph.Slice(words, [1, 1], [END, 2], [1, 2])
    word_risks = graph.Where(graph.is_word, graph.Concat(first, later, axis=1), 0.0)
    gap_risks = graph.Where(graph.is_gap, gaps, 0.0)
    p_right = graph.Clip(
        graph.ReduceProd(graph.Sub(1.0, graph.Concat(word_risks, gap_risks, axis=1)), [1]), 1e-6, 0.9999
    )
    return graph.Log(graph.Div(graph.Sub(1.0, p_right), p_right))

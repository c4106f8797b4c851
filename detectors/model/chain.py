"""The linear-chain CRF: forward-backward over the labels CORRECT, BERROR (a first wrong word) and ERROR."""

from dataclasses import dataclass

import numpy as np

from cslt.graph import END, Output, Shape, Tensor
from detectors.model.batch import Batch

LABELS = ("CORRECT", "BERROR", "ERROR")


@dataclass(frozen=True)
class Chain:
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
    """What reaches each word from the start, and from the end. Every step is scaled, so that no length underflows.

    A turn of a loop is dear, so one loop serves both: the reversed utterances are further rows of its batch.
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

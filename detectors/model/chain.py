"""The linear-chain CRF: forward-backward over the labels CORRECT, BERROR (a first wrong word) and ERROR."""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto

from cslt.graph import Output, Shape, Tensor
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
        ahead = graph.Mul(local, _messages(graph, local, steps.T, backward=True))
        marginal = graph.Mul(_messages(graph, local, steps, backward=False), ahead)
        return graph.Concat(_log_odds(graph, marginal), _log_odds(graph, graph.Mul(steps[0], ahead)), axis=2)


def _messages(graph: Batch, local: Tensor, steps: np.ndarray, backward: bool) -> Tensor:
    """What reaches each word from one end, scaled at every step so that no length underflows."""
    row: Shape = ["batch", len(LABELS)]
    body = graph.inner()
    arriving, own, is_word = body.input(row), body.input(row), body.input(["batch", 1], kind=TensorProto.BOOL)
    leaving = body.LpNormalization(body.MatMul(body.Mul(arriving, own), steps), p=1)
    side = "backward" if backward else "forward"
    outputs = {
        f"{side}_leaving": Output(body.Where(is_word, leaving, arriving), row),
        f"{side}_arriving": Output(arriving, row),
    }
    uniform = graph.Expand(1.0, graph.Gather(graph.Shape(local), [0, 2]))
    _, messages = graph.node(
        "Scan",
        [uniform, local, graph.is_word],
        outputs=2,
        body=body.finish(outputs),
        num_scan_inputs=2,
        scan_input_axes=[1, 1],
        scan_output_axes=[1],
        scan_input_directions=[int(backward)] * 2,
        scan_output_directions=[int(backward)],
    )
    return messages


def _log_odds(graph: Batch, weights: Tensor) -> Tensor:
    wrong, right = (
        graph.Log(graph.Max(graph.MatMul(weights, np.c_[side]), 1e-30)) for side in ([0.0, 1, 1], [1.0, 0, 0])
    )
    return graph.Sub(wrong, right)

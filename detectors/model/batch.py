"""Graphs over utterances, and a way to run a part of one."""

from collections.abc import Callable, Sequence

import numpy as np
from onnx import TensorProto

from cslt.graph import END, Graph, Tensor
from detectors.session import open_session


class Batch(Graph):
    """A graph over padded utterances: `features` is batch by words by columns, `lengths` counts each one's words."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.features = self.input(["batch", "words", columns], "features")
        lengths = self.input(["batch"], "lengths", TensorProto.INT64)
        positions = self.Range(0, self.Gather(self.Shape(self.features), 1), 1)
        self.is_word = self.Unsqueeze(self.Less(positions, self.Unsqueeze(lengths, [1])), [2])

    def in_context(self, values: Tensor, reach: int, beyond: float = np.nan) -> Tensor:
        """Each word's values beside those of `reach` words on either side, with `beyond` past the ends."""
        padded = self.Pad(self.Where(self.is_word, values, beyond), [0, reach, 0, 0, reach, 0], beyond)
        shifts = [self.Slice(padded, [shift], [shift - 2 * reach or END], [1]) for shift in range(2 * reach + 1)]
        return self.Concat(*shifts, axis=2)

    def around_gaps(self, values: Tensor) -> Tensor:
        """For each gap, both ends included, the values of the words before and after it."""
        words = self.Where(self.is_word, values, np.nan)
        return self.Concat(*(self.Pad(words, [0, side, 0, 0, 1 - side, 0], np.nan) for side in (1, 0)), axis=2)


def evaluate(build: Callable[[Batch, Tensor], Tensor], utterances: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Run a part of the detector on each utterance's words-by-columns array."""
    graph = Batch(utterances[0].shape[1])
    result = graph.Cast(build(graph, graph.features), to=TensorProto.FLOAT)
    score = open_session(graph.model({"result": (result, ["batch", "rows", "values"])}).SerializeToString()).score
    return [score(features)["result"] for features in utterances]

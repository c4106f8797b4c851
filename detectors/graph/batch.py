"""Graphs over utterances, and a way to run a part of one."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from onnx import ModelProto, TensorProto

from cslt._internal.onnx_builder import END, Graph, Output, Tensor
from detectors.runtime import open_session


class Batch(Graph):
    """A graph over padded utterances. Its first input is batch by words, at least; `lengths` counts each one's words.

    Scan and others refuse an empty tensor, so inside the graph there is always one utterance of one word, or more.
    """

    def __init__(self, name: str, kind: int, *further_axes: int) -> None:
        super().__init__()
        self._size = self.Shape(self.input(["batch", "words", *further_axes], name, kind), end=2)
        self._filling = self.Sub(self.Max(self._size, 1), self._size)
        lengths = self.Unsqueeze(self.input(["batch"], "lengths", TensorProto.INT64), [1])
        lengths = self.Pad(lengths, self.Concat([0, 0], self.Mul(self._filling, [1, 0]), axis=0))
        positions = self.Range(0, self.Max(self.Gather(self._size, 1), 1), 1)
        self.is_word = self.Unsqueeze(self.Less(positions, lengths), [2])

    def filled(self, values: Tensor) -> Tensor:
        """An input of batch by words by values, as the graph works on it."""
        return self.Pad(values, self.Concat([0, 0, 0], self._filling, [0], axis=0))

    def by_word(self, values: Tensor) -> Tensor:
        """The same, for an input of batch by words."""
        return self.filled(self.Unsqueeze(values, [2]))

    def of_words(self, values: Tensor) -> Output:
        """The output for one value a word, with zeros for padding."""
        return Output(self._trimmed(self.Where(self.is_word, values, 0.0), self._size), ["batch", "words"])

    def of_gaps(self, values: Tensor) -> Output:
        return Output(
            self._trimmed(self.Where(self.is_gap, values, 0.0), self.Add(self._size, [0, 1])), ["batch", "gaps"]
        )

    def of_utterances(self, values: Tensor) -> Output:
        return Output(self.Squeeze(self._trimmed(values, self.Max(self._size, [0, 1])), [1]), ["batch"])

    @property
    def is_gap(self) -> Tensor:
        return self.Pad(self.is_word, [0, 1, 0, 0, 0, 0], True)

    def neighbours(self, values: Tensor, reach: int, beyond: float = np.nan) -> list[Tensor]:
        """The values of the words from `reach` before each to `reach` after it, with `beyond` past the ends."""
        padded = self.Pad(self.Where(self.is_word, values, beyond), [0, reach, 0, 0, reach, 0], beyond)
        return [self.Slice(padded, [shift], [shift - 2 * reach or END], [1]) for shift in range(2 * reach + 1)]

    def in_context(self, values: Tensor, reach: int, beyond: float = np.nan) -> Tensor:
        return self.Concat(*self.neighbours(values, reach, beyond), axis=2) if reach else values

    def around_gaps(self, values: Tensor) -> Tensor:
        """For each gap, both ends included, the values of the words before and after it."""
        words = self.Where(self.is_word, values, np.nan)
        return self.Concat(*(self.Pad(words, [0, side, 0, 0, 1 - side, 0], np.nan) for side in (1, 0)), axis=2)

    def split(self, values: Tensor, columns: int) -> list[Tensor]:
        return self.node("Split", [values], outputs=columns, axis=2, num_outputs=columns)

    def part(self, result: Tensor, kind: int = TensorProto.FLOAT) -> ModelProto:
        return self.model({"result": Output(self.Cast(result, to=kind), ["batch", "rows", "values"], kind)})

    def _trimmed(self, values: Tensor, size: Tensor) -> Tensor:
        return self.Slice(self.Squeeze(values, [2]), [0, 0], size)


class FeatureBatch(Batch):
    """Its input is evidence that was measured outside the graph."""

    def __init__(self, columns: int) -> None:
        super().__init__("features", TensorProto.FLOAT, columns)
        self.features = self.filled("features")


def evaluate(build: Callable[[Batch, Tensor], Tensor], utterances: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Run a part of the detector on each utterance's words-by-columns array."""
    graph = FeatureBatch(utterances[0].shape[1])
    inputs = {"features": np.concatenate(utterances, dtype=np.float32)}
    return run(graph.part(build(graph, graph.features)), inputs, list(map(len, utterances)))


def run(part: ModelProto, inputs: Mapping[str, np.ndarray], lengths: Sequence[int]) -> list[np.ndarray]:
    return [results["result"] for results in open_session(part.SerializeToString()).score(inputs, lengths)]

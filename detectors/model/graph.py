"""Write an ONNX graph as ordinary expressions, and run one over many utterances."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from detectors.session import open_session

Tensor: TypeAlias = str  # a value's name in the graph
Shape: TypeAlias = Sequence[int | str]

OPSET, IR_VERSION = 18, 8
END = 2**62  # slices stop here to reach the end of an axis


class Graph:
    """`graph.Add(x, 1.0)` adds that operator and returns its output. Arguments other than names are constants."""

    def __init__(self, names: Iterator[int] | None = None) -> None:
        self._numbers = names or count()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def __getattr__(self, operator: str) -> Callable[..., Tensor]:
        return lambda *arguments, **attributes: self.node(operator, arguments, 1, **attributes)[0]

    def node(self, operator: str, arguments: Sequence[object], outputs: int, **attributes: Any) -> list[Tensor]:
        names = [self._name() for _ in range(outputs)]
        self._nodes.append(helper.make_node(operator, list(map(self._tensor, arguments)), names, **attributes))
        return names

    def input(self, shape: Shape, name: str = "", kind: int = TensorProto.FLOAT) -> Tensor:
        self._inputs.append(helper.make_tensor_value_info(name or self._name(), kind, shape))
        return self._inputs[-1].name

    def inner(self) -> "Graph":
        """A graph for the body of a loop."""
        return Graph(self._numbers)

    def finish(self, outputs: Mapping[str, tuple[Tensor, Shape]]) -> onnx.GraphProto:
        """`outputs` gives each float result its public name and its shape."""
        naming = [helper.make_node("Identity", [tensor], [name]) for name, (tensor, _) in outputs.items()]
        results = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, (_, shape) in outputs.items()
        ]
        return helper.make_graph([*self._nodes, *naming], "detector", self._inputs, results, self._constants)

    def _name(self) -> str:
        return f"t{next(self._numbers)}"

    def _tensor(self, value: object) -> Tensor:
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        self._constants.append(
            numpy_helper.from_array(array.astype(np.float32) if array.dtype.kind == "f" else array, self._name())
        )
        return self._constants[-1].name


class Batch(Graph):
    """A graph over padded utterances: `features` is batch by words by columns, `lengths` counts each one's words."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.features = self.input(["batch", "words", columns], "features")
        lengths = self.input(["batch"], "lengths", TensorProto.INT64)
        positions = self.Range(0, self.Gather(self.Shape(self.features), 1), 1)
        self.is_word = self.Unsqueeze(self.Less(positions, self.Unsqueeze(lengths, [1])), [2])

    def in_context(self, values: Tensor, reach: int, beyond: float = 0.0) -> Tensor:
        """Each word's values beside those of `reach` words on either side, with `beyond` past the ends."""
        padded = self.Pad(self.Where(self.is_word, values, beyond), [0, reach, 0, 0, reach, 0], beyond)
        shifts = [self.Slice(padded, [shift], [shift - 2 * reach or END], [1]) for shift in range(2 * reach + 1)]
        return self.Concat(*shifts, axis=2)

    def around_gaps(self, values: Tensor) -> Tensor:
        """For each gap, both ends included, the values of the words before and after it."""
        words = self.Where(self.is_word, values, 0.0)
        return self.Concat(self.Pad(words, [0, 1, 0, 0, 0, 0]), self.Pad(words, [0, 0, 0, 0, 1, 0]), axis=2)

    def model(self, outputs: Mapping[str, tuple[Tensor, Shape]]) -> onnx.ModelProto:
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(
            self.finish(outputs), opset_imports=opsets, ir_version=IR_VERSION, producer_name="cslt"
        )


def evaluate(build: Callable[[Batch, Tensor], Tensor], utterances: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Run a part of the detector on each utterance's words-by-columns array."""
    graph = Batch(utterances[0].shape[1])
    result = graph.Cast(build(graph, graph.features), to=TensorProto.FLOAT)
    score = open_session(graph.model({"result": (result, ["batch", "rows", "values"])}).SerializeToString()).score
    return [score(features)["result"] for features in utterances]

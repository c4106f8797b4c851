"""Write an ONNX graph as ordinary expressions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

Tensor: TypeAlias = str  # a value's name in the graph
Shape: TypeAlias = Sequence[int | str]

ML = "ai.onnx.ml"
OPSETS, IR_VERSION = {"": 20, ML: 3}, 9
END = 2**62  # slices stop here to reach the end of an axis


class Output(NamedTuple):
    tensor: Tensor
    shape: Shape
    kind: int = TensorProto.FLOAT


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
        self._nodes.append(helper.make_node(operator, list(map(self.constant, arguments)), names, **attributes))
        return names

    def input(self, shape: Shape, name: str = "", kind: int = TensorProto.FLOAT) -> Tensor:
        self._inputs.append(helper.make_tensor_value_info(name or self._name(), kind, shape))
        return self._inputs[-1].name

    def inner(self) -> "Graph":
        """A graph for the body of a loop."""
        return Graph(self._numbers)

    def finish(self, outputs: Mapping[str, Output]) -> onnx.GraphProto:
        """`outputs` gives each result its public name."""
        naming = [helper.make_node("Identity", [output.tensor], [name]) for name, output in outputs.items()]
        results = [helper.make_tensor_value_info(name, output.kind, output.shape) for name, output in outputs.items()]
        return helper.make_graph([*self._nodes, *naming], "cslt", self._inputs, results, self._constants)

    def model(self, outputs: Mapping[str, Output]) -> onnx.ModelProto:
        opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
        return helper.make_model(
            self.finish(outputs), opset_imports=opsets, ir_version=IR_VERSION, producer_name="cslt"
        )

    def _name(self) -> str:
        return f"t{next(self._numbers)}"

    def constant(self, value: object) -> Tensor:
        """Name an array once, if several nodes are to share it."""
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        self._constants.append(
            numpy_helper.from_array(array.astype(np.float32) if array.dtype == float else array, self._name())
        )
        return self._constants[-1].name


def at_or_below(thresholds: np.ndarray) -> np.ndarray:
    """In float32, rounded down, so that `value <= threshold` holds for just the same float32 values."""
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, np.nextafter(rounded, -np.inf), rounded)

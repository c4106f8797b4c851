"""Serai et al.'s attention model on onnxruntime: from phones, and an error cue for each, to the phones heard."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from onnx import TensorProto

from cslt._internal.model_file import open_runtime
from cslt._internal.onnx_builder import Graph, Output, Shape, Tensor
from cslt.phonetics.phones import SYMBOLS, Phones
from simulators.confusions import ConfusionMatrix

WINDOW = 24  # phones; the model is trained and run on windows, so that time is linear in a sentence's length
FIRST_INPUT, END_OF_SEQUENCE = 0, SYMBOLS  # the labels before and after the phones'

UNITS, LAYERS = 128, 2
LONGEST_OUTPUT = WINDOW + 12

Arrays = Mapping[str, np.ndarray]


class Cue(IntEnum):
    NO_ERROR = 0
    MUTATION = 1
    DELETION = 2
    ONE_INSERTION = 3
    MORE_INSERTIONS = 4


def cue_for(phone: int, outcome: Phones) -> Cue:
    if len(outcome) == 1:
        return Cue.NO_ERROR if outcome[0] == phone else Cue.MUTATION
    return {0: Cue.DELETION, 2: Cue.ONE_INSERTION}.get(len(outcome), Cue.MORE_INSERTIONS)


def cue_probabilities(matrix: ConfusionMatrix) -> np.ndarray:
    """The matrix, collapsed to a column for each cue."""
    table = np.zeros((SYMBOLS, len(Cue)))
    for phone, row in matrix.rows.items():
        for outcome, probability in zip(*row, strict=True):
            table[phone, cue_for(phone, outcome)] += probability
    return table


def windows(words: Sequence[Phones]) -> Iterator[slice]:
    """Slices of the words' concatenated phones. They end at word boundaries, unless a word exceeds a window."""
    start = stop = 0
    for word in words:
        if stop > start and stop + len(word) - start > WINDOW:
            yield slice(start, stop)
            start = stop
        stop += len(word)
        while stop - start > WINDOW:
            yield slice(start, start + WINDOW)
            start += WINDOW
    if stop > start:
        yield slice(start, stop)


class PhoneNetwork:
    """Two ONNX graphs: the encoder, and one step of the decoder."""

    def __init__(self, arrays: Arrays) -> None:
        self._encoder, self._step = (open_runtime(build(arrays)) for build in (_encoder, _step))

    def steps(self, phones: np.ndarray, cues: np.ndarray) -> Iterator[np.ndarray]:
        """Decode greedily, once for each row of cues. Yields each step's logits until every row has ended."""
        [memory] = self._encoder.run(
            None, {"phones": np.tile(phones.astype(np.int64), (len(cues), 1)).T, "cues": cues.T}
        )
        first = second = np.zeros((1, len(cues), UNITS), np.float32)
        previous, ended = np.full((1, len(cues)), FIRST_INPUT), np.zeros(len(cues), bool)
        for position in range(LONGEST_OUTPUT):
            inputs = {"previous": previous, "position": np.array([position]), "first": first, "second": second}
            logits, first, second = self._step.run(None, inputs | {"memory": memory})
            logits[:, FIRST_INPUT] = -np.inf
            yield logits
            previous = logits.argmax(axis=1)[None]
            if (ended := ended | (previous[0] == END_OF_SEQUENCE)).all():
                return


def _encoder(arrays: Arrays) -> bytes:
    graph = Graph()
    phones, cues = (graph.input(["phones", "batch"], name, TensorProto.INT64) for name in ("phones", "cues"))
    one_hot = graph.Gather(np.eye(len(Cue)), cues)
    layer = graph.Concat(graph.Gather(arrays["phone.weight"], phones), one_hot, axis=2)
    for index in range(LAYERS):
        both_ways = _gru(graph, layer, arrays, [f"encoder.%s_l{index}", f"encoder.%s_l{index}_reverse"])[0]
        layer = graph.Reshape(graph.Transpose(both_ways, perm=[0, 2, 1, 3]), [0, 0, -1])
    positions = graph.Slice(arrays["input_position.weight"], [0], graph.Shape(phones, end=1))
    memory = graph.Add(graph.Transpose(layer, perm=[1, 0, 2]), positions)
    return bytes(graph.model({"memory": Output(memory, ["batch", "phones", UNITS])}).SerializeToString())


def _step(arrays: Arrays) -> bytes:
    graph = Graph()
    state: Shape = [1, "batch", UNITS]
    previous, position = (
        graph.input([1, "batch"], "previous", TensorProto.INT64),
        graph.input([1], "position", TensorProto.INT64),
    )
    memory = graph.input(["batch", "phones", UNITS], "memory")
    embedded = graph.Add(
        graph.Gather(arrays["phone.weight"], previous), graph.Gather(arrays["output_position.weight"], position)
    )
    first = _gru(graph, embedded, arrays, ["first.%s_l0"], graph.input(state, "first"))[1]
    attention = graph.Softmax(
        graph.MatMul(graph.Transpose(first, perm=[1, 0, 2]), graph.Transpose(memory, perm=[0, 2, 1]))
    )
    context = graph.Transpose(graph.MatMul(attention, memory), perm=[1, 0, 2])
    attended = graph.Concat(first, context, axis=2)
    second = _gru(graph, attended, arrays, ["second.%s_l0"], graph.input(state, "second"))[1]
    joined = graph.Squeeze(graph.Concat(second, context, axis=2), [0])
    logits = graph.Gemm(joined, arrays["output.weight"], arrays["output.bias"], transB=1)
    outputs = {
        "logits": Output(logits, ["batch", SYMBOLS + 1]),
        "next_first": Output(first, state),
        "next_second": Output(second, state),
    }
    return bytes(graph.model(outputs).SerializeToString())


def _gru(graph: Graph, inputs: Tensor, arrays: Arrays, directions: list[str], state: Tensor = "") -> list[Tensor]:
    def stacked(name: str) -> np.ndarray:
        gates = (np.split(arrays[direction % name], 3) for direction in directions)
        return np.stack([np.concatenate([update, reset, new]) for reset, update, new in gates])  # ONNX's order

    hidden = stacked("weight_hh")
    attributes: dict[str, Any] = {"direction": "bidirectional"} if len(directions) == 2 else {}
    arguments = [inputs, stacked("weight_ih"), hidden, np.hstack([stacked("bias_ih"), stacked("bias_hh")]), "", state]
    return graph.node("GRU", arguments, 2, hidden_size=hidden.shape[2], linear_before_reset=1, **attributes)

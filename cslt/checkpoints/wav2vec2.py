"""A wav2vec2-base checkpoint as an ONNX graph: CTranslate2 runs only the large models' layout."""

import shutil
from pathlib import Path

import numpy as np
from onnx import TensorProto

from cslt._internal.onnx_builder import Graph, Output, Tensor
from cslt.checkpoints.architectures import to_int8
from cslt.checkpoints.reading import Checkpoint, Weights


def write(checkpoint: Checkpoint, folder: Path) -> None:
    config, weights = checkpoint.config, checkpoint.weights / "wav2vec2"
    if config["do_stable_layer_norm"]:
        raise ValueError("only wav2vec2's base layout is supported")
    graph = Graph()
    hidden = _convolutions(
        graph, graph.input([1, 1, "length"], "samples"), weights / "feature_extractor", config["conv_stride"]
    )
    hidden = _norm(graph, graph.Transpose(hidden, perm=[0, 2, 1]), weights / "feature_projection.layer_norm")
    hidden = _linear(graph, hidden, weights / "feature_projection.projection")
    positions = _positions(
        graph, hidden, weights / "encoder.pos_conv_embed.conv", config["num_conv_pos_embedding_groups"]
    )
    hidden = _norm(graph, graph.Add(hidden, positions), weights / "encoder.layer_norm")
    for index in range(config["num_hidden_layers"]):
        hidden = _layer(graph, hidden, weights / "encoder.layers" / index, config["num_attention_heads"])
    scores = graph.LogSoftmax(_linear(graph, hidden, checkpoint.weights / "lm_head"), axis=2)

    model = graph.model({"log_probabilities": Output(scores, [1, "frames", config["vocab_size"]])})
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    shutil.copyfile(checkpoint.folder / "vocab.json", folder / "vocab.json")


def _convolutions(graph: Graph, hidden: Tensor, weights: Weights, strides: list[int]) -> Tensor:
    for index, stride in enumerate(strides):
        layer = weights / "conv_layers" / index
        hidden = graph.Conv(hidden, layer["conv.weight"], strides=[stride])
        if index == 0:
            hidden = graph.InstanceNormalization(hidden, layer["layer_norm.weight"], layer["layer_norm.bias"])
        hidden = _gelu(graph, hidden)
    return hidden


def _positions(graph: Graph, hidden: Tensor, weights: Weights, groups: int) -> Tensor:
    direction = weights["weight_v"]
    kernel = weights["weight_g"] * direction / np.linalg.norm(direction, axis=(0, 1), keepdims=True)
    half = kernel.shape[2] // 2
    convolved = graph.Conv(
        graph.Transpose(hidden, perm=[0, 2, 1]), kernel, weights["bias"], group=groups, pads=[half, half - 1]
    )
    return graph.Transpose(_gelu(graph, convolved), perm=[0, 2, 1])


def _layer(graph: Graph, hidden: Tensor, weights: Weights, heads: int) -> Tensor:
    width = len(weights["layer_norm.weight"])

    def by_head(part: str, order: list[int]) -> Tensor:
        projected = _linear(graph, hidden, weights / f"attention.{part}_proj")
        return graph.Transpose(graph.Reshape(projected, [1, -1, heads, width // heads]), perm=order)

    affinity = graph.Mul(graph.MatMul(by_head("q", [0, 2, 1, 3]), by_head("k", [0, 2, 3, 1])), (width / heads) ** -0.5)
    attended = graph.MatMul(graph.Softmax(affinity, axis=3), by_head("v", [0, 2, 1, 3]))
    attended = graph.Reshape(graph.Transpose(attended, perm=[0, 2, 1, 3]), [1, -1, width])
    hidden = _norm(
        graph, graph.Add(hidden, _linear(graph, attended, weights / "attention.out_proj")), weights / "layer_norm"
    )
    inner = _gelu(graph, _linear(graph, hidden, weights / "feed_forward.intermediate_dense"))
    outer = _linear(graph, inner, weights / "feed_forward.output_dense")
    return _norm(graph, graph.Add(hidden, outer), weights / "final_layer_norm")


def _linear(graph: Graph, inputs: Tensor, weights: Weights) -> Tensor:
    rows, row_scales = to_int8(weights["weight"])
    quantised, scale, zero = graph.node("DynamicQuantizeLinear", [inputs], outputs=3)
    product = graph.Cast(graph.MatMulInteger(quantised, rows.T, zero), to=TensorProto.FLOAT)
    return graph.Add(graph.Mul(product, graph.Div(scale, row_scales)), weights["bias"])


def _norm(graph: Graph, inputs: Tensor, weights: Weights) -> Tensor:
    return graph.LayerNormalization(inputs, weights["weight"], weights["bias"])


def _gelu(graph: Graph, inputs: Tensor) -> Tensor:
    return graph.Mul(graph.Mul(inputs, graph.Add(graph.Erf(graph.Div(inputs, 2**0.5)), 1.0)), 0.5)

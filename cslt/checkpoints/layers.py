"""Fill CTranslate2's layer specifications from a checkpoint's named arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

Spec: TypeAlias = Any  # CTranslate2's specifications are untyped


@dataclass(frozen=True)
class Weights:
    """The arrays under one prefix of a checkpoint: `weights / "encoder" / 0` descends."""

    arrays: Mapping[str, np.ndarray]
    prefix: str = ""

    def __truediv__(self, name: str | int) -> "Weights":
        return Weights(self.arrays, f"{self.prefix}{name}.")

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.arrays

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[self.prefix + name].astype(np.float32, copy=False)


def set_linear(spec: Spec, *parts: Weights) -> None:
    """Several parts are stacked into one matrix, as CTranslate2 wants queries, keys and values."""
    spec.weight = np.concatenate([part["weight"] for part in parts])
    if any("bias" in part for part in parts):
        spec.bias = np.concatenate(
            [part["bias"] if "bias" in part else np.zeros_like(part["weight"][:, 0]) for part in parts]
        )


def set_norm(spec: Spec, weights: Weights) -> None:
    spec.gamma = weights["weight"]
    if "bias" in weights:
        spec.beta = weights["bias"]


def set_attention(spec: Spec, query: Weights, key: Weights, value: Weights, output: Weights) -> None:
    is_self_attention = len(spec.linear) == 2
    groups = [(query, key, value), (output,)] if is_self_attention else [(query,), (key, value), (output,)]
    for linear, parts in zip(spec.linear, groups, strict=True):
        set_linear(linear, *parts)


def set_bart_layers(stack: Spec, weights: Weights) -> None:
    """Fill an encoder or decoder whose layers are named as BART's: Whisper's and Marian's are."""
    for index, layer in enumerate(stack.layer):
        source = weights / "layers" / index
        for ours, theirs in (("self_attention", "self_attn"), ("attention", "encoder_attn")):
            if attention := getattr(layer, ours, None):
                set_attention(attention, *(source / theirs / f"{part}_proj" for part in ("q", "k", "v", "out")))
                set_norm(attention.layer_norm, source / f"{theirs}_layer_norm")
        set_linear(layer.ffn.linear_0, source / "fc1")
        set_linear(layer.ffn.linear_1, source / "fc2")
        set_norm(layer.ffn.layer_norm, source / "final_layer_norm")

"""The default way into the CRF: a small network weighs the evidence, and the CRF weighs the network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from onnx import TensorProto

from detectors.model.graph import Batch, Tensor

FARTHEST = 4.0  # standard deviations


@dataclass(frozen=True)
class Scaler:
    """Standard scores, 0 where missing, and one mark for each pattern in which columns go missing."""

    mean: np.ndarray
    deviation: np.ndarray
    witnesses: np.ndarray  # a column for each such pattern

    @classmethod
    def fit(cls, features: np.ndarray) -> "Scaler":
        known = np.ma.masked_invalid(features)
        patterns = {np.packbits(column).tobytes(): index for index, column in enumerate(np.isnan(features).T)}
        deviation = known.std(axis=0).filled(0)
        return cls(known.mean(axis=0).filled(0), np.where(deviation > 0, deviation, 1), np.array([*patterns.values()]))

    def __call__(self, graph: Batch, features: Tensor) -> Tensor:
        missing = graph.IsNaN(features)
        scores = graph.Clip(graph.Div(graph.Sub(features, self.mean), self.deviation), -FARTHEST, FARTHEST)
        present = graph.Cast(graph.Not(graph.Gather(missing, self.witnesses, axis=2)), to=TensorProto.FLOAT)
        return graph.Concat(graph.Where(missing, 0.0, scores), present, axis=2)


@dataclass(frozen=True)
class Network:
    """One hidden layer, and a logit out."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    @classmethod
    def average(cls, networks: Sequence["Network"]) -> "Network":
        """Side by side they are one wider network."""
        return cls(
            np.hstack([network.hidden for network in networks]),
            np.hstack([network.hidden_bias for network in networks]),
            np.vstack([network.output for network in networks]) / len(networks),
            np.mean([network.output_bias for network in networks], axis=0),
        )

    def __call__(self, graph: Batch, inputs: Tensor) -> Tensor:
        hidden = graph.Relu(graph.Add(graph.MatMul(inputs, self.hidden), self.hidden_bias))
        return graph.Add(graph.MatMul(hidden, self.output), self.output_bias)


@dataclass(frozen=True)
class NetworkEmissions:
    scaler: Scaler
    context: int
    network: Network
    weights: np.ndarray  # of the network's logit, for each label
    bias: np.ndarray

    def __call__(self, graph: Batch, features: Tensor) -> Tensor:
        logits = self.network(graph, graph.in_context(self.scaler(graph, features), self.context))
        return graph.Add(graph.MatMul(logits, self.weights), self.bias)

"""The default way into the CRF: boosted trees weigh the evidence, and the CRF weighs the trees."""

from dataclasses import dataclass

import numpy as np

from cslt.graph import Tensor
from detectors.model.batch import Batch


@dataclass(frozen=True)
class Trees:
    """The nodes of all the trees in one table. A leaf is its own child, so every tree can take as many steps."""

    roots: np.ndarray
    depth: int
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # for each node: at or below the threshold, above it, and missing
    value: np.ndarray
    baseline: float

    def __call__(self, graph: Batch, inputs: Tensor) -> Tensor:
        """A logit for each row."""
        feature, threshold, lower, higher, missing = map(
            graph.constant, (self.feature, self.threshold, *self.children.T)
        )
        nodes = graph.Expand(self.roots, graph.Concat(graph.Shape(inputs, end=2), [len(self.roots)], axis=0))
        for _ in range(self.depth):
            values = graph.GatherElements(inputs, graph.Gather(feature, nodes), axis=2)
            is_higher = graph.Greater(values, graph.Gather(threshold, nodes))
            known = graph.Where(is_higher, graph.Gather(higher, nodes), graph.Gather(lower, nodes))
            nodes = graph.Where(graph.IsNaN(values), graph.Gather(missing, nodes), known)
        return graph.Add(graph.ReduceSum(graph.Gather(self.value, nodes), [2]), self.baseline)


@dataclass(frozen=True)
class TreeEmissions:
    context: int
    trees: Trees
    weights: np.ndarray  # of the trees' logit, for each label
    bias: np.ndarray

    def __call__(self, graph: Batch, features: Tensor) -> Tensor:
        logits = self.trees(graph, graph.in_context(features, self.context))
        return graph.Add(graph.MatMul(logits, self.weights), self.bias)

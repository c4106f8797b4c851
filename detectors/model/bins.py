"""Chen et al.'s way into the CRF: each column cut into equal-frequency bins, with a weight for each bin in context."""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto

from cslt.graph import Tensor
from detectors.model.batch import Batch


@dataclass(frozen=True)
class Bins:
    edges: np.ndarray  # columns by inner edges, padded with infinity
    context: int

    @classmethod
    def fit(cls, features: np.ndarray, bins: int, context: int) -> "Bins":
        """A column with no more values than bins, such as a category, gets a bin for each."""
        edges = np.full((features.shape[1], bins - 1), np.inf)
        for row, column in zip(edges, features.T, strict=True):
            known = column[~np.isnan(column)]
            cuts = np.unique(known)
            if len(cuts) > bins:
                cuts = np.unique(np.quantile(known, np.arange(bins) / bins, method="lower"))
            row[: len(cuts[1:])] = cuts[1:]
        return cls(edges, context)

    @property
    def size(self) -> int:
        """How many attributes there are. Number 0 stands for whatever is missing, and never has a weight."""
        return 1 + (2 * self.context + 1) * (self.edges.size + len(self.edges))

    def attributes(self, graph: Batch, features: Tensor) -> Tensor:
        """For each word, the number of the attribute that each column in its context sets."""
        passed = graph.Cast(graph.GreaterOrEqual(graph.Unsqueeze(features, [3]), self.edges), to=TensorProto.FLOAT)
        own = graph.Where(graph.IsNaN(features), -1.0, graph.ReduceSum(passed, [3], keepdims=0))
        bins = graph.in_context(own, self.context, beyond=-1.0)
        firsts = np.arange(1.0, self.size, self.edges.shape[1] + 1)
        return graph.Cast(graph.Where(graph.Less(bins, 0.0), 0.0, graph.Add(bins, firsts)), to=TensorProto.INT64)


@dataclass(frozen=True)
class BinnedEmissions:
    bins: Bins
    weights: np.ndarray  # attributes by labels
    bias: np.ndarray

    def __call__(self, graph: Batch, features: Tensor) -> Tensor:
        chosen = graph.Gather(self.weights, self.bins.attributes(graph, features))
        return graph.Add(graph.ReduceSum(chosen, [2], keepdims=0), self.bias)

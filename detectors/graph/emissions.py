"""The CRF's emission scores: from boosted trees, or from Chen et al.'s equal-frequency bins."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from onnx import TensorProto

from cslt._internal.onnx_builder import ML, Tensor
from detectors.graph.batch import Batch


@dataclass(frozen=True)
class Trees:
    """The nodes of all the trees in one table. Each is numbered within its own tree."""

    tree: list[int]
    node: list[int]
    is_leaf: list[bool]
    feature: list[int]
    threshold: list[float]
    lower: list[int]  # the child for values at or below the threshold
    higher: list[int]
    missing_goes_lower: list[int]
    value: list[float]
    baseline: float

    def __call__(self, graph: Batch, inputs: Tensor) -> Tensor:
        """A logit for each row."""
        rows = graph.Shape(inputs, end=2)
        logits = graph.TreeEnsembleRegressor(
            graph.Flatten(inputs, axis=2),
            domain=ML,
            n_targets=1,
            base_values=[self.baseline],
            nodes_treeids=self.tree,
            nodes_nodeids=self.node,
            nodes_modes=["LEAF" if is_leaf else "BRANCH_LEQ" for is_leaf in self.is_leaf],
            nodes_featureids=self.feature,
            nodes_values=self.threshold,
            nodes_truenodeids=self.lower,
            nodes_falsenodeids=self.higher,
            nodes_missing_value_tracks_true=self.missing_goes_lower,
            target_treeids=list(compress(self.tree, self.is_leaf)),
            target_nodeids=list(compress(self.node, self.is_leaf)),
            target_ids=[0] * sum(self.is_leaf),
            target_weights=list(compress(self.value, self.is_leaf)),
        )
        return graph.Reshape(logits, graph.Concat(rows, [1], axis=0))


@dataclass(frozen=True)
class TreeEmissions:
    context: int
    trees: Trees
    weights: np.ndarray  # of the trees' logit, for each label
    bias: np.ndarray

    def __call__(self, graph: Batch, features: Tensor) -> Tensor:
        logits = self.trees(graph, graph.in_context(features, self.context))
        return graph.Add(graph.MatMul(logits, self.weights), self.bias)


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

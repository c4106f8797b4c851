"""The default way into the CRF: boosted trees weigh the evidence, and the CRF weighs the trees."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from cslt.graph import ML, Tensor
from detectors.model.batch import Batch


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

"""The word-boundary classifier as nodes, ahead of a detector that was trained on its posteriors."""

from collections.abc import Sequence

import numpy as np
from onnx import TensorProto

from cslt._internal.onnx_builder import Tensor, at_or_below
from detectors.evidence.boundaries import POSTERIORS, RAW
from detectors.graph.batch import Batch, FeatureBatch
from prosody import BoundaryModel


def with_boundary_classifier(columns: Sequence[str], model: BoundaryModel) -> tuple[FeatureBatch, list[str], Tensor]:
    """A graph that takes each boundary's raw features in place of its posteriors; its columns; and `columns`."""
    taken = [name for name in columns if name not in POSTERIORS]
    taken += (f"boundaries.{name}" for name in (RAW[0], *model.features))
    graph = FeatureBatch(len(taken))
    raw = graph.Gather(graph.features, np.arange(len(taken) - len(model.features), len(taken)), axis=2)
    is_absent = graph.IsNaN(graph.Gather(graph.features, [taken.index(f"boundaries.{RAW[0]}")], axis=2))
    at_start, at_end, _ = graph.neighbours(graph.Where(is_absent, np.nan, _log_odds(graph, raw, model)), 1)
    places = list(map([*taken, *POSTERIORS].index, columns))
    return graph, taken, graph.Gather(graph.Concat(graph.features, at_start, at_end, axis=2), places, axis=2)


def _log_odds(graph: Batch, raw: Tensor, model: BoundaryModel) -> Tensor:
    """Every stump at once. NaN stands for the threshold or the categories that a stump lacks, and matches nothing."""
    stumps = model.stumps
    categories = np.full((len(stumps), 1 + max(len(stump.categories) for stump in stumps)), np.nan)
    for row, stump in zip(categories, stumps, strict=True):
        row[: len(stump.categories)] = stump.categories
    thresholds, left, right, missing = np.array([(s.threshold, s.left, s.right, s.missing) for s in stumps], float).T

    values = graph.Gather(raw, [stump.feature for stump in stumps], axis=2)
    matches = graph.Cast(graph.Equal(graph.Unsqueeze(values, [3]), categories), to=TensorProto.FLOAT)
    is_listed = graph.Greater(graph.ReduceSum(matches, [3], keepdims=0), 0.0)
    known = graph.Where(graph.Or(is_listed, graph.LessOrEqual(values, at_or_below(thresholds))), left, right)
    return graph.ReduceSum(graph.Where(graph.IsNaN(values), missing, known), [2])

"""Fit the two models that learn from force-aligned references: the phone norms and the word-boundary classifier."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
from onnx import TensorProto

from cslt import InputError
from cslt._internal.model_file import ModelFile
from cslt._internal.onnx_builder import Tensor, at_or_below
from cslt.phonetics import forced_alignment
from cslt.training.recipes import DataFolders, Recipe, Settings
from detectors.evidence.prosodic import POSTERIORS, RAW, raw_rows, with_posteriors
from detectors.graph.batch import Batch, FeatureBatch
from detectors.training.corpus import prepare_corpora, read_corpus
from detectors.training.recognition import align_references
from detectors.training.settings import BoundarySettings, CorpusSettings, DetectorSettings
from detectors.training.utterances import TrainingUtterance, speaker_folds
from prosody.boundaries import KIND, TOLERANCE, BoundaryModel, is_true_boundary
from prosody.features import CATEGORIES, EXTENDED, FEATURE_SETS
from prosody.logitboost import LogitBoost

LabelledBoundaries = tuple[np.ndarray, np.ndarray]  # rows of `EXTENDED`, and whether each boundary is true


class PhoneSettings(Settings):
    corpora: list[CorpusSettings]


def build_phones(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(PhoneSettings)
    aligned = align_references([each for corpus in settings.corpora for each in read_corpus(corpus, data)])
    phones = [phone for words in aligned for word in words or () for phone in word]
    fitted_on = {
        "recipe": settings.model_dump(),
        "phones": len(phones),
        "clips": len(aligned),
        "failed": aligned.count(None),
    }
    return ModelFile(
        forced_alignment.KIND, asdict(forced_alignment.PhoneNorms.fit(phones)), {"fitted_on": fitted_on}
    ).to_bytes()


def build_boundaries(recipe: Recipe, data: DataFolders) -> bytes:
    """The classifier alone: it tells a recogniser's true word boundaries from its false ones."""
    settings = recipe.settings(DetectorSettings).model_copy(update={"evidence": ["boundaries"]})
    labelled = label_boundaries(prepare_corpora(settings.corpora, settings, data))
    fitted_on = {
        "recipe": settings.model_dump(),
        "tolerance": TOLERANCE,
        "boundaries": sum(len(y) for _, y in labelled),
    }
    return ModelFile(KIND, {}, _fit(labelled, settings.boundaries).to_facts() | {"fitted_on": fitted_on}).to_bytes()


def stack_boundaries(
    utterances: Sequence[TrainingUtterance], settings: DetectorSettings
) -> tuple[BoundaryModel, list[TrainingUtterance]]:
    """The classifier, and the utterances with the posteriors of one that never heard their speaker."""
    labelled, stacked = label_boundaries(utterances), list(utterances)
    for fitted, held_out in speaker_folds([each.speaker for each in utterances], settings.folds):
        model = _fit([labelled[index] for index in fitted], settings.boundaries)
        for index in held_out:
            stacked[index] = replace(utterances[index], evidence=with_posteriors(utterances[index].evidence, model))
    return _fit(labelled, settings.boundaries), stacked


def label_boundaries(utterances: Sequence[TrainingUtterance]) -> list[LabelledBoundaries]:
    """An utterance has none where either alignment failed."""
    labelled = []
    for each, reference in zip(
        utterances, align_references([each.recording for each in utterances if each.recording]), strict=True
    ):
        rows = raw_rows(each.evidence)
        rows = rows[~np.isnan(rows[:, 0]) & bool(reference)]
        labels = [is_true_boundary(start, end, reference or ()) for start, end in rows[:, :2].tolist()]
        labelled.append((rows[:, 2:], np.array(labels, bool)))
    return labelled


def _fit(labelled: Sequence[LabelledBoundaries], settings: BoundarySettings) -> BoundaryModel:
    names = FEATURE_SETS[settings.features]
    features, labels = (np.concatenate(parts) for parts in zip(*labelled, strict=True))
    if len(set(labels)) < 2:
        raise InputError("too little data: the boundary classifier needs both true and false boundaries")
    classifier = LogitBoost(settings.rounds, settings.learning_rate, categorical=list(map(names.index, CATEGORIES)))
    return BoundaryModel(names, classifier.fit(features[:, list(map(EXTENDED.index, names))], labels).stumps_)


def with_boundary_classifier(columns: Sequence[str], model: BoundaryModel) -> tuple[FeatureBatch, list[str], Tensor]:
    """Returns a graph that takes raw boundary features, the names of its input columns, and the tensor of `columns`."""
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

"""Train the word-boundary classifier on a recogniser's boundaries, against those of the force-aligned reference."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cslt import InputError
from cslt._internal.model_file import ModelFile
from cslt.training.recipes import DataFolders, Recipe
from detectors.evidence.boundaries import raw_rows, with_posteriors
from detectors.training.gathering import Heard, gather
from detectors.training.labelled import speaker_folds
from detectors.training.references import align_references
from detectors.training.settings import BoundarySettings, DetectorSettings
from prosody.boundaries import KIND, TOLERANCE, BoundaryModel, is_true_boundary
from prosody.features import CATEGORIES, EXTENDED, FEATURE_SETS
from prosody.logitboost import LogitBoost

Labelled = tuple[np.ndarray, np.ndarray]  # rows of `EXTENDED`, and whether each boundary is true


def build(recipe: Recipe, data: DataFolders) -> bytes:
    """The classifier alone."""
    settings = recipe.settings(DetectorSettings).model_copy(update={"evidence": ["boundaries"]})
    labelled = label_boundaries([each for corpus in settings.corpora for each in gather(corpus, settings, data)])
    fitted_on = {
        "recipe": settings.model_dump(),
        "tolerance": TOLERANCE,
        "boundaries": sum(len(y) for _, y in labelled),
    }
    return ModelFile(KIND, {}, _fit(labelled, settings.boundaries).to_facts() | {"fitted_on": fitted_on}).to_bytes()


def stack_boundaries(heard: Sequence[Heard], settings: DetectorSettings) -> tuple[BoundaryModel, list[Heard]]:
    """The classifier, and the utterances with the posteriors of one that never heard their speaker."""
    labelled, stacked = label_boundaries(heard), list(heard)
    for fitted, held_out in speaker_folds([each.speaker for each in heard], settings.folds):
        model = _fit([labelled[index] for index in fitted], settings.boundaries)
        for index in held_out:
            stacked[index] = replace(heard[index], measured=with_posteriors(heard[index].measured, model))
    return _fit(labelled, settings.boundaries), stacked


def label_boundaries(heard: Sequence[Heard]) -> list[Labelled]:
    """An utterance has none where either alignment failed."""
    labelled = []
    for each, reference in zip(heard, align_references([each.take for each in heard]), strict=True):
        rows = raw_rows(each.measured)
        rows = rows[~np.isnan(rows[:, 0]) & bool(reference)]
        labels = [is_true_boundary(start, end, reference or ()) for start, end in rows[:, :2].tolist()]
        labelled.append((rows[:, 2:], np.array(labels, bool)))
    return labelled


def _fit(labelled: Sequence[Labelled], settings: BoundarySettings) -> BoundaryModel:
    names = FEATURE_SETS[settings.features]
    features, labels = (np.concatenate(parts) for parts in zip(*labelled, strict=True))
    if len(set(labels)) < 2:
        raise InputError("too little data: the boundary classifier needs both true and false boundaries")
    classifier = LogitBoost(settings.rounds, settings.learning_rate, categorical=list(map(names.index, CATEGORIES)))
    return BoundaryModel(names, classifier.fit(features[:, list(map(EXTENDED.index, names))], labels).stumps_)

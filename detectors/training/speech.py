"""Train a detector on recordings, with whatever evidence its recipe lists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cslt.training.recipes import DataFolders, Recipe
from detectors.evidence import SOURCES, TEXT, as_features, source_of
from detectors.graph.batch import FeatureBatch
from detectors.training.corpus import prepare_corpora
from detectors.training.fitting import TooLittleDataError, check_enough, describe, fit_scorer, to_bytes
from detectors.training.settings import DetectorSettings
from detectors.training.utterances import TrainingUtterance

if TYPE_CHECKING:
    from prosody import BoundaryModel


def build(recipe: Recipe, data: DataFolders) -> bytes:
    return train_on_corpora(recipe.settings(DetectorSettings), data)


def train_on_corpora(settings: DetectorSettings, data: DataFolders) -> bytes:
    return train_on_speech(prepare_corpora(settings.corpora, settings, data), settings)


def train_on_speech(utterances: Sequence[TrainingUtterance], settings: DetectorSettings) -> bytes:
    """Evidence that the settings do not list is ignored."""
    if not any(each.sets_thresholds for each in utterances):
        utterances = [replace(each, sets_thresholds=True) for each in utterances]
    check_enough(utterances)
    if (speakers := len({each.speaker for each in utterances})) < settings.folds:
        raise TooLittleDataError(f"too little data: {speakers} speakers, where holding them out needs {settings.folds}")
    boundary_model = None
    if "boundaries" in settings.evidence:
        from detectors.training.phonetic_models import stack_boundaries  # loads Praat

        boundary_model, utterances = stack_boundaries(utterances, settings)
    columns = sorted({name for each in utterances for name in each.evidence if source_of(name) in settings.evidence})
    utterances = [replace(each, features=as_features(each.evidence, columns, len(each.words))) for each in utterances]
    return train(utterances, columns, settings, boundary_model)


def train(
    utterances: Sequence[TrainingUtterance],
    columns: Sequence[str],
    settings: DetectorSettings,
    boundary_model: "BoundaryModel | None" = None,
) -> bytes:
    """A detector's ONNX file."""
    fitted = fit_scorer(utterances, list(_with_evidence_withheld(utterances, columns)), settings.crf, settings.folds)
    if boundary_model:
        from detectors.training.phonetic_models import with_boundary_classifier

        graph, columns, features = with_boundary_classifier(columns, boundary_model)
    else:
        features = (graph := FeatureBatch(len(columns))).features
    recipe = {"recipe": settings.model_dump()}
    card = replace(
        describe(utterances, fitted.held_out, columns, recipe, settings.flagged_correct_utterances),
        recogniser=None if any(corpus.recogniser for corpus in settings.corpora) else settings.recogniser,
        boundary_model=boundary_model.to_facts() if boundary_model else None,
    )
    return to_bytes(fitted.scorer.to_onnx(graph, features), card)


def _with_evidence_withheld(
    utterances: Sequence[TrainingUtterance], columns: Sequence[str]
) -> Iterator[TrainingUtterance]:
    """A copy of each utterance that lacks some sources, so that the detector learns what to believe without them."""
    random = np.random.default_rng(0)
    sources = list(map(source_of, columns))
    needs = [SOURCES[source].needs for source in sources]
    for utterance in utterances:
        # Half lack some of what the sources need, as other recognisers' words do; half have single sources fail.
        names = needs if random.random() < 0.5 else sources
        optional = sorted({name for name, need in zip(names, needs, strict=True) if need != TEXT})
        if optional:
            withheld = random.permutation(optional)[: random.integers(1, len(optional) + 1)]
            yield replace(utterance, features=np.where(np.isin(names, withheld), np.nan, utterance.features))

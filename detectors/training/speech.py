"""Train a detector on recordings, with whatever evidence its recipe lists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cslt.training.recipes import DataFolders, Recipe
from detectors.evidence import SOURCES, source_of
from detectors.graph.batch import FeatureBatch
from detectors.training.fitting import TooLittleDataError, check_enough, describe, fit_scorer, to_bytes
from detectors.training.gathering import Heard, gather
from detectors.training.labelled import Labelled
from detectors.training.settings import DetectorSettings

if TYPE_CHECKING:
    from prosody import BoundaryModel


def build(recipe: Recipe, data: DataFolders) -> bytes:
    return train_on_corpora(recipe.settings(DetectorSettings), data)


def train_on_corpora(settings: DetectorSettings, data: DataFolders) -> bytes:
    return train_on_speech([each for corpus in settings.corpora for each in gather(corpus, settings, data)], settings)


def train_on_speech(heard: Sequence[Heard], settings: DetectorSettings) -> bytes:
    """Evidence that the settings do not list is ignored."""
    none_is_marked = not any(each.sets_thresholds for each in heard)
    errors = sum(each.wrong.count(True) for each in heard)
    right = sum(not any(each.wrong) for each in heard if each.sets_thresholds or none_is_marked)
    check_enough(errors, sum(each.wrong.count(False) for each in heard), right)
    if (speakers := len({each.speaker for each in heard})) < settings.folds:
        raise TooLittleDataError(f"too little data: {speakers} speakers, where holding them out needs {settings.folds}")
    boundary_model = None
    if "boundaries" in settings.evidence:
        from detectors.training.boundaries import stack_boundaries  # loads Praat

        boundary_model, heard = stack_boundaries(heard, settings)
    columns = sorted({name for each in heard for name in each.measured if source_of(name) in settings.evidence})
    utterances = [each.labelled(columns, each.sets_thresholds or none_is_marked) for each in heard]
    return train(utterances, columns, settings, boundary_model)


def train(
    utterances: Sequence[Labelled],
    columns: Sequence[str],
    settings: DetectorSettings,
    boundary_model: "BoundaryModel | None" = None,
) -> bytes:
    """A detector's ONNX file."""
    fitted = fit_scorer(utterances, list(_with_evidence_withheld(utterances, columns)), settings.crf, settings.folds)
    if boundary_model:
        from detectors.graph.boundary_classifier import with_boundary_classifier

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


def _with_evidence_withheld(utterances: Sequence[Labelled], columns: Sequence[str]) -> Iterator[Labelled]:
    """A copy of each utterance that lacks some sources, so that the detector learns what to believe without them."""
    random = np.random.default_rng(0)
    sources = list(map(source_of, columns))
    needs = [SOURCES[source].needs for source in sources]
    for utterance in utterances:
        # Half lack some of what the sources need, as other recognisers' words do; half have single sources fail.
        names = needs if random.random() < 0.5 else sources
        optional = sorted({name for name, need in zip(names, needs, strict=True) if need != "text"})
        if optional:
            withheld = random.permutation(optional)[: random.integers(1, len(optional) + 1)]
            yield replace(utterance, features=np.where(np.isin(names, withheld), np.nan, utterance.features))

"""Train a detector from a recipe."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx.helper import set_model_props

from cslt.recipes import DataFolders, Recipe
from detectors.card import Card
from detectors.evidence import source_of
from detectors.training.fitting import default_threshold, fit_scorer
from detectors.training.gathering import Heard, gather
from detectors.training.labelled import Labelled
from detectors.training.recipe import DetectorSettings

QUANTILES = 1001


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(DetectorSettings)
    heard = [each for corpus in settings.corpora for each in gather(corpus, settings, data)]
    return train_on_speech(heard, settings)


def train_on_speech(heard: Sequence[Heard], settings: DetectorSettings) -> bytes:
    """Evidence that the settings do not list is ignored."""
    boundary_model = None
    if "boundaries" in settings.evidence:
        from detectors.training.boundaries import stack_boundaries  # loads Praat

        boundary_model, heard = stack_boundaries(heard, settings)
    columns = sorted({name for each in heard for name in each.measured if source_of(name) in settings.evidence})
    none_is_marked = not any(each.sets_thresholds for each in heard)
    utterances = [each.labelled(columns, each.sets_thresholds or none_is_marked) for each in heard]
    return train(utterances, columns, settings, boundary_model.to_facts() if boundary_model else None)


def train(
    utterances: Sequence[Labelled],
    columns: Sequence[str],
    settings: DetectorSettings,
    boundary_model: dict[str, Any] | None = None,
) -> bytes:
    """A detector's ONNX file."""
    fitted = fit_scorer(utterances, columns, settings)
    scored = [(each, p) for each, p in zip(utterances, fitted.held_out, strict=True) if each.sets_thresholds]
    peaks = [p.max() for each, p in scored if not each.wrong.any()]
    correct_words = np.hstack([p[~each.wrong] for each, p in scored])
    card = Card(
        recogniser=settings.recogniser,
        columns=list(columns),
        threshold=default_threshold(peaks, settings.flagged_correct_utterances),
        correct_word_quantiles=np.quantile(correct_words, np.linspace(0, 1, QUANTILES)).round(6).tolist(),
        fitted_on={
            "recipe": settings.model_dump(),
            "utterances": len(utterances),
            "words": sum(len(each.wrong) for each in utterances),
            "misheard": int(sum(each.wrong.sum() for each in utterances)),
        },
        boundary_model=boundary_model,
    )
    model = fitted.scorer.to_onnx()
    set_model_props(model, card.to_metadata())
    return bytes(model.SerializeToString())

"""Train a detector from a recipe."""

from collections.abc import Sequence

import numpy as np
from onnx.helper import set_model_props

from cslt.recipes import DataFolders, Recipe
from detectors.card import Card
from detectors.training.fitting import default_threshold, fit_scorer
from detectors.training.gathering import gather
from detectors.training.labelled import Labelled
from detectors.training.recipe import DetectorSettings

QUANTILES = 1001


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(DetectorSettings)
    return train(*gather(settings, data), settings)


def train(utterances: Sequence[Labelled], columns: Sequence[str], settings: DetectorSettings) -> bytes:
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
    )
    model = fitted.scorer.to_onnx()
    set_model_props(model, card.to_metadata())
    return bytes(model.SerializeToString())

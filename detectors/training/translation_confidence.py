"""Fit the model of translation errors on one language, and find the others for which it holds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import PositiveInt
from sacrebleu.metrics import lib_ter

from cslt import Segment, Word
from cslt.formats.tables import read_columns
from cslt.text.tokens import run_together
from cslt.training.recipes import DataFolders, Recipe, Settings
from detectors import metrics
from detectors.evidence.maxent import Features, Maxent, fit_maxent
from detectors.evidence.translation import KIND, WRONG, target_features
from detectors.training.speech import cached_translations


class PairSettings(Settings):
    table: str
    to: str
    every: PositiveInt = 1


class ConfidenceSettings(Settings):
    translator: str
    fit: list[PairSettings]
    check: list[PairSettings]
    largest_ece: float


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(ConfidenceSettings)
    features, wrong = _labelled(settings.fit, settings.translator, data)
    file = fit_maxent(KIND, features, np.where(wrong, WRONG, "kept").tolist())

    checks = {}
    for to in dict.fromkeys(pairs.to for pairs in settings.check):
        features, wrong = _labelled([pairs for pairs in settings.check if pairs.to == to], settings.translator, data)
        p_error = Maxent(file).posterior(features, WRONG)
        scores = {"wrong": wrong.mean(), "auc": metrics.auc(wrong, p_error), "ece": metrics.ece(wrong, p_error)}
        checks[to] = {"words": len(wrong)} | {name: round(float(score), 3) for name, score in scores.items()}
    holds_for = [[settings.translator, to] for to, scores in checks.items() if scores["ece"] <= settings.largest_ece]
    file.facts["fitted_on"] = {"recipe": settings.model_dump(), "checks": checks, "holds_for": holds_for}
    return file.to_bytes()


def _labelled(corpora: Sequence[PairSettings], translator: str, data: DataFolders) -> tuple[list[Features], np.ndarray]:
    features: list[Features] = []
    wrong: list[bool] = []
    for corpus in corpora:
        pairs = list(read_columns(data.find(corpus.table), "en", corpus.to))[:: corpus.every]
        sources = [Segment(tuple(map(Word, english.split()))) for english, _ in pairs]
        for segment, (_, reference) in zip(cached_translations(sources, translator, corpus.to), pairs, strict=True):
            assert segment.translation
            words = [run_together(word.text) for word in segment.translation.words]
            judged = [position for position, word in enumerate(words) if word]
            human = [plain for word in reference.split() if (plain := run_together(word))]
            wrong += mistranslated([words[position] for position in judged], human)
            features += map(target_features(segment).__getitem__, judged)
    return features, np.array(wrong)


class _Placed(str):
    """A word that remembers where it stood before TER moved it."""

    position: int


def mistranslated(words: Sequence[str], reference: Sequence[str]) -> list[bool]:
    """True for each word that is substituted or deleted. Moving a word does not make it wrong."""
    if not reference:
        return [True] * len(words)
    shifted: list[Any] = list(map(_Placed, words))
    for position, word in enumerate(shifted):
        word.position = position
    # sacrebleu returns only the count of edits, so its search is driven from here.
    distance, tried = lib_ter.BeamEditDistance(list(reference)), 0
    while True:
        gain, better, tried = lib_ter._shift(shifted, list(reference), distance, tried)
        if gain <= 0 or tried >= lib_ter._MAX_SHIFT_CANDIDATES:
            break
        shifted = better
    _, _, errors = lib_ter.trace_to_alignment(lib_ter._flip_trace(distance(shifted)[1]))
    return [bool(error) for _, error in sorted(zip((word.position for word in shifted), errors, strict=True))]

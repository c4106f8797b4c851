"""A fitted detector's card, and its file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import ModelProto
from onnx.helper import set_model_props
from scipy.stats import binom

from cslt.model_file import sealed
from detectors import metrics
from detectors.card import Card
from detectors.training.labelled import Labelled

QUANTILES = 1001
FLAGGED_CORRECT_UTTERANCES = 0.15


def describe(
    utterances: Sequence[Labelled],
    held_out: Sequence[np.ndarray],
    columns: Sequence[str],
    fitted_on: dict[str, Any],
    flagged_correct_utterances: float = FLAGGED_CORRECT_UTTERANCES,
) -> Card:
    """The thresholds and scores come from `held_out`, each utterance's `p_error` by trees that never saw it."""
    scored = [(each, p) for each, p in zip(utterances, held_out, strict=True) if each.sets_thresholds]
    peaks = [p.max() for each, p in scored if not each.wrong.any()]
    correct_words = np.hstack([p[~each.wrong] for each, p in scored])
    return Card(
        recogniser=None,
        is_self_contained=False,
        columns=list(columns),
        threshold=default_threshold(peaks, flagged_correct_utterances),
        correct_word_quantiles=np.quantile(correct_words, np.linspace(0, 1, QUANTILES)).round(6).tolist(),
        fitted_on={
            **fitted_on,
            "utterances": len(utterances),
            "words": sum(len(each.wrong) for each in utterances),
            "misheard": int(sum(each.wrong.sum() for each in utterances)),
            "held_out": _scores(utterances, held_out),
        },
    )


def to_bytes(model: ModelProto, card: Card) -> bytes:
    set_model_props(model, card.to_metadata())
    return sealed(model.SerializeToString())


def default_threshold(peaks: Sequence[float], share: float) -> float:
    """Given the highest `p_error` of each correct utterance, a threshold that at most `share` of new ones pass.

    The sample is finite, so this is the order statistic that keeps the promise nine times in ten.
    """
    allowed = int(binom.ppf(0.1, len(peaks), share))
    return float(np.sort(peaks)[-max(allowed, 1)])


def _scores(utterances: Sequence[Labelled], held_out: Sequence[np.ndarray]) -> dict[str, dict[str, float]]:
    """Beside the recogniser's own confidence, on the words that have one, if it tells any apart."""
    wrong, doubts = np.hstack([each.wrong for each in utterances]), {"p_error": np.hstack(held_out)}
    confidence = np.hstack(
        [np.full(len(u.wrong), np.nan if u.confidence is None else u.confidence) for u in utterances]
    )
    known = ~np.isnan(confidence)
    if len(np.unique(confidence[known])) > 1 and len(np.unique(wrong[known])) > 1:
        wrong, doubts = wrong[known], {"confidence": 1 - confidence[known], "p_error": doubts["p_error"][known]}
    return {
        name: {
            metric.__name__: round(metric(wrong, doubt), 4) for metric in (metrics.detected, metrics.nce, metrics.ece)
        }
        for name, doubt in doubts.items()
    }

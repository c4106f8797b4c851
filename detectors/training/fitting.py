"""From labelled utterances to a calibrated detector, with its thresholds and its card."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import ModelProto
from onnx.helper import set_model_props
from scipy.special import expit
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

from cslt import InputError
from cslt._internal.model_file import sealed
from cslt._internal.onnx_builder import Tensor
from detectors import metrics
from detectors.graph.batch import Batch, evaluate
from detectors.graph.crf import Calibration, Scorer, utterance_logit
from detectors.model import Card
from detectors.training.crf import fit_crf, fit_stacked_trees
from detectors.training.settings import FLAGGED_CORRECT_UTTERANCES, BinSettings, TreeSettings
from detectors.training.utterances import TrainingUtterance, speaker_folds

GAP_TREES = TreeSettings(rounds=60, depth=3, learning_rate=0.12)  # dropped words are few
FEWEST_ERRORS = 20
MOST_WRONG = 0.75

QUANTILES = 1001


class TooLittleDataError(InputError):
    """There is not enough to learn from."""


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer
    held_out: list[np.ndarray]  # each utterance's `p_error`, by a model that never heard its speaker


def fit_scorer(
    utterances: Sequence[TrainingUtterance],
    copies: Sequence[TrainingUtterance],
    settings: TreeSettings | BinSettings,
    fold_count: int,
) -> Fitted:
    """The `copies`, which lack some evidence, play no part in calibration."""
    everything = [*utterances, *copies]
    features = [each.features for each in everything]
    folds = speaker_folds([each.speaker for each in everything], fold_count)

    crf = fit_crf(everything, folds, settings)
    dropped = [np.array(each.dropped) for each in everything]
    gap_inputs = evaluate(Batch.around_gaps, features)
    gap_trees, gap_logits = fit_stacked_trees(gap_inputs, dropped, folds, GAP_TREES)

    whole = slice(len(utterances))
    for_words, p_words = _calibrate(crf.held_out_logits[whole], [each.labels for each in utterances])
    for_gaps, p_gaps = _calibrate(gap_logits[whole], dropped[whole])
    for_utterances, _ = _calibrate(_utterance_logits(p_words, p_gaps), [np.array([not u.is_right]) for u in utterances])
    scorer = Scorer(crf.emissions, crf.chain, gap_trees, for_words, for_gaps, for_utterances)
    return Fitted(scorer, [words[:, 0] for words in p_words])


def check_enough(utterances: Sequence[TrainingUtterance]) -> None:
    misheard, correct = (sum(each.wrong.count(label) for each in utterances) for label in (True, False))
    correct_utterances = sum(not any(each.wrong) for each in utterances if each.sets_thresholds)
    if misheard >= FEWEST_ERRORS and misheard > MOST_WRONG * (misheard + correct):
        share = misheard / (misheard + correct)
        raise TooLittleDataError(f"{share:.0%} of the words are wrong: do the references belong to this speech?")
    if misheard < FEWEST_ERRORS or not correct_utterances:
        raise TooLittleDataError(
            f"too little data: {misheard} misheard words and {correct_utterances} wholly correct utterances,"
            f" where a detector needs {FEWEST_ERRORS} and 1"
        )


def _calibrate(logits: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> tuple[Calibration, list[np.ndarray]]:
    """Fit on the first column. One pseudo-count of each outcome keeps the fit finite on small data."""
    line = LogisticRegression(C=100).fit(np.r_[np.vstack(logits)[:, 0], 0, 0][:, None], np.r_[np.hstack(labels), 0, 1])
    calibration = Calibration(float(line.coef_[0, 0]), float(line.intercept_[0]))
    return calibration, [expit(calibration.slope * each + calibration.intercept) for each in logits]


def _utterance_logits(p_words: Sequence[np.ndarray], p_gaps: Sequence[np.ndarray]) -> list[np.ndarray]:
    def build(graph: Batch, packed: Tensor) -> Tensor:
        words, before, after = graph.node("Split", [packed, [2, 1, 1]], outputs=3, axis=2)
        logit = utterance_logit(graph, words, graph.Concat(graph.Slice(before, [0], [1], [1]), after, axis=1))
        return graph.Expand(logit, graph.Shape(before))

    packed = [np.hstack([words, gaps[:-1], gaps[1:]]) for words, gaps in zip(p_words, p_gaps, strict=True)]
    return [logits[:1] for logits in evaluate(build, packed)]


def describe(
    utterances: Sequence[TrainingUtterance],
    held_out: Sequence[np.ndarray],
    columns: Sequence[str],
    fitted_on: dict[str, Any],
    flagged_correct_utterances: float = FLAGGED_CORRECT_UTTERANCES,
) -> Card:
    """The thresholds and scores come from `held_out`, each utterance's `p_error` by trees that never saw it."""
    scored = [(each, p) for each, p in zip(utterances, held_out, strict=True) if each.sets_thresholds]
    peaks = [p.max() for each, p in scored if not any(each.wrong)]
    correct_words = np.hstack([p[~each.labels] for each, p in scored])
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
            "misheard": int(sum(each.labels.sum() for each in utterances)),
            "held_out": _scores(utterances, held_out),
        },
    )


def to_bytes(model: ModelProto, card: Card) -> bytes:
    set_model_props(model, card.to_metadata())
    return sealed(model.SerializeToString())


def default_threshold(peaks: Sequence[float], share: float) -> float:
    """Given the highest `p_error` of each correct utterance, a threshold that at most `share` of new ones pass.

    The sample is finite, so the threshold is chosen to keep that bound with 90% confidence.
    """
    allowed = int(binom.ppf(0.1, len(peaks), share))
    return float(np.sort(peaks)[-max(allowed, 1)])


def _scores(utterances: Sequence[TrainingUtterance], held_out: Sequence[np.ndarray]) -> dict[str, dict[str, float]]:
    """Where the recogniser's own confidence varies, it is scored too, and both on the words that have one."""
    wrong, doubts = np.hstack([each.labels for each in utterances]), {"p_error": np.hstack(held_out)}
    confidence = np.array([word.confidence for each in utterances for word in each.words], float)
    known = ~np.isnan(confidence)
    if len(np.unique(confidence[known])) > 1 and len(np.unique(wrong[known])) > 1:
        wrong, doubts = wrong[known], {"confidence": 1 - confidence[known], "p_error": doubts["p_error"][known]}
    return {
        name: {
            metric.__name__: round(metric(wrong, doubt), 4) for metric in (metrics.detected, metrics.nce, metrics.ece)
        }
        for name, doubt in doubts.items()
    }

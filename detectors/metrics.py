"""How well probabilities of error pick out the real errors, with intervals from a bootstrap over speakers."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from cslt._internal.bootstrap import Estimate, bootstrap

FALSE_ALARMS = 0.1
RESAMPLES = 300


def detected(wrong: np.ndarray, p_error: np.ndarray) -> float:
    """The share of errors flagged when a tenth of the correct words are."""
    return float(np.interp(FALSE_ALARMS, *roc_curve(wrong, p_error)[:2]))


def missed_ratio(wrong: np.ndarray, p_error: np.ndarray, confidence: np.ndarray) -> float:
    """The errors that `p_error` misses, over those that the recogniser's own confidence misses."""
    missed_by_confidence = 1 - detected(wrong, 1 - confidence)
    return (1 - detected(wrong, p_error)) / missed_by_confidence if missed_by_confidence else np.nan


def precision(wrong: np.ndarray, flagged: np.ndarray) -> float:
    return float(flagged[wrong].sum() / flagged.sum()) if flagged.any() else np.nan


def recall(wrong: np.ndarray, flagged: np.ndarray) -> float:
    return float(flagged[wrong].mean())


def false_alarms(wrong: np.ndarray, flagged: np.ndarray) -> float:
    return float(flagged[~wrong].mean())


def auc(wrong: np.ndarray, p_error: np.ndarray) -> float:
    return float(roc_auc_score(wrong, p_error))


def average_precision(wrong: np.ndarray, p_error: np.ndarray) -> float:
    return float(average_precision_score(wrong, p_error))


def nce(wrong: np.ndarray, p_error: np.ndarray) -> float:
    """NIST's normalised cross entropy: the share of the uncertainty about the labels that `p_error` removes."""

    def surprise(p: np.ndarray | float) -> float:
        return float(-np.log(np.where(wrong, p, 1 - p).clip(1e-7)).mean())

    return 1 - surprise(p_error) / surprise(float(wrong.mean()))


def reliability(wrong: np.ndarray, p_error: np.ndarray) -> np.ndarray:
    """For each tenth of the scale that is in use: its mean probability, its real error rate, and its count."""
    tenths = (p_error * 10).astype(int).clip(max=9)
    members = [tenths == tenth for tenth in np.unique(tenths)]
    return np.array([(p_error[each].mean(), wrong[each].mean(), each.sum()) for each in members])


def ece(wrong: np.ndarray, p_error: np.ndarray) -> float:
    """Expected calibration error."""
    promised, real, count = reliability(wrong, p_error).T
    return float(np.average(np.abs(promised - real), weights=count))


def over_speakers(
    metric: Callable[..., float], speakers: Sequence[str], wrong: np.ndarray, *scores: np.ndarray
) -> Estimate:
    """One speaker's errors are alike, so whole speakers are resampled."""
    if wrong.all() or not wrong.any():
        return Estimate(np.nan, np.nan, np.nan)
    _, numbers = np.unique(speakers, return_inverse=True)
    rows_of = np.split(np.argsort(numbers), np.bincount(numbers).cumsum()[:-1])

    def figure(drawn: np.ndarray) -> float:
        rows = np.hstack([rows_of[speaker] for speaker in drawn])
        return metric(wrong[rows], *(each[rows] for each in scores)) if 0 < wrong[rows].mean() < 1 else np.nan

    return bootstrap(figure, len(rows_of), RESAMPLES)

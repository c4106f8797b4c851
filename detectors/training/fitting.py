"""From labelled utterances to a calibrated graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from cslt import InputError
from cslt.graph import Tensor
from detectors.model.batch import Batch, evaluate
from detectors.model.scorer import Calibration, Scorer, utterance_logit
from detectors.training.emissions import fit_crf
from detectors.training.labelled import Labelled, speaker_folds
from detectors.training.recipe import BinSettings, TreeSettings
from detectors.training.trees import fit_stacked_trees

GAP_TREES = TreeSettings(rounds=60, depth=3, learning_rate=0.12)  # dropped words are few
FEWEST_ERRORS = 20
MOST_WRONG = 0.75


class TooLittleDataError(InputError):
    """There is not enough to learn from."""


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer
    held_out: list[np.ndarray]  # each utterance's `p_error`, by a model that never heard its speaker


def fit_scorer(
    utterances: Sequence[Labelled], copies: Sequence[Labelled], settings: TreeSettings | BinSettings, fold_count: int
) -> Fitted:
    """The `copies`, which lack some evidence, play no part in calibration."""
    everything = [*utterances, *copies]
    features = [each.features for each in everything]
    folds = speaker_folds([each.speaker for each in everything], fold_count)

    crf = fit_crf(everything, folds, settings)
    gap_inputs = evaluate(Batch.around_gaps, features)
    gap_trees, gap_logits = fit_stacked_trees(gap_inputs, [each.dropped for each in everything], folds, GAP_TREES)

    whole = slice(len(utterances))
    for_words, p_words = _calibrate(crf.held_out_logits[whole], [each.wrong for each in utterances])
    for_gaps, p_gaps = _calibrate(gap_logits[whole], [each.dropped for each in utterances])
    for_utterances, _ = _calibrate(_utterance_logits(p_words, p_gaps), [np.array([not u.is_right]) for u in utterances])
    scorer = Scorer(crf.emissions, crf.chain, gap_trees, for_words, for_gaps, for_utterances)
    return Fitted(scorer, [words[:, 0] for words in p_words])


def check_enough(misheard: int, correct: int, correct_utterances: int) -> None:
    if misheard >= FEWEST_ERRORS and misheard > MOST_WRONG * (misheard + correct):
        share = misheard / (misheard + correct)
        raise TooLittleDataError(f"{share:.0%} of the words are wrong: do the references belong to this speech?")
    if misheard < FEWEST_ERRORS or not correct_utterances:
        raise TooLittleDataError(
            f"too little data: {misheard} misheard words and {correct_utterances} wholly correct utterances,"
            f" where a detector needs {FEWEST_ERRORS} and 1"
        )


def _calibrate(logits: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> tuple[Calibration, list[np.ndarray]]:
    """Fit on the first column. One imagined case of each outcome keeps the fit finite on small data."""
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

"""From labelled utterances to a calibrated graph and its thresholds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

from cslt import InputError
from cslt.graph import Tensor
from detectors.evidence import SOURCES, source_of
from detectors.model.batch import Batch, evaluate
from detectors.model.scorer import Calibration, Scorer, utterance_logit
from detectors.training.emissions import fit_crf
from detectors.training.labelled import Labelled, speaker_folds
from detectors.training.recipe import DetectorSettings, TreeSettings
from detectors.training.trees import fit_stacked_trees

GAP_TREES = TreeSettings(rounds=60, depth=3, learning_rate=0.12)  # dropped words are few
FEWEST_ERRORS = 20


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer
    held_out: list[np.ndarray]  # each utterance's `p_error`, by a model that never heard its speaker


def fit_scorer(utterances: Sequence[Labelled], columns: Sequence[str], settings: DetectorSettings) -> Fitted:
    _check_enough(utterances, settings.folds)
    everything = [*utterances, *_with_evidence_withheld(utterances, columns)]
    features = [each.features for each in everything]
    folds = speaker_folds([each.speaker for each in everything], settings.folds)

    crf = fit_crf(everything, folds, settings.crf)
    gap_inputs = evaluate(Batch.around_gaps, features)
    gap_trees, gap_logits = fit_stacked_trees(gap_inputs, [each.dropped for each in everything], folds, GAP_TREES)

    whole = slice(len(utterances))
    for_words, p_words = _calibrate(crf.held_out_logits[whole], [each.wrong for each in utterances])
    for_gaps, p_gaps = _calibrate(gap_logits[whole], [each.dropped for each in utterances])
    for_utterances, _ = _calibrate(_utterance_logits(p_words, p_gaps), [np.array([not u.is_right]) for u in utterances])
    scorer = Scorer(len(columns), crf.emissions, crf.chain, gap_trees, for_words, for_gaps, for_utterances)
    return Fitted(scorer, [words[:, 0] for words in p_words])


def default_threshold(peaks: Sequence[float], share: float) -> float:
    """Given the highest `p_error` of each correct utterance, a threshold that at most `share` of new ones pass.

    The sample is finite, so this is the order statistic that keeps the promise nine times in ten.
    """
    allowed = int(binom.ppf(0.1, len(peaks), share))
    return float(np.sort(peaks)[-max(allowed, 1)])


def _check_enough(utterances: Sequence[Labelled], folds: int) -> None:
    speakers, errors = len({each.speaker for each in utterances}), sum(each.wrong.sum() for each in utterances)
    right = sum(each.is_right and each.sets_thresholds for each in utterances)
    if speakers < folds or errors < FEWEST_ERRORS or not right:
        raise InputError(
            f"too little data: {speakers} speakers, {errors} misheard words and {right} wholly correct utterances,"
            f" where a detector needs {folds}, {FEWEST_ERRORS} and 1"
        )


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


def _calibrate(logits: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> tuple[Calibration, list[np.ndarray]]:
    """Fit on the first column. One imagined case of each outcome keeps the fit finite on small data."""
    line = LogisticRegression(C=100).fit(np.r_[np.vstack(logits)[:, 0], 0, 0][:, None], np.r_[np.hstack(labels), 0, 1])
    calibration = Calibration(float(line.coef_[0, 0]), float(line.intercept_[0]))
    return calibration, [expit(calibration.slope * each + calibration.intercept) for each in logits]


def _utterance_logits(p_words: Sequence[np.ndarray], p_gaps: Sequence[np.ndarray]) -> list[np.ndarray]:
    def build(graph: Batch, packed: Tensor) -> Tensor:
        words, before, after = graph.node("Split", [packed, [2, 1, 1]], outputs=3, axis=2)
        return utterance_logit(graph, words, graph.Concat(graph.Slice(before, [0], [1], [1]), after, axis=1))

    return evaluate(
        build, [np.hstack([words, gaps[:-1], gaps[1:]]) for words, gaps in zip(p_words, p_gaps, strict=True)]
    )

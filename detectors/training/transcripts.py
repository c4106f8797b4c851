"""Train a self-contained detector on transcripts with references."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from cslt.values import Transcript
from detectors.graph.batch import run
from detectors.graph.transcript_features import TranscriptBatch, transcript_columns
from detectors.runtime import has_confidences, transcript_inputs
from detectors.training.counting import Counts
from detectors.training.fitting import TooLittleDataError, check_enough, describe, fit_scorer, to_bytes
from detectors.training.judged import PARTS, Judged, in_parts, judge
from detectors.training.labelled import Labelled
from detectors.training.settings import TreeSettings

FOLDS = 3
MOST_WORDS = 400_000  # that the trees see; the tables count them all
FEWEST_COPIED, SHARE_COPIED = 30_000, 0.2  # of the words, to be seen again with something withheld
WITHHELD = (("confidence",), ("start", "end"), ("confidence", "start", "end"))


def train_on_transcripts(transcripts: Sequence[Transcript]) -> bytes:
    """A detector's ONNX file."""
    corpus = in_parts(judge(transcripts))
    if not any(has_confidences(each.words) for each in corpus):
        corpus = [withholding(each, ["confidence"]) for each in corpus]
    words = sum(len(each.words) for each in corpus)
    shown = corpus[:: 1 + words // MOST_WORDS]
    copied = shown[:: round(1 / np.clip(FEWEST_COPIED / max(words, 1), SHARE_COPIED, 1))]
    copies = [withholding(each, WITHHELD[index % len(WITHHELD)]) for index, each in enumerate(copied)]
    speakers = len({each.speaker for each in corpus})
    are_split = len({(each.speaker, each.part) for each in corpus}) > speakers
    return train_self_contained(corpus, shown, copies, {"speakers": speakers, "speakers_are_split": are_split})


def train_self_contained(
    counted: Sequence[Judged], shown: Sequence[Judged], copies: Sequence[Judged], fitted_on: dict[str, object]
) -> bytes:
    """The tables are of `counted`, the trees of `shown` and `copies`, and the calibration of `shown` alone."""
    errors = sum(each.wrong.count(True) for each in shown)
    check_enough(errors, sum(each.wrong.count(False) for each in shown), sum(not any(each.wrong) for each in shown))
    if len({each.part for each in shown}) < FOLDS:
        raise TooLittleDataError(f"too little data: {len(shown)} utterances cannot be held out in turn")
    counts = Counts(counted)
    labelled = _labelled([*shown, *copies], counts)
    utterances = labelled[: len(shown)]
    fitted = fit_scorer(utterances, labelled[len(shown) :], _trees_for(errors), FOLDS)

    graph = TranscriptBatch(counts.vocabulary)
    columns, features = transcript_columns(graph, counts.tables())
    card = describe(utterances, fitted.held_out, columns, fitted_on)
    return to_bytes(fitted.scorer.to_onnx(graph, features), replace(card, is_self_contained=True))


def withholding(utterance: Judged, fields: Sequence[str]) -> Judged:
    missing: dict[str, Any] = dict.fromkeys(fields)
    return replace(utterance, words=tuple(replace(word, **missing) for word in utterance.words))


def _trees_for(errors: int) -> TreeSettings:
    """Few errors bear only small trees."""
    depth = int(np.clip(np.log(errors) / np.log(5), 2, 6))
    return TreeSettings(context=0, depth=depth, rounds=int(np.clip(5 * errors**0.5, 80, 200)), learning_rate=0.08)


def _labelled(utterances: Sequence[Judged], counts: Counts) -> list[Labelled]:
    features: dict[int, np.ndarray] = {}
    for part in range(PARTS):
        if own := {index: each.words for index, each in enumerate(utterances) if each.part == part}:
            graph = TranscriptBatch(counts.vocabulary)
            _, columns = transcript_columns(graph, counts.tables(without=part))
            inputs = transcript_inputs(list(chain(*own.values())))
            features |= zip(own, run(graph.part(columns), inputs, list(map(len, own.values()))), strict=True)
    return [
        Labelled(
            features[index],
            np.array(each.wrong, bool),
            np.array(each.dropped),
            f"part {each.part}",
            sets_thresholds=True,
            confidence=np.array([word.confidence for word in each.words], float),
        )
        for index, each in enumerate(utterances)
    ]

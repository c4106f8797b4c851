"""Score a detector on recordings with references, beside the recogniser's own confidence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.special import expit
from sklearn.metrics import roc_curve

from cslt import InputError
from cslt._internal.bootstrap import Estimate
from cslt.text.alignment import find_errors
from cslt.training.recipes import DataFolders
from cslt.values import Segment, Transcript
from detectors import Detector, Flags, metrics
from detectors.model import Model
from detectors.runtime import has_confidences
from detectors.training.corpus import prepare_corpora, read_corpus
from detectors.training.settings import CorpusSettings, DetectorSettings
from detectors.training.speech import train_on_speech
from detectors.training.utterances import (
    TrainingRecording,
    TrainingUtterance,
    label_transcripts,
)

GUIDE = {"color": "0.7", "linestyle": ":", "zorder": 0}

Figures = dict[str, Estimate]
Metrics = dict[str, Callable[..., float]]

OF_WORDS: Metrics = {
    "detected": metrics.detected,
    "ap": metrics.average_precision,
    "nce": metrics.nce,
    "ece": metrics.ece,
}
OF_EVENTS: Metrics = {"auc": metrics.auc, "ece": metrics.ece}
OF_FLAGS: Metrics = {"precision": metrics.precision, "recall": metrics.recall, "false_alarms": metrics.false_alarms}


@dataclass(frozen=True)
class Outcomes:
    """Predictions beside what happened, a row to each word, gap, turn or boundary."""

    speakers: list[str]
    wrong: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of(
        cls,
        utterances: Iterable[TrainingUtterance],
        wrong: Sequence[Sequence[bool | None]],
        predicted: Sequence[Sequence[float | None]],
    ) -> "Outcomes":
        """Rows whose truth is None are left out."""
        rows = [
            (each.speaker, truth, guess)
            for each, truths, guesses in zip(utterances, wrong, predicted, strict=True)
            for truth, guess in zip(truths, guesses, strict=True)
            if truth is not None
        ]
        return cls(
            [row[0] for row in rows],
            np.array([row[1] for row in rows], bool),
            np.array([row[2] for row in rows], float),
        )

    def figures(self, chosen: Metrics, *more: np.ndarray) -> Figures:
        return {
            name: metrics.over_speakers(metric, self.speakers, self.wrong, self.predicted, *more)
            for name, metric in chosen.items()
        }


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Figures]
    curves: dict[str, Outcomes]  # of words

    def plot(self, path: Path) -> None:
        """ROC and calibration curves, side by side."""
        figure = Figure(figsize=(10, 4.4), layout="constrained")
        roc, calibration = figure.subplots(1, 2)
        for name, outcomes in self.curves.items():
            false_alarms, detections, _ = roc_curve(outcomes.wrong, outcomes.predicted)
            roc.plot(false_alarms, detections, label=name)
            promised, real, _ = metrics.reliability(outcomes.wrong, outcomes.predicted).T
            calibration.plot(promised, real, marker="o", markersize=4)
        roc.axvline(metrics.FALSE_ALARMS, **GUIDE)
        roc.set(title="Detection", xlabel="correct words flagged", ylabel="errors detected", xlim=(0, 0.3), ylim=(0, 1))
        roc.legend(loc="lower right", frameon=False)
        calibration.plot([0, 1], [0, 1], **GUIDE)
        calibration.set(
            title="Calibration",
            xlabel="predicted chance of error",
            ylabel="share really wrong",
            xlim=(0, 1),
            ylim=(0, 1),
        )
        for axes in (roc, calibration):
            axes.spines[["top", "right"]].set_visible(False)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(PercentFormatter(1, decimals=0))
        figure.savefig(path, dpi=110)


def evaluate_detector(model: Model, corpus: CorpusSettings, data: DataFolders) -> Evaluation:
    """The corpus is recognised and measured as the detector's own training data were."""
    utterances = prepare_corpora([corpus], DetectorSettings.model_validate(model.card.fitted_on["recipe"]), data)
    if not utterances:
        raise InputError(f"{corpus.manifest}: no words were recognised, so there is nothing to score")
    flags = _flags(model, utterances)
    wrong = [each.wrong for each in utterances]
    confidence = _doubt_of_recogniser(utterances)
    words = Outcomes.of(utterances, wrong, [[word.p_error for word in each.words] for each in flags])
    flagged = Outcomes.of(utterances, wrong, [[word.flagged for word in each.words] for each in flags])
    any_flag, gaps, turns = _of_recordings(read_corpus(corpus, data), utterances, flags)
    figures = {
        "confidence": confidence.figures(OF_WORDS),
        "p_error": _beside_confidence(words, confidence),
        "flagged words": flagged.figures(OF_FLAGS),
        "flagged utterances": any_flag.figures(OF_FLAGS),
        "p_missing": gaps.figures(OF_EVENTS),
        "p_error of turns": turns.figures(OF_EVENTS),
    }
    return Evaluation(figures | _boundary_figures(model, utterances), {"confidence": confidence, "p_error": words})


def evaluate_on_transcripts(detector: Detector, transcripts: Sequence[Transcript]) -> Evaluation:
    if not (utterances := label_transcripts(transcripts)):
        raise InputError("the transcripts have no words, so there is nothing to score")
    flags, wrong = list(detector.flag_many(each.words for each in utterances)), [each.wrong for each in utterances]
    words = Outcomes.of(utterances, wrong, [[word.p_error for word in each.words] for each in flags])
    flagged = Outcomes.of(utterances, wrong, [[word.flagged for word in each.words] for each in flags])
    gaps = Outcomes.of(utterances, [each.dropped for each in utterances], [each.p_missing for each in flags])
    rest = {"flagged words": flagged.figures(OF_FLAGS), "p_missing": gaps.figures(OF_EVENTS)}
    if not any(has_confidences(each.words) for each in utterances):
        return Evaluation({"p_error": words.figures(OF_WORDS)} | rest, {"p_error": words})
    doubts = [[1 - (1 if word.confidence is None else word.confidence) for word in each.words] for each in utterances]
    confidence = Outcomes.of(utterances, wrong, doubts)
    figures = {"confidence": confidence.figures(OF_WORDS), "p_error": _beside_confidence(words, confidence)}
    return Evaluation(figures | rest, {"confidence": confidence, "p_error": words})


def evaluate_ablation(settings: DetectorSettings, data: DataFolders) -> Evaluation:
    """Train a detector for each step of the recipe's ablation, and score each on its dev corpus."""
    assert settings.ablation
    train = prepare_corpora(settings.corpora, settings, data)
    dev = prepare_corpora([settings.ablation.dev], settings, data)
    curves = {"confidence": (confidence := _doubt_of_recogniser(dev))}
    figures = {"confidence": confidence.figures(OF_WORDS)}
    sources: list[str] = []
    for step, added in settings.ablation.steps.items():
        sources += added
        model = Model(train_on_speech(train, settings.model_copy(update={"evidence": list(sources)})), step)
        p_errors = [[word.p_error for word in flags.words] for flags in _flags(model, dev)]
        *_, before = curves.values()
        curves[step] = Outcomes.of(dev, [each.wrong for each in dev], p_errors)
        gains = curves[step].figures(
            {"detected_gain": _gain(metrics.detected), "nce_gain": _gain(metrics.nce)}, before.predicted
        )
        figures[step] = _beside_confidence(curves[step], confidence) | gains
    return Evaluation(figures | _boundary_figures(model, dev), curves)


def _flags(model: Model, utterances: Sequence[TrainingUtterance]) -> list[Flags]:
    return model.flag_measured([each.segment for each in utterances], [each.evidence for each in utterances])


def _of_recordings(
    recordings: Sequence[TrainingRecording], utterances: Sequence[TrainingUtterance], flags: Sequence[Flags]
) -> tuple[Outcomes, Outcomes, Outcomes]:
    """Any flag, each gap and any error, as `--json` reports them: recordings that gave no words count too."""
    parts: dict[TrainingRecording | None, list[Flags]] = {recording: [] for recording in recordings}
    for each, own in zip(utterances, flags, strict=True):
        parts[each.recording].append(own)
    turns, whole = [Flags.join(own, translated=False) for own in parts.values()], []
    for recording, turn in zip(dict.fromkeys(recordings), turns, strict=True):
        errors = find_errors(reference := recording.text or "", [word.text for word in turn.words])
        whole.append(TrainingUtterance(Segment(()), reference, recording.speaker or str(recording.id), *errors))
    return (
        Outcomes.of(whole, [[any(each.wrong)] for each in whole], [[bool(turn.spans)] for turn in turns]),
        Outcomes.of(whole, [each.dropped for each in whole], [turn.p_missing for turn in turns]),
        Outcomes.of(whole, [[not each.is_right] for each in whole], [[turn.p_error] for turn in turns]),
    )


def _doubt_of_recogniser(utterances: Sequence[TrainingUtterance]) -> Outcomes:
    doubts = [[1 - (word.confidence or 0) for word in each.words] for each in utterances]
    return Outcomes.of(utterances, [each.wrong for each in utterances], doubts)


def _beside_confidence(words: Outcomes, confidence: Outcomes) -> Figures:
    return words.figures(OF_WORDS) | words.figures({"missed_ratio": metrics.missed_ratio}, 1 - confidence.predicted)


def _gain(metric: Callable[..., float]) -> Callable[..., float]:
    return lambda wrong, after, before: metric(wrong, after) - metric(wrong, before)


def _boundary_figures(model: Model, utterances: Sequence[TrainingUtterance]) -> dict[str, Figures]:
    if not model.card.boundary_model:
        return {}
    from detectors.training.phonetic_models import label_boundaries  # loads Praat
    from prosody import BoundaryModel

    classifier, labelled = BoundaryModel.from_facts(model.card.boundary_model), label_boundaries(utterances)
    p_false = [expit(-classifier.log_odds(features)).tolist() for features, _ in labelled]
    return {
        "boundaries": Outcomes.of(utterances, [(~is_true).tolist() for _, is_true in labelled], p_false).figures(
            OF_EVENTS
        )
    }

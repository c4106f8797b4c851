"""Score a detector on recordings with references, beside the recogniser's own confidence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cslt import InputError
from cslt._internal.bootstrap import Estimate
from cslt.text.alignment import find_errors
from cslt.training.recipes import DataFolders
from cslt.values import Transcript
from detectors import Detector, Flags, metrics
from detectors.runtime import has_confidences
from detectors.training.corpus import Take
from detectors.training.gathering import Heard, gather
from detectors.training.judged import Judged, judge
from detectors.training.settings import CorpusSettings, DetectorSettings
from detectors.training.speech import train_on_speech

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
        heard: Iterable[Heard | Take | Judged],
        wrong: Sequence[Sequence[bool | None]],
        predicted: Sequence[Sequence[float | None]],
    ) -> "Outcomes":
        """Rows whose truth is None are left out."""
        rows = [
            (each.speaker, truth, guess)
            for each, truths, guesses in zip(heard, wrong, predicted, strict=True)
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
    curves: dict[str, Outcomes]  # of words, for plotting


def evaluate_detector(detector: Detector, corpus: CorpusSettings, data: DataFolders) -> Evaluation:
    """The corpus is recognised and measured as the detector's own training data were."""
    heard = gather(corpus, DetectorSettings.model_validate(detector.card.fitted_on["recipe"]), data)
    if not heard:
        raise InputError(f"{corpus.manifest}: no words were recognised, so there is nothing to score")
    flags = _flags(detector, heard)
    wrong = [each.wrong for each in heard]
    confidence = _doubt_of_recogniser(heard)
    words = Outcomes.of(heard, wrong, [[word.p_error for word in each.words] for each in flags])
    flagged = Outcomes.of(heard, wrong, [[word.flagged for word in each.words] for each in flags])
    any_flag, gaps, turns = _of_recordings(corpus.takes(data), heard, flags)
    figures = {
        "confidence": confidence.figures(OF_WORDS),
        "p_error": _beside_confidence(words, confidence),
        "flagged words": flagged.figures(OF_FLAGS),
        "flagged utterances": any_flag.figures(OF_FLAGS),
        "p_missing": gaps.figures(OF_EVENTS),
        "p_error of turns": turns.figures(OF_EVENTS),
    }
    return Evaluation(figures | _boundary_figures(detector, heard), {"confidence": confidence, "p_error": words})


def evaluate_on_transcripts(detector: Detector, transcripts: Sequence[Transcript]) -> Evaluation:
    if not (judged := judge(transcripts)):
        raise InputError("the transcripts have no words, so there is nothing to score")
    flags, wrong = list(detector.flag_many(each.words for each in judged)), [each.wrong for each in judged]
    words = Outcomes.of(judged, wrong, [[word.p_error for word in each.words] for each in flags])
    flagged = Outcomes.of(judged, wrong, [[word.flagged for word in each.words] for each in flags])
    gaps = Outcomes.of(judged, [each.dropped for each in judged], [each.p_missing for each in flags])
    rest = {"flagged words": flagged.figures(OF_FLAGS), "p_missing": gaps.figures(OF_EVENTS)}
    if not any(has_confidences(each.words) for each in judged):
        return Evaluation({"p_error": words.figures(OF_WORDS)} | rest, {"p_error": words})
    doubts = [[1 - (1 if word.confidence is None else word.confidence) for word in each.words] for each in judged]
    confidence = Outcomes.of(judged, wrong, doubts)
    figures = {"confidence": confidence.figures(OF_WORDS), "p_error": _beside_confidence(words, confidence)}
    return Evaluation(figures | rest, {"confidence": confidence, "p_error": words})


def evaluate_ablation(settings: DetectorSettings, data: DataFolders) -> Evaluation:
    """Train a detector for each step of the recipe's ablation, and score each on its dev corpus."""
    assert settings.ablation
    train = [each for corpus in settings.corpora for each in gather(corpus, settings, data)]
    dev = gather(settings.ablation.dev, settings, data)
    curves = {"confidence": (confidence := _doubt_of_recogniser(dev))}
    figures = {"confidence": confidence.figures(OF_WORDS)}
    sources: list[str] = []
    for step, added in settings.ablation.steps.items():
        sources += added
        detector = Detector(train_on_speech(train, settings.model_copy(update={"evidence": list(sources)})))
        p_errors = [[word.p_error for word in flags.words] for flags in _flags(detector, dev)]
        *_, before = curves.values()
        curves[step] = Outcomes.of(dev, [each.wrong for each in dev], p_errors)
        gains = curves[step].figures(
            {"detected_gain": _gain(metrics.detected), "nce_gain": _gain(metrics.nce)}, before.predicted
        )
        figures[step] = _beside_confidence(curves[step], confidence) | gains
    return Evaluation(figures | _boundary_figures(detector, dev), curves)


def _flags(detector: Detector, heard: Sequence[Heard]) -> list[Flags]:
    return detector.flag_segments([each.segment for each in heard], [each.measured for each in heard])


def _of_recordings(
    takes: Sequence[Take], heard: Sequence[Heard], flags: Sequence[Flags]
) -> tuple[Outcomes, Outcomes, Outcomes]:
    """Any flag, each gap and any error, as `--json` reports them: recordings that gave no words count too."""
    parts: dict[Take, list[Flags]] = {take: [] for take in takes}
    for each, verdict in zip(heard, flags, strict=True):
        parts[each.take].append(verdict)
    turns = [Flags.join(verdicts, translated=False) for verdicts in parts.values()]
    errors = [
        find_errors(take.recording.text or "", [w.text for w in t.words]) for take, t in zip(parts, turns, strict=True)
    ]
    return (
        Outcomes.of(parts, [[any(wrong)] for wrong, _ in errors], [[bool(turn.spans)] for turn in turns]),
        Outcomes.of(parts, [dropped for _, dropped in errors], [turn.p_missing for turn in turns]),
        Outcomes.of(
            parts, [[any([*wrong, *dropped])] for wrong, dropped in errors], [[turn.p_error] for turn in turns]
        ),
    )


def _doubt_of_recogniser(heard: Sequence[Heard]) -> Outcomes:
    doubts = [[1 - (word.confidence or 0) for word in each.segment.words] for each in heard]
    return Outcomes.of(heard, [each.wrong for each in heard], doubts)


def _beside_confidence(words: Outcomes, confidence: Outcomes) -> Figures:
    return words.figures(OF_WORDS) | words.figures({"missed_ratio": metrics.missed_ratio}, 1 - confidence.predicted)


def _gain(metric: Callable[..., float]) -> Callable[..., float]:
    return lambda wrong, after, before: metric(wrong, after) - metric(wrong, before)


def _boundary_figures(detector: Detector, heard: Sequence[Heard]) -> dict[str, Figures]:
    if not detector.card.boundary_model:
        return {}
    from detectors.training.boundaries import label_boundaries  # loads Praat
    from prosody import BoundaryModel

    model, labelled = BoundaryModel.from_facts(detector.card.boundary_model), label_boundaries(heard)
    p_false = [expit(-model.log_odds(features)).tolist() for features, _ in labelled]
    return {
        "boundaries": Outcomes.of(heard, [(~is_true).tolist() for _, is_true in labelled], p_false).figures(OF_EVENTS)
    }

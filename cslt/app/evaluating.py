"""`cslt evaluate`: print a detector's figures, and draw its curves."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from math import isnan
from pathlib import Path

from cslt._internal.writing import atomic_file
from cslt.audio.augmentation import DEGRADATIONS
from cslt.errors import InputError
from cslt.formats.corpora import lists_recordings
from cslt.formats.references import read_with_references
from cslt.training.recipes import DataFolders, Recipe
from detectors import Detector
from detectors.evaluation.detection import Evaluation, evaluate_ablation, evaluate_detector, evaluate_on_transcripts
from detectors.evaluation.plots import plot_curves, plot_recovery
from detectors.evaluation.questions import Recovery, evaluate_questions
from detectors.evidence import SOURCES
from detectors.training.settings import CorpusSettings, DetectorSettings

PLOT_FORMATS = (".png", ".svg", ".pdf")


def of_detector(detector: Detector, data: Sequence[Path], degrade: Sequence[str], without: Sequence[str]) -> Evaluation:
    for option, given, known in (("--degrade", degrade, DEGRADATIONS), ("--without", without, SOURCES)):
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"{option} {unknown[0]}: choose from {', '.join(known)}")
    if not lists_recordings(manifest := data[0]):
        if degrade or without:
            raise InputError(f"{data[0]}: it holds transcripts, and --degrade and --without are for recordings")
        return evaluate_on_transcripts(detector, list(read_with_references(data)))
    if detector.card.is_self_contained or len(data) > 1:
        raise InputError(
            f"{manifest}: recordings are scored one list at a time, by a detector that was trained on audio"
        )
    corpus = CorpusSettings(manifest=manifest.name, degrade=tuple(degrade), without=tuple(without))
    return evaluate_detector(detector, corpus, DataFolders([manifest.parent]))


def of_recipe(name: str, folders: Sequence[Path]) -> Evaluation:
    recipe = Recipe.read(name)
    settings = recipe.settings(DetectorSettings)
    if not settings.ablation or set().union(*settings.ablation.steps.values()) != set(settings.evidence):
        raise InputError(f"{recipe.path}: it needs an [ablation] table whose steps add up to its evidence")
    return evaluate_ablation(settings, DataFolders(folders))


def report(evaluate: Callable[[], Evaluation], plot: Path | None, as_json: bool) -> None:
    with _plotting(plot) as draft:
        evaluation = evaluate()
        print(_as_json(evaluation) if as_json else _as_text(evaluation))
        if draft:
            plot_curves(evaluation.curves, draft)


def report_questions(name: str, manifest: Path, plot: Path | None, as_json: bool) -> None:
    if (detector := Detector.load(name)).card.is_self_contained:
        raise InputError(f"{name}: questions are scored with a detector that was trained on audio")
    with _plotting(plot) as draft:
        result = evaluate_questions(detector, CorpusSettings(manifest=str(manifest)), DataFolders([Path()]))
        print(json.dumps(result._asdict()) if as_json else _recovery_as_text(result))
        if draft:
            plot_recovery(result.shares[1:], {name: curve[1:] for name, curve in result.recovered.items()}, draft)


def _recovery_as_text(result: Recovery) -> str:
    rows = list(zip(result.shares, *result.recovered.values(), strict=True))
    return "\n".join(
        [
            f"{result.turns:,} turns; chrF {result.chrf:.1f} against the references' translations",
            f"the right words are in an alternative for {result.offered:.1%} of the flagged errors",
            f"{'turns asked':>12}{'lost chrF recovered':>22}{'by confidence':>16}",
            *(f"{share:>12.1%}{ours:>22.1%}{theirs:>16.1%}" for share, ours, theirs in [rows[0], *rows[3::2]]),
            "The first row is the default threshold's.",
        ]
    )


def _plotting(plot: Path | None) -> AbstractContextManager[Path | None]:
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise InputError(f"{plot}: a plot's name should end in {' or '.join(PLOT_FORMATS)}")
    return atomic_file(plot) if plot else nullcontext()


def _as_json(evaluation: Evaluation) -> str:
    return json.dumps(
        {
            subject: {name: None if isnan(figure.value) else figure._asdict() for name, figure in figures.items()}
            for subject, figures in evaluation.figures.items()
        }
    )


def _as_text(evaluation: Evaluation) -> str:
    lines = [f"{'':<20}{'':<15}{'value':>6}   95% interval over speakers"]
    for subject, figures in evaluation.figures.items():
        for row, (name, (value, low, high)) in enumerate(figures.items()):
            figure = "   n/a" if isnan(value) else f"{value:6.3f}   {low:6.3f} to {high:6.3f}"
            lines.append(f"{'' if row else subject:<20}{name:<15}{figure}")
    return "\n".join(lines)

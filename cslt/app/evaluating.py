"""`cslt evaluate`: print a detector's figures, and draw its curves."""

import json
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from math import isnan
from pathlib import Path

from cslt.audio.degrading import DEGRADATIONS
from cslt.errors import InputError
from cslt.formats.writing import replacing
from cslt.recipes import DataFolders, Recipe
from detectors import Detector
from detectors.evaluation import Evaluation, evaluate_ablation, evaluate_detector
from detectors.evidence import SOURCES
from detectors.plots import plot_curves
from detectors.training.recipe import CorpusSettings, DetectorSettings

PLOT_FORMATS = (".png", ".svg", ".pdf")


def of_detector(detector: Detector, manifest: Path, degrade: Sequence[str], without: Sequence[str]) -> Evaluation:
    for option, given, known in (("--degrade", degrade, DEGRADATIONS), ("--without", without, SOURCES)):
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"{option} {unknown[0]}: choose from {', '.join(known)}")
    corpus = CorpusSettings(manifest=manifest.name, degrade=tuple(degrade), without=tuple(without))
    return evaluate_detector(detector, corpus, DataFolders([manifest.parent]))


def of_recipe(name: str, folders: Sequence[Path]) -> Evaluation:
    recipe = Recipe.read(name)
    settings = recipe.settings(DetectorSettings)
    if not settings.ablation or set().union(*settings.ablation.steps.values()) != set(settings.evidence):
        raise InputError(f"{recipe.path}: it needs an [ablation] table whose steps add up to its evidence")
    return evaluate_ablation(settings, DataFolders(folders))


def report(evaluate: Callable[[], Evaluation], plot: Path | None, as_json: bool) -> None:
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise InputError(f"{plot}: a plot's name should end in {' or '.join(PLOT_FORMATS)}")
    with replacing(plot) if plot else nullcontext() as draft:
        evaluation = evaluate()
        print(_as_json(evaluation) if as_json else _as_text(evaluation))
        if draft:
            plot_curves(evaluation.curves, draft)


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

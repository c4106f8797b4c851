"""`cslt evaluate`: print the figures of a detector, a simulator or translators, and draw their curves."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import argument, option

from cslt._internal import progress
from cslt._internal.writing import atomic_file
from cslt.app.cli import options
from cslt.app.cli.options import COUNT, PATH, choose_detector
from cslt.app.cli.process import requires_extra, tune_for_speech
from cslt.app.cli.simulate import load_simulator
from cslt.errors import InputError, naming
from cslt.formats.tables import read_pairs

if TYPE_CHECKING:
    from detectors.evaluation.detection import Evaluation
    from detectors.evaluation.questions import Recovery

PLOT_FORMATS = (".png", ".svg", ".pdf")

plot_option = option("--plot", type=PATH, help="Draw ROC and calibration curves in this PNG, SVG or PDF file.")


@click.group()
def evaluate() -> None:
    """Score a detector, a simulator or a translator."""


@evaluate.command("detector")
@argument("data", type=PATH, nargs=-1, required=True)
@options.detector
@options.careful
@options.false_alarms
@option("--degrade", metavar="KIND", multiple=True, help="Hear the speech through noise, room or telephone.")
@option("--without", metavar="SOURCE", multiple=True, help="Count this evidence as missing.")
@plot_option
@options.as_json
def evaluate_detector(
    data: tuple[Path, ...],
    detector: str | None,
    careful: bool,
    false_alarms: float | None,
    degrade: tuple[str, ...],
    without: tuple[str, ...],
    plot: Path | None,
    as_json: bool,
) -> None:
    """Score a detector on recordings or transcripts with references.

    DATA is as for train-detector.
    """
    chosen = choose_detector(detector, careful, recogniser=None)
    with requires_extra("train"):
        from cslt.audio.augmentation import DEGRADATIONS
        from cslt.formats.corpora import lists_recordings
        from cslt.formats.references import read_with_references
        from cslt.training.recipes import DataFolders
        from detectors import Detector
        from detectors.evaluation import detection
        from detectors.evidence import SOURCES
        from detectors.training.settings import CorpusSettings

    loaded = Detector.load(chosen, false_alarms=false_alarms)
    for name, given, known in (("--degrade", degrade, DEGRADATIONS), ("--without", without, SOURCES)):
        if unknown := [each for each in given if each not in known]:
            raise InputError(f"{name} {unknown[0]}: choose from {', '.join(known)}")
    if not lists_recordings(manifest := data[0]):
        if degrade or without:
            raise InputError(f"{data[0]}: it holds transcripts, and --degrade and --without are for recordings")
        _report_detection(
            lambda: detection.evaluate_on_transcripts(loaded, list(read_with_references(data))), plot, as_json
        )
    elif loaded.card.is_self_contained or len(data) > 1:
        raise InputError(
            f"{manifest}: recordings are scored one list at a time, by a detector that was trained on audio"
        )
    else:
        tune_for_speech()
        corpus = CorpusSettings(manifest=manifest.name, degrade=degrade, without=without)
        _report_detection(
            lambda: detection.evaluate_detector(loaded.model, corpus, DataFolders([manifest.parent])), plot, as_json
        )


@evaluate.command("questions")
@argument("manifest", type=PATH)
@options.detector
@options.careful
@option("--plot", type=PATH, help="Draw the gain against the share of turns asked in this PNG, SVG or PDF file.")
@options.as_json
def evaluate_questions(manifest: Path, detector: str | None, careful: bool, plot: Path | None, as_json: bool) -> None:
    """Score the questions and alternatives, with a simulated speaker.

    MANIFEST lists recordings with references.
    """
    chosen = choose_detector(detector, careful, recogniser=None)
    tune_for_speech()
    with requires_extra("train"):
        from cslt.training.recipes import DataFolders
        from detectors.evaluation import questions
        from detectors.model import Model
        from detectors.training.settings import CorpusSettings

    model = Model.load(chosen)
    with _plotting(plot) as draft:
        result = questions.evaluate_questions(model, CorpusSettings(manifest=str(manifest)), DataFolders([Path()]))
        print(json.dumps(result._asdict()) if as_json else _recovery_as_text(result))
        if draft:
            result.plot(draft)


@evaluate.command("ablation")
@argument("name", metavar="RECIPE")
@argument("data", type=PATH, nargs=-1)
@plot_option
@options.as_json
def evaluate_ablation(name: str, data: tuple[Path, ...], plot: Path | None, as_json: bool) -> None:
    """Train and score each step of a recipe's ablation.

    RECIPE and DATA are as for build.
    """
    tune_for_speech()
    with requires_extra("train"):
        from cslt.training.recipes import DataFolders, Recipe
        from detectors.evaluation import detection
        from detectors.training.settings import DetectorSettings

    recipe = Recipe.read(name)
    settings = recipe.settings(DetectorSettings)
    if not settings.ablation or set().union(*settings.ablation.steps.values()) != set(settings.evidence):
        raise InputError(f"{recipe.path}: it needs an [ablation] table whose steps add up to its evidence")
    _report_detection(lambda: detection.evaluate_ablation(settings, DataFolders(data or [Path()])), plot, as_json)


def _report_detection(evaluate: Callable[[], Evaluation], plot: Path | None, as_json: bool) -> None:
    with _plotting(plot) as draft:
        evaluation = evaluate()
        print(_as_json(evaluation) if as_json else _as_text(evaluation))
        if draft:
            evaluation.plot(draft)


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


@evaluate.command("simulator")
@argument("paths", metavar="PAIRS...", type=PATH, nargs=-1, required=True)
@options.guesses
@options.method
@options.simulator
@option("--every", type=COUNT, default=1, help="Take only each nth pair.")
@options.as_json
def evaluate_simulator(
    paths: tuple[Path, ...], count: int, method: str, simulator: str, every: int, as_json: bool
) -> None:
    """Count the real errors that a simulator foresees.

    PAIRS are as for fit-simulator.
    """
    from simulators.metrics import recall

    loaded = load_simulator(simulator, method)
    pairs = list(read_pairs(paths))[::every]
    with naming(", ".join(map(str, paths))):
        if not pairs:
            raise InputError("there are no pairs of reference and hypothesis")
        guesses = (loaded.hypotheses(said, count) for said, _ in progress.track(pairs, "simulating", len(pairs)))
        figures = recall(pairs, guesses)
    if as_json:
        print(json.dumps({name: figure._asdict() for name, figure in figures.items()}))
        return
    print(f"{'':<20}{'value':>6}   95% interval over {len(pairs):,} sentences")
    for name, (value, low, high) in figures.items():
        print(f"{name:<20}{value:6.3f}   {low:6.3f} to {high:6.3f}")


@evaluate.command("translator")
@argument("table", type=PATH)
@option(
    "--translator", "names", metavar="NAME", multiple=True, required=True, help="Repeat it to compare with the first."
)
@option("--to", default="de", metavar="CODE", show_default=True, help="The target language, and its column.")
@option("--speak", is_flag=True, help="Have synthetic voices say the sentences in noise, and Whisper recognise them.")
@option("--spoken", is_flag=True, help="Give recognised text in lower case without punctuation, numbers in words.")
@option("--every", type=COUNT, default=1, help="Take only each nth row.")
@options.as_json
def evaluate_translator(
    table: Path, names: tuple[str, ...], to: str, speak: bool, spoken: bool, every: int, as_json: bool
) -> None:
    """Score translators on clean and on recognised text.

    TABLE has a column en or reference, one for the target language, and may have a recogniser's hypothesis.
    """
    tune_for_speech()
    with requires_extra("train,speak" if speak else "train"):
        from cslt.app.translator_scoring import TestSet
        from cslt.translators import load_translator

        translators = {name: load_translator(name, to) for name in names}
        _report_comparison(TestSet.read([(table, every)], to, speak, spoken).compare(table.name, translators), as_json)


@evaluate.command("robustness")
@argument("recipe")
@argument("data", type=PATH, nargs=-1)
@option("--out", type=PATH, required=True, help="The folder for its translators and their training text.")
@options.as_json
def evaluate_robustness(recipe: str, data: tuple[Path, ...], out: Path, as_json: bool) -> None:
    """Train translators with and without noise, and compare them.

    RECIPE and DATA are as for build; the shipped recipe is robustness. Interrupted work resumes.
    """
    tune_for_speech()
    with requires_extra("train,speak"):
        from cslt.app.robustness import Experiment, ExperimentSettings
        from cslt.training.recipes import DataFolders, Recipe

        experiment = Experiment(Recipe.read(recipe).settings(ExperimentSettings), DataFolders(data or [Path()]), out)
        tests = experiment.tests()  # before any training
        translators = dict(experiment.translators())
    results = (test.compare(name, translators) for name, test in tests.items())
    _report_comparison({title: result for each in results for title, result in each.items()}, as_json)


def _report_comparison(comparison: dict[str, dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print(json.dumps(comparison))
        return
    for title, result in comparison.items():
        rate = f", {result['wer']:.1%} of words wrong" if "wer" in result else ""
        print(f"{title}: {result['sentences']:,} sentences{rate}")
        width = max(map(len, result["scores"]["BLEU"]))
        for name, p_values in result["p_values"]["BLEU"].items():
            scores = "   ".join(f"{metric} {own[name]:5.2f}" for metric, own in result["scores"].items())
            against = ", ".join(f"{p:.3f} against {other}" for other, p in p_values.items())
            print(f"  {name:<{width}}   {scores}{f'   BLEU p = {against}' if against else ''}")
    print(*(f"{metric} {signature}" for metric, signature in result["signatures"].items()), sep="\n")

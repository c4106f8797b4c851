"""The commands that build a model from a recipe, and score a detector."""

from pathlib import Path

import click
from click import argument, option

from cslt.app.commands.options import (
    PATH,
    careful_option,
    choose_detector,
    detector_option,
    false_alarms_option,
    json_option,
)
from cslt.app.extras import requires_extra

plot_option = option("--plot", type=PATH, help="Draw ROC and calibration curves in this PNG, SVG or PDF file.")


@click.command()
@argument("recipe")
@argument("data", type=PATH, nargs=-1)
@option("--out", type=PATH, required=True, help="The file to write.")
def build(recipe: str, data: tuple[Path, ...], out: Path) -> None:
    """Make a model from a recipe.

    RECIPE is a TOML file or a shipped recipe's name, such as detector. Its corpora are looked for in the DATA
    folders. Interrupted work resumes.
    """
    from cslt.app.building import build_recipe

    build_recipe(recipe, data or [Path()], out)


@click.command("detector")
@argument("data", type=PATH, nargs=-1, required=True)
@detector_option
@careful_option
@false_alarms_option
@option("--degrade", metavar="KIND", multiple=True, help="Hear the speech through noise, room or telephone.")
@option("--without", metavar="SOURCE", multiple=True, help="Count this evidence as missing.")
@plot_option
@json_option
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
        from cslt.app.evaluating import of_detector, report
        from detectors import Detector

    judge = Detector.load(chosen, false_alarms=false_alarms)
    report(lambda: of_detector(judge, data, degrade, without), plot, as_json)


@click.command("questions")
@argument("manifest", type=PATH)
@detector_option
@careful_option
@option("--plot", type=PATH, help="Draw the gain against the share of turns asked in this PNG, SVG or PDF file.")
@json_option
def evaluate_questions(manifest: Path, detector: str | None, careful: bool, plot: Path | None, as_json: bool) -> None:
    """Score the questions and alternatives, with a simulated speaker.

    MANIFEST lists recordings with references.
    """
    chosen = choose_detector(detector, careful, recogniser=None)
    with requires_extra("train"):
        from cslt.app.evaluating import report_questions

    report_questions(chosen, manifest, plot, as_json)


@click.command("ablation")
@argument("recipe")
@argument("data", type=PATH, nargs=-1)
@plot_option
@json_option
def evaluate_ablation(recipe: str, data: tuple[Path, ...], plot: Path | None, as_json: bool) -> None:
    """Train and score each step of a recipe's ablation.

    RECIPE and DATA are as for build.
    """
    with requires_extra("train"):
        from cslt.app.evaluating import of_recipe, report

    report(lambda: of_recipe(recipe, data or [Path()]), plot, as_json)

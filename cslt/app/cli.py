"""The `cslt` command. Each subcommand imports its work only when it runs, so that `--help` is instant."""

import os
import signal
import sys
import warnings
from pathlib import Path

import click
from click import argument, option

from cslt.app import simulator_commands, translator_commands
from cslt.app.extras import needing_extra
from cslt.app.options import PATH, json_option, ray_option
from cslt.errors import InputError

detector_option = option("--detector", metavar="FILE", help="An ONNX file. [default: the recogniser's shipped one]")
careful_option = option("--careful", is_flag=True, help="Ask two more models for an opinion: slower, and finds more.")
false_alarms_option = option(
    "--false-alarms",
    type=click.FloatRange(0, 1),
    help="The share of correct words to flag. [default: at most 15% of correct utterances]",
)
plot_option = option("--plot", type=PATH, help="Draw ROC and calibration curves in this PNG, SVG or PDF file.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="cslt")
def cli() -> None:
    """Speech translation that knows when it misheard."""


@cli.command()
@argument("audio", type=PATH, nargs=-1)
@option("--manifest", type=PATH, help="JSON Lines with an audio_filepath, and optionally an id, on each line.")
@option("--to", default="de", metavar="CODE", show_default=True, help="The target language.")
@option("--recogniser", metavar="NAME", help="A Whisper's name or folder, or sphinx. [default: openai/whisper-base.en]")
@option("--translator", metavar="NAME", help="A translator's name or folder. [default: chosen by --to]")
@detector_option
@careful_option
@false_alarms_option
@ray_option
@json_option
def translate(
    audio: tuple[Path, ...],
    manifest: Path | None,
    to: str,
    recogniser: str | None,
    translator: str | None,
    detector: str | None,
    careful: bool,
    false_alarms: float | None,
    ray: str | None,
    as_json: bool,
) -> None:
    """Translate English speech, and flag what was probably misheard."""
    if not (audio or manifest):
        raise click.UsageError("name some recordings, or a --manifest")
    chosen = _choose_detector(detector, careful, recogniser)
    from cslt.app.translating import Loop, list_recordings, translate_recordings

    loop = Loop(to, recogniser, translator, chosen, false_alarms)
    if not translate_recordings(list_recordings(audio, manifest), loop, ray, as_json):
        sys.exit(1)


@cli.command()
@argument("audio", type=PATH)
@option("--out", type=PATH, required=True, help="The TextGrid to write.")
@option("--text", help="The words to check. [default: those recognised]")
def boundaries(audio: Path, out: Path, text: str | None) -> None:
    """Write words, phones and boundary posteriors for Praat."""
    from cslt.app.annotating import write_boundaries

    write_boundaries(audio, text, out)


@cli.command()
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


@cli.group()
def evaluate() -> None:
    """Score a detector, a simulator or a translator."""


@evaluate.command("detector")
@argument("manifest", type=PATH)
@detector_option
@careful_option
@false_alarms_option
@option("--degrade", metavar="KIND", multiple=True, help="Hear the speech through noise, room or telephone.")
@option("--without", metavar="SOURCE", multiple=True, help="Count this evidence as missing.")
@plot_option
@json_option
def evaluate_detector(
    manifest: Path,
    detector: str | None,
    careful: bool,
    false_alarms: float | None,
    degrade: tuple[str, ...],
    without: tuple[str, ...],
    plot: Path | None,
    as_json: bool,
) -> None:
    """Score a detector on recordings with references.

    MANIFEST is JSON Lines with an audio_filepath, a text and ideally a speaker on each line.
    """
    chosen = _choose_detector(detector, careful, recogniser=None)
    with needing_extra("train"):
        from cslt.app.evaluating import of_detector, report
        from detectors import Detector

    judge = Detector.load(chosen, false_alarms=false_alarms)
    report(lambda: of_detector(judge, manifest, degrade, without), plot, as_json)


@evaluate.command("ablation")
@argument("recipe")
@argument("data", type=PATH, nargs=-1)
@plot_option
@json_option
def evaluate_ablation(recipe: str, data: tuple[Path, ...], plot: Path | None, as_json: bool) -> None:
    """Train and score each step of a recipe's ablation.

    RECIPE and DATA are as for build.
    """
    with needing_extra("train"):
        from cslt.app.evaluating import of_recipe, report

    report(lambda: of_recipe(recipe, data or [Path()]), plot, as_json)


cli.add_command(simulator_commands.simulate)
cli.add_command(simulator_commands.fit_simulator)
cli.add_command(simulator_commands.noise)
cli.add_command(translator_commands.setup_fairseq)
cli.add_command(translator_commands.train_translator)
evaluate.add_command(simulator_commands.evaluate_simulator)
evaluate.add_command(translator_commands.evaluate_translator)
evaluate.add_command(translator_commands.evaluate_robustness)


def _choose_detector(detector: str | None, careful: bool, recogniser: str | None) -> str:
    if careful and (detector or recogniser == "sphinx"):
        raise click.UsageError(
            "--careful chooses a detector for Whisper, so it goes with neither --detector nor sphinx"
        )
    return detector or ("careful" if careful else "sphinx" if recogniser == "sphinx" else "default")


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"cslt: warning: {message}\n"
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are cleared away
    try:
        cli(prog_name="cslt")
    except InputError as error:
        sys.exit(f"cslt: {error}")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again to flush it
        sys.exit(f"cslt: {error.filename or 'cannot write the output'}: {error.strerror or error}")

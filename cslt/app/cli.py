"""The `cslt` command. Each subcommand imports its work only when it runs, so that `--help` is instant."""

import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cslt.app.extras import needing_extra
from cslt.errors import InputError

app = typer.Typer(
    help="Speech translation that knows when it misheard.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
evaluate = typer.Typer(help="Score a detector, or what each source of evidence adds to one.", no_args_is_help=True)
app.add_typer(evaluate, name="evaluate")

DetectorOption = Annotated[str | None, Option(help="A detector's ONNX file. [default: the recogniser's shipped one]")]
CarefulOption = Annotated[bool, Option("--careful", help="Ask wav2vec2 for a second opinion: slower, and finds more.")]
FalseAlarmsOption = Annotated[
    float | None,
    Option(min=0, max=1, help="The share of correct words to flag. [default: at most 15% of correct utterances]"),
]
PlotOption = Annotated[Path | None, Option(help="Draw ROC and calibration curves in this PNG, SVG or PDF file.")]
JsonOption = Annotated[bool, Option("--json", help="Write JSON.")]
RecipeArgument = Annotated[str, Argument(help="A shipped recipe's name, such as detector, or a TOML file.")]
DataArgument = Annotated[list[Path] | None, Argument(help="Folders in which to look for the recipe's data.")]


@app.command()
def translate(
    audio: Annotated[list[Path] | None, Argument(help="Recordings of English speech.", readable=False)] = None,
    manifest: Annotated[Path | None, Option(help="JSON Lines with an audio_filepath, and an id, on each.")] = None,
    to: Annotated[str, Option(help="The target language's code.")] = "de",
    recogniser: Annotated[
        str | None, Option(help="A Whisper's name or folder, or sphinx. [default: openai/whisper-base.en]")
    ] = None,
    translator: Annotated[str | None, Option(help="A translator's name or folder. [default: chosen by --to]")] = None,
    detector: DetectorOption = None,
    careful: CarefulOption = False,
    false_alarms: FalseAlarmsOption = None,
    json: JsonOption = False,
) -> None:
    """Recognise, translate, and flag what was probably misheard."""
    if not (audio or manifest):
        raise typer.BadParameter("name some recordings, or a --manifest")
    chosen = _choose_detector(detector, careful, recogniser)
    from cslt import Pipeline
    from cslt.app.translating import list_recordings, translate_recordings
    from detectors import Detector

    recordings = list_recordings(audio or [], manifest)
    judge = Detector.load(chosen, false_alarms=false_alarms)
    pipeline = Pipeline(to, recogniser, translator)
    judge.prepare()
    if not translate_recordings(recordings, pipeline, judge, as_json=json):
        raise typer.Exit(1)


@app.command()
def boundaries(
    audio: Annotated[Path, Argument(help="A recording of English speech.")],
    out: Annotated[Path, Option(help="The TextGrid to write.")],
    text: Annotated[str | None, Option(help="The words to check. [default: those recognised]")] = None,
) -> None:
    """Write words, phones and boundary posteriors for Praat."""
    from cslt.app.annotating import write_boundaries

    write_boundaries(audio, text, out)


@app.command()
def build(
    recipe: RecipeArgument, out: Annotated[Path, Option(help="The file to write.")], data: DataArgument = None
) -> None:
    """Make a model from a recipe. Interrupted work resumes."""
    from cslt.app.building import build_recipe

    build_recipe(recipe, data or [Path()], out)


@evaluate.command("detector")
def evaluate_detector(
    manifest: Annotated[Path, Argument(help="JSON Lines with an audio_filepath, a text and a speaker on each.")],
    detector: DetectorOption = None,
    careful: CarefulOption = False,
    false_alarms: FalseAlarmsOption = None,
    degrade: Annotated[list[str] | None, Option(help="Hear the speech through noise, room or telephone.")] = None,
    without: Annotated[list[str] | None, Option(help="Count this source of evidence as missing.")] = None,
    plot: PlotOption = None,
    json: JsonOption = False,
) -> None:
    """Score a detector on recordings with references."""
    chosen = _choose_detector(detector, careful, recogniser=None)
    with needing_extra("train"):
        from cslt.app.evaluating import of_detector, report
        from detectors import Detector

    judge = Detector.load(chosen, false_alarms=false_alarms)
    report(lambda: of_detector(judge, manifest, degrade or [], without or []), plot, as_json=json)


@evaluate.command("ablation")
def evaluate_ablation(
    recipe: RecipeArgument, data: DataArgument = None, plot: PlotOption = None, json: JsonOption = False
) -> None:
    """Train and score each step of a recipe's ablation."""
    with needing_extra("train"):
        from cslt.app.evaluating import of_recipe, report

    report(lambda: of_recipe(recipe, data or [Path()]), plot, as_json=json)


def _choose_detector(detector: str | None, careful: bool, recogniser: str | None) -> str:
    if careful and (detector or recogniser == "sphinx"):
        raise typer.BadParameter(
            "--careful chooses a detector for Whisper, so it goes with neither --detector nor sphinx"
        )
    return detector or ("careful" if careful else "sphinx" if recogniser == "sphinx" else "default")


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"cslt: warning: {message}\n"
    try:
        app()
    except InputError as error:
        sys.exit(f"cslt: {error}")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again to flush it
        sys.exit(f"cslt: {error.filename or 'cannot write the output'}: {error.strerror or error}")

"""The `cslt` command. Each subcommand imports its work only when it runs, so that `--help` is instant."""

import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cslt.errors import InputError

app = typer.Typer(
    help="Speech translation that knows when it misheard.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command()
def translate(
    audio: Annotated[
        list[Path] | None, Argument(help="Recordings of English speech, in any format.", readable=False)
    ] = None,
    manifest: Annotated[
        Path | None, Option(help="JSON Lines with an audio_filepath, and optionally an id, on each.")
    ] = None,
    to: Annotated[str, Option(help="The target language's code.")] = "de",
    recogniser: Annotated[
        str | None, Option(help="A Whisper's name or folder. [default: openai/whisper-base.en]")
    ] = None,
    translator: Annotated[str | None, Option(help="A translator's name or folder. [default: chosen by --to]")] = None,
    detector: Annotated[Path | None, Option(help="A detector's ONNX file. [default: the shipped one]")] = None,
    false_alarms: Annotated[
        float | None,
        Option(min=0, max=1, help="The share of correct words to flag. [default: at most 15% of correct utterances]"),
    ] = None,
    json: Annotated[bool, Option("--json", help="Write one JSON object for each recording.")] = False,
) -> None:
    """Recognise speech, translate it, and flag the words that were probably misheard."""
    if not (audio or manifest):
        raise typer.BadParameter("name some recordings, or a --manifest")
    from cslt import Pipeline
    from cslt.app.translating import list_recordings, translate_recordings
    from detectors import Detector

    recordings = list_recordings(audio or [], manifest)
    judge = Detector.load(detector, false_alarms=false_alarms)
    if not translate_recordings(recordings, Pipeline(to, recogniser, translator), judge, as_json=json):
        raise typer.Exit(1)


@app.command()
def build(
    recipe: Annotated[str, Argument(help="A shipped recipe's name, such as detector, or a TOML file.")],
    data: Annotated[list[Path], Argument(help="Folders in which to look for the recipe's data.")],
    out: Annotated[Path, Option(help="The file to write.")],
) -> None:
    """Make a model from a recipe. Interrupted work resumes."""
    from cslt.app.building import build_recipe

    build_recipe(recipe, data, out)


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"cslt: warning: {message}\n"
    try:
        app()
    except InputError as error:
        sys.exit(f"cslt: {error}")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again to flush it
        sys.exit(f"cslt: {error.filename or 'cannot write the output'}: {error.strerror or error}")

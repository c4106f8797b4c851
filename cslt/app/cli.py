"""The `cslt` command. Each subcommand imports its work only when it runs, so that `--help` is instant."""

import os
import signal
import sys
import warnings
from contextlib import ExitStack
from pathlib import Path

import click
from click import argument, option

from cslt.app import detector_commands, server_command, simulator_commands, translator_commands
from cslt.app.extras import needing_extra
from cslt.app.options import (
    PATH,
    careful_option,
    choose_detector,
    detector_option,
    false_alarms_option,
    glossary_option,
    json_option,
    ray_option,
    read_glossary,
    recogniser_option,
    translator_option,
)
from cslt.errors import InputError
from cslt.formats.lines import STANDARD_STREAM
from cslt.formats.writing import refuse_collisions

plot_option = option("--plot", type=PATH, help="Draw ROC and calibration curves in this PNG, SVG or PDF file.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="cslt")
def cli() -> None:
    """Speech translation that knows when it misheard."""


@cli.command()
@argument("audio", type=PATH, nargs=-1)
@option("--manifest", type=PATH, help="JSON Lines with an audio_filepath, and optionally an id, on each line.")
@option("--to", default="de", metavar="CODE", show_default=True, help="The target language.")
@recogniser_option
@translator_option
@detector_option
@careful_option
@false_alarms_option
@glossary_option
@option("--speak", type=PATH, metavar="OUT.wav", help="Say the translation into this file.")
@option("--voice", metavar="NAME", help="For --speak: a Piper voice, such as de_DE-thorsten-medium, or its .onnx file.")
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
    glossary: Path | None,
    speak: Path | None,
    voice: str | None,
    ray: str | None,
    as_json: bool,
) -> None:
    """Translate English speech, and flag what was probably misheard.

    AUDIO is recordings, or - to follow a live stream on standard input.
    """
    if not (audio or manifest):
        raise click.UsageError("name some recordings, or a --manifest")
    if (is_live := STANDARD_STREAM in audio) and (len(audio) > 1 or manifest or ray):
        raise click.UsageError("a live stream goes with no other recording, and not with --ray")
    if bool(speak) != bool(voice):
        raise click.UsageError("--speak and --voice go together")
    chosen = choose_detector(detector, careful, recogniser)
    from cslt.app import translating

    loop = translating.Loop(to, recogniser, translator, chosen, false_alarms, read_glossary(glossary))
    recordings = translating.list_recordings(audio, manifest)
    results = translating.of_standard_input(loop) if is_live else translating.of_recordings(recordings, loop, ray)
    with ExitStack() as stack:
        say = None
        if speak and voice:
            with needing_extra("speak"):
                from cslt.app.speaking import speaking

            refuse_collisions((recording.file for recording in recordings), [speak])
            say = stack.enter_context(speaking(speak, voice, is_live))
        if not translating.write_results(results, as_json, say):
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
    with needing_extra("train"):
        from cslt.app.evaluating import of_detector, report
        from detectors import Detector

    judge = Detector.load(chosen, false_alarms=false_alarms)
    report(lambda: of_detector(judge, data, degrade, without), plot, as_json)


@evaluate.command("questions")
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
    with needing_extra("train"):
        from cslt.app.evaluating import report_questions

    report_questions(chosen, manifest, plot, as_json)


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


cli.add_command(server_command.serve)
cli.add_command(detector_commands.flag)
cli.add_command(detector_commands.train_detector)
cli.add_command(detector_commands.export)
cli.add_command(simulator_commands.simulate)
cli.add_command(simulator_commands.fit_simulator)
cli.add_command(simulator_commands.noise)
cli.add_command(translator_commands.setup_fairseq)
cli.add_command(translator_commands.train_translator)
evaluate.add_command(simulator_commands.evaluate_simulator)
evaluate.add_command(translator_commands.evaluate_translator)
evaluate.add_command(translator_commands.evaluate_robustness)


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

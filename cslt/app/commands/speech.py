"""The commands that listen to recordings."""

import sys
from contextlib import ExitStack
from pathlib import Path

import click
from click import argument, option

from cslt._internal.writing import STANDARD_STREAM, refuse_collisions
from cslt.app.commands.options import (
    PATH,
    careful_option,
    choose_detector,
    detector_option,
    device_option,
    false_alarms_option,
    glossary_option,
    json_option,
    ray_option,
    recogniser_option,
    translator_option,
)
from cslt.app.extras import requires_extra
from cslt.formats.tables import read_list
from cslt.values import Device


@click.command()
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
@device_option
@ray_option
@option("--out", type=PATH, help="Write JSON Lines to this file. If the run stops, the same command resumes it.")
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
    device: Device,
    ray: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Translate English speech, and flag what was probably misheard.

    AUDIO is recordings, or - to follow a live stream on standard input.
    """
    if not (audio or manifest):
        raise click.UsageError("name some recordings, or a --manifest")
    if (is_live := STANDARD_STREAM in audio) and (len(audio) > 1 or manifest or ray):
        raise click.UsageError("a live stream goes with no other recording, and not with --ray")
    if out and (is_live or speak):
        raise click.UsageError("--out goes with neither a live stream nor --speak; use --json")
    if ray and device != "cpu":
        raise click.UsageError("--ray runs on CPUs")
    if bool(speak) != bool(voice):
        raise click.UsageError("--speak and --voice go together")
    chosen = choose_detector(detector, careful, recogniser)
    from cslt.app import translating
    from cslt.app.loop import Loop

    loop = Loop(to, recogniser, translator, chosen, false_alarms, read_list(glossary), device)
    recordings = translating.list_recordings(audio, manifest)
    refuse_collisions([manifest, glossary, *loop.model_files, *(each.file for each in recordings)], [out, speak])
    if out and out != STANDARD_STREAM:
        translating.save_results(recordings, loop, ray, out)
        return
    results = translating.of_standard_input(loop) if is_live else translating.of_recordings(recordings, loop, ray)
    with ExitStack() as stack:
        say = None
        if speak and voice:
            with requires_extra("speak"):
                from cslt.app.speaking import speaking

            say = stack.enter_context(speaking(speak, voice, is_live))
        if not translating.print_results(results, as_json or bool(out), say):
            sys.exit(1)


@click.command()
@argument("audio", type=PATH)
@option("--out", type=PATH, required=True, help="The TextGrid to write.")
@option("--text", help="The words to check. [default: those recognised]")
def boundaries(audio: Path, out: Path, text: str | None) -> None:
    """Write words, phones and boundary posteriors for Praat."""
    from cslt.app.annotating import write_boundaries

    write_boundaries(audio, text, out)

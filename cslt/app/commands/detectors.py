"""The commands that flag other recognisers' transcripts, and train and export detectors."""

import sys
from pathlib import Path

import click
from click import argument, option

from cslt._internal.writing import refuse_collisions
from cslt.app.commands.options import (
    PATH,
    device_option,
    false_alarms_option,
    glossary_option,
    json_option,
    translator_option,
)
from cslt.app.extras import requires_extra
from cslt.formats.tables import read_list
from cslt.memory import collect_seldom
from cslt.values import Device

FORMATS = ("json", "ctm", "textgrid", "vtt", "html")


@click.command()
@argument("transcripts", type=PATH, nargs=-1, required=True)
@option("--audio", type=PATH, help="The recording, or a folder of recordings named by id.")
@option("--to", metavar="CODE", help="Translate into this language too.")
@translator_option
@device_option
@option("--detector", metavar="FILE", help="An ONNX file. [default: the general one]")
@false_alarms_option
@option("--alternatives", is_flag=True, help="Search for what each span might have been: much slower.")
@glossary_option
@option("--out", type=PATH, help="A .jsonl, .ctm, .TextGrid, .vtt or .html file. [default: standard output]")
@option("--format", "kind", type=click.Choice(FORMATS, case_sensitive=False), help="[default: by the name of --out]")
@json_option
def flag(
    transcripts: tuple[Path, ...],
    audio: Path | None,
    to: str | None,
    translator: str | None,
    device: Device,
    detector: str | None,
    false_alarms: float | None,
    alternatives: bool,
    glossary: Path | None,
    out: Path | None,
    kind: str | None,
    as_json: bool,
) -> None:
    """Flag the likely errors in what another recogniser wrote.

    TRANSCRIPTS are files from Whisper, Vosk, Amazon, Google, Azure, IBM, Deepgram, AssemblyAI or Speechmatics, or CTM,
    JSON Lines of id and words, or plain text; - is standard input.
    """
    if translator and not to:
        raise click.UsageError("--translator needs --to")
    if as_json and kind not in (None, "json"):
        raise click.UsageError(f"choose --json or --format {kind}")
    if not audio:
        collect_seldom()
    from cslt.app.flagging import Flagger, flag_files, offering_alternatives

    refuse_collisions([*transcripts, audio, glossary, Path(detector) if detector else None], [out])
    flagger = Flagger(detector, false_alarms, audio, to, translator, device)
    chosen = offering_alternatives(flagger, read_list(glossary)) if alternatives or glossary else flagger
    if not flag_files(transcripts, chosen, out, "json" if as_json else kind):
        sys.exit(1)


@click.command("train-detector")
@argument("data", type=PATH, nargs=-1, required=True)
@option("--out", type=PATH, required=True, help="The ONNX file to write.")
@option("--recogniser", metavar="NAME", help="For audio, as for translate. [default: openai/whisper-base.en]")
def train_detector(data: tuple[Path, ...], out: Path, recogniser: str | None) -> None:
    """Train a detector on your own data.

    DATA is transcripts with references: JSON Lines with reference and words, CTM with STM, or vendors' files beside
    text files. Or it is audio with references: a NeMo manifest, a Kaldi folder or a Common Voice TSV. Interrupted
    work resumes.
    """
    with requires_extra("train"):
        from cslt.app.training import train

    train(data, out, recogniser)


@click.command()
@option(
    "--detector", default="general", show_default=True, metavar="FILE", help="An ONNX file, or a shipped one's name."
)
@option("--out", type=PATH, required=True, help="The ONNX file to write.")
def export(detector: str, out: Path) -> None:
    """Write a detector as one ONNX file, to run without Python."""
    from detectors import Detector

    loaded = Detector.load(detector)
    loaded.save(out)
    takes = "words, confidence, start, end" if loaded.card.is_self_contained else "features"
    print(f"cslt: wrote {out}; it takes {takes} and lengths; flag p_error over {loaded.threshold:.3f}", file=sys.stderr)

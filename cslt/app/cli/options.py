"""Options that several commands share."""

from pathlib import Path

import click
from click import option

PATH = click.Path(path_type=Path, readable=False)  # whoever opens it says what is wrong, and a batch goes on
COUNT = click.IntRange(min=1)

as_json = option("--json", "as_json", is_flag=True, help="Write JSON.")
translator = option("--translator", metavar="NAME", help="A translator's name or folder. [default: chosen by --to]")
false_alarms = option(
    "--false-alarms",
    type=click.FloatRange(0, 1),
    help="The share of correct words to flag. [default: at most 15% of correct utterances]",
)
ray = option("--ray", metavar="ADDRESS", help="Spread the work over this Ray cluster, or auto, or local.")
recogniser = option(
    "--recogniser", metavar="NAME", help="A Whisper's name or folder, or sphinx. [default: openai/whisper-base.en]"
)
detector = option("--detector", metavar="FILE", help="An ONNX file. [default: the recogniser's shipped one]")
careful = option("--careful", is_flag=True, help="Ask two more models for an opinion: slower, and finds more.")
device = option(
    "--device",
    type=click.Choice(["cpu", "cuda"]),
    default="cpu",
    show_default=True,
    help="Where the recogniser and the translator run.",
)
threads = option("--threads", type=COUNT, help="The cores to use. [default: all]")
glossary = option("--glossary", type=PATH, help="Names and terms to offer as alternatives, one on each line.")
simulator = option(
    "--simulator", default="general", show_default=True, help="general, whisper, conventional, or a fitted one's file."
)
method = option(
    "--method",
    default="lexical",
    show_default=True,
    help="Or Serai et al.'s confmat, confmat-sampled, seq2seq, seq2seq-sampled or combined.",
)
guesses = option("-n", "count", type=COUNT, default=100, show_default=True, help="Guesses for each line.")
seed = option("--seed", default=0, show_default=True, help="The same seed gives the same output.")


def choose_detector(detector: str | None, careful: bool, recogniser: str | None) -> str:
    if careful and (detector or recogniser == "sphinx"):
        raise click.UsageError(
            "--careful chooses a detector for Whisper, so it goes with neither --detector nor sphinx"
        )
    return detector or ("careful" if careful else "default")

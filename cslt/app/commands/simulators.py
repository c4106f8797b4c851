"""The commands that simulate errors and add noise."""

from pathlib import Path

import click
from click import argument, option

from cslt._internal.executor import keep_blas_to_one_thread
from cslt.app.commands.options import COUNT, PATH, json_option, ray_option

simulator_option = option(
    "--simulator", default="general", show_default=True, help="general, whisper, conventional, or a fitted one's file."
)
method_option = option(
    "--method",
    default="lexical",
    show_default=True,
    help="Or Serai et al.'s confmat, confmat-sampled, seq2seq, seq2seq-sampled or combined.",
)
vocabulary_option = option("--vocabulary", type=PATH, help="Further words that the recogniser can write.")
text_option = option("--text", "sentences", type=PATH, help="Sentences for its vocabulary and language model.")
guesses_option = option("-n", "count", type=COUNT, default=100, show_default=True, help="Guesses for each line.")
seed_option = option("--seed", default=0, show_default=True, help="The same seed gives the same output.")


@click.command()
@argument("text")
@guesses_option
@method_option
@simulator_option
@vocabulary_option
@text_option
@seed_option
@json_option
def simulate(
    text: str,
    count: int,
    method: str,
    simulator: str,
    vocabulary: Path | None,
    sentences: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """List the likeliest mishearings of each line.

    TEXT is a file, - for standard input, or a sentence.
    """
    keep_blas_to_one_thread()
    from cslt.app import simulating

    simulating.simulate(simulating.load_simulator(simulator, method, vocabulary, sentences), text, count, seed, as_json)


@click.command("fit-simulator")
@argument("pairs", type=PATH, nargs=-1, required=True)
@option("--out", type=PATH, required=True, help="The file to write.")
def fit_simulator(pairs: tuple[Path, ...], out: Path) -> None:
    """Learn a recogniser's errors.

    PAIRS are TSV, CSV or JSON Lines with a reference and a hypothesis, NeMo manifests with text and pred_text, or two
    line-aligned files: references, then hypotheses.
    """
    from cslt.app import simulating

    simulating.fit_simulator(pairs, out)


@click.command()
@argument("source", type=PATH)
@argument("target", type=PATH, required=False)
@option("--out", type=PATH, metavar="PREFIX", help="train.en gives PREFIX.en. [default: standard output]")
@option("--wer", default=0.1, show_default=True, help="The word error rate to reach.")
@option("--copies", type=COUNT, default=1, show_default=True, help="Noisy passes over the corpus.")
@option("--keep-clean", is_flag=True, help="Write a pass without noise first.")
@option(
    "--style",
    type=click.Choice(["written", "spoken"]),
    default="written",
    show_default=True,
    help="Spoken is lower-case and unpunctuated, with numbers in words.",
)
@option("--column", type=COUNT, help="The English column of a table. [default: the one so headed, or 1]")
@option("--edits", type=PATH, help="Write the errors made to this JSON Lines file.")
@option("--jobs", type=COUNT, help="Worker processes. [default: one for each core, up to 8]")
@ray_option
@seed_option
@method_option
@simulator_option
def noise(
    source: Path,
    target: Path | None,
    out: Path | None,
    wer: float,
    copies: int,
    keep_clean: bool,
    style: str,
    column: int | None,
    edits: Path | None,
    jobs: int | None,
    ray: str | None,
    seed: int,
    method: str,
    simulator: str,
) -> None:
    """Make noisy parallel data.

    SOURCE is English text, a TSV or a CSV, or - for standard input. TARGET is its translation, line by line. Either
    may be gzipped.
    """
    from cslt.app.noising import add_noise
    from cslt.app.simulating import load_simulator
    from simulators.noise.bitext import Files
    from simulators.noise.lines import Noise

    files = Files(source, target, out or Path("-"), edits, column and column - 1)
    settings = Noise(wer, seed, "spoken" if style == "spoken" else "written")
    add_noise(files, load_simulator(simulator, method), settings, copies, keep_clean, jobs, ray)


@click.command("simulator")
@argument("pairs", type=PATH, nargs=-1, required=True)
@guesses_option
@method_option
@simulator_option
@option("--every", type=COUNT, default=1, help="Take only each nth pair.")
@json_option
def evaluate_simulator(
    pairs: tuple[Path, ...], count: int, method: str, simulator: str, every: int, as_json: bool
) -> None:
    """Count the real errors that a simulator foresees.

    PAIRS are as for fit-simulator.
    """
    from cslt.app import simulating

    simulating.evaluate_simulator(simulating.load_simulator(simulator, method), pairs, count, every, as_json)

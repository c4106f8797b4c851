"""`cslt simulate`: list the likeliest mishearings of each line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click import argument, option

from cslt._internal import progress
from cslt.app.cli import options
from cslt.app.cli.options import PATH
from cslt.app.cli.output import printable, write_json, write_line
from cslt.app.cli.process import keep_blas_to_one_thread, requires_extra, tune_for_text
from cslt.errors import naming
from cslt.formats.tables import read_list, read_texts

if TYPE_CHECKING:
    from simulators import Simulator

FILE_NAME = re.compile(r"\S*(?:/\S*|\w\.[A-Za-z]+)|.*\.(?:txt|tsv|csv|jsonl|gz)")


@click.command()
@argument("text")
@options.guesses
@options.method
@options.simulator
@option("--vocabulary", type=PATH, help="Further words that the recogniser can write.")
@option("--text", "sentences", type=PATH, help="Sentences for its vocabulary and language model.")
@options.seed
@options.as_json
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
    from cslt._internal.executor import Cores, parallel_map

    guess = partial(_guesses, load_simulator(simulator, method, vocabulary, sentences), count, seed)
    tune_for_text()
    workers = 1 if text == "-" else Cores.of().processes  # a line that was typed is answered before the next is read
    results = parallel_map(guess, _lines(text), workers, "fork")
    for line, hypotheses in progress.track(results, "simulating", None):
        if as_json:
            write_json({"text": line, "hypotheses": hypotheses})
        else:
            write_line("\n".join([printable(line), *(f"{n:>5}  {each}" for n, each in enumerate(hypotheses, 1)), ""]))


def load_simulator(name: str, method: str, vocabulary: Path | None = None, text: Path | None = None) -> Simulator:
    from simulators import Simulator

    words, sentences = read_list(vocabulary), read_list(text)
    with requires_extra("transducers"):
        return Simulator.load(name, method=method, vocabulary=words, text=sentences)


def _guesses(simulator: Simulator, count: int, seed: int, placed: tuple[str, str]) -> tuple[str, list[str]]:
    place, line = placed
    with naming(place):
        return line, simulator.hypotheses(line, count, seed=seed)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """A name such as "dev.txt" or "data/dev" is taken for a file even if there is none, so that a typo is refused."""
    if text == "-" or os.path.isfile(text) or FILE_NAME.fullmatch(text):
        return read_texts(Path(text))
    return iter([("the text", text)])

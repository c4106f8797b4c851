"""`cslt simulate`, `cslt fit-simulator` and `cslt evaluate simulator`."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cslt import InputError
from cslt._internal import progress
from cslt._internal.executor import PROCESSES, worker_map
from cslt._internal.writing import atomic_file, refuse_collisions
from cslt.app.extras import requires_extra
from cslt.app.output import printable, write_json, write_line
from cslt.errors import naming
from cslt.formats.pairs import read_pairs, read_texts
from cslt.formats.tables import read_list
from cslt.memory import collect_seldom
from simulators import Simulator
from simulators.metrics import recall

FILE_NAME = re.compile(r"\S*(?:/\S*|\w\.[A-Za-z]+)|.*\.(?:txt|tsv|csv|jsonl|gz)")


def load_simulator(name: str, method: str, vocabulary: Path | None = None, text: Path | None = None) -> Simulator:
    words, sentences = read_list(vocabulary), read_list(text)
    with requires_extra("transducers"):
        return Simulator.load(name, method=method, vocabulary=words, text=sentences)


def simulate(simulator: Simulator, text: str, count: int, seed: int, as_json: bool) -> None:
    collect_seldom()
    workers = 1 if text == "-" else PROCESSES  # a line that was typed is answered before the next is read
    results = worker_map(partial(_guesses, simulator, count, seed), _lines(text), workers)
    for line, hypotheses in progress.track(results, "simulating", None):
        if as_json:
            write_json({"text": line, "hypotheses": hypotheses})
        else:
            write_line("\n".join([printable(line), *(f"{n:>5}  {each}" for n, each in enumerate(hypotheses, 1)), ""]))


def fit_simulator(paths: Sequence[Path], out: Path) -> None:
    refuse_collisions(paths, [out])
    collect_seldom()
    with atomic_file(out) as draft:
        pairs = list(read_pairs(paths))
        with naming(", ".join(map(str, paths))):
            model = Simulator.load().fit(pairs).model
        draft.write_bytes(model.to_bytes())
    facts = model.fitted_on["adapted_to"]
    left_out = f"; {facts['left_out']:,} left out as empty or out of step" if facts["left_out"] else ""
    print(
        f"{out}: {facts['pairs']:,} pairs, with {facts['word_error_rate']:.1%} of words wrong{left_out}",
        file=sys.stderr,
    )


def evaluate_simulator(simulator: Simulator, paths: Sequence[Path], count: int, every: int, as_json: bool) -> None:
    pairs = list(read_pairs(paths))[::every]
    with naming(", ".join(map(str, paths))):
        if not pairs:
            raise InputError("there are no pairs of reference and hypothesis")
        guesses = (simulator.hypotheses(said, count) for said, _ in progress.track(pairs, "simulating", len(pairs)))
        figures = recall(pairs, guesses)
    if as_json:
        print(json.dumps({name: figure._asdict() for name, figure in figures.items()}))
        return
    print(f"{'':<20}{'value':>6}   95% interval over {len(pairs):,} sentences")
    for name, (value, low, high) in figures.items():
        print(f"{name:<20}{value:6.3f}   {low:6.3f} to {high:6.3f}")


def _guesses(simulator: Simulator, count: int, seed: int, placed: tuple[str, str]) -> tuple[str, list[str]]:
    place, line = placed
    with naming(place):
        return line, simulator.hypotheses(line, count, seed=seed)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """A name such as "dev.txt" or "data/dev" is taken for a file even if there is none, so that a typo is refused."""
    if text == "-" or os.path.isfile(text) or FILE_NAME.fullmatch(text):
        return read_texts(Path(text))
    return iter([("the text", text)])

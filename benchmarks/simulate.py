"""Time 100 guesses by each method, for sentences of several lengths, and time fitting.

python benchmarks/simulate.py PAIRS [--fit PAIRS...]
"""

import argparse
import subprocess
import sys
import tempfile
from itertools import chain, islice
from pathlib import Path
from statistics import median
from time import perf_counter

from cslt.formats.tables import read_pairs
from cslt.text.tokens import tokenise_transcript
from simulators import Simulator
from simulators.methods import DEFAULT_METHOD, METHODS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pairs", type=Path)
parser.add_argument("--fit", type=Path, nargs="+", default=[])
arguments = parser.parse_args()
running = chain.from_iterable(tokenise_transcript(said) for said, _ in read_pairs([arguments.pairs]))


def seconds(function, *inputs):
    start = perf_counter()
    function(*inputs)
    return perf_counter() - start


def command(*words):
    subprocess.run([sys.executable, "-m", "cslt", *words], check=True, stdout=subprocess.DEVNULL)


for method in METHODS:
    simulator = Simulator.load(method=method)
    simulator.hypotheses("nothing is timed until it is loaded")
    for length in (15, 60, 240) if method == DEFAULT_METHOD else (15, 60) if method == "confmat-sampled" else (15,):
        texts = [" ".join(islice(running, length)) for _ in range((600 if method == DEFAULT_METHOD else 60) // length)]
        times = [seconds(simulator.hypotheses, text) for text in texts]
        print(
            f"{method:<16} {length:>3} words: median {1000 * median(times):6.0f} ms, most {1000 * max(times):6.0f} ms"
        )

print(f"cslt simulate, one sentence with start-up: {seconds(command, 'simulate', 'the weld is cracked'):.1f} s")
if arguments.fit:
    with tempfile.TemporaryDirectory() as folder:
        print(f"cslt fit-simulator: {seconds(command, 'fit-simulator', *arguments.fit, '--out', f'{folder}/s'):.0f} s")

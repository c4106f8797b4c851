"""Time noise beside nlpaug's SpellingAug (pip install nlpaug), and watch memory on a long corpus.

python benchmarks/noise.py TABLE [--lines 1000000 10000000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter

from cslt.formats.table import read_columns

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", type=Path)
parser.add_argument("--lines", type=int, nargs="+", default=[1_000_000])
arguments = parser.parse_args()
sentences = [text for [text] in read_columns(arguments.table, ("en", "reference"))]


def rate_in_python(noise):
    start = perf_counter()
    for text in sentences:
        noise(text)
    return len(sentences) / (perf_counter() - start)


def command(path, jobs):
    """Seconds with start-up, and the largest process's peak memory in MB."""
    start = perf_counter()
    words = [sys.executable, "-m", "cslt", "noise", path, "--jobs", str(jobs)]
    _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


# The commands go first: a child's peak memory starts from its parent's, and nlpaug's is large.
commands = {}
with tempfile.TemporaryDirectory() as folder:
    for lines in arguments.lines:
        with (path := Path(folder, "corpus.en")).open("w", encoding="utf-8") as file:
            file.writelines(f"{text}\n" for text in islice(cycle(sentences), lines))
        commands |= {(lines, jobs): command(path, jobs) for jobs in (1, 2)}

theirs = rate_in_python(import_module("nlpaug.augmenter.word").SpellingAug(aug_p=0.1).augment)
print(f"{'nlpaug':<44}{theirs:9,.0f} sentences/s")
simulator = import_module("simulators").Simulator.load()
for job in ("Simulator.noise, meeting each word anew", "Simulator.noise, a second pass"):
    ours = rate_in_python(simulator.noise)
    print(f"{job:<44}{ours:9,.0f} sentences/s   {ours / theirs:.2f}x")
for (lines, jobs), (seconds, memory) in commands.items():
    job, ours = f"cslt noise --jobs {jobs}, {lines:,} lines", lines / seconds
    print(f"{job:<44}{ours:9,.0f} sentences/s   {ours / theirs:.2f}x   {memory:.0f} MB")

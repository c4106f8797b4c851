"""Run `cslt train-detector` on ever more of a corpus, and score each detector with `cslt evaluate detector`.

python benchmarks/learning_curve.py TRAIN.jsonl.gz DEV.jsonl.gz [--minutes 10 60 600 inf]

Each training set is the start of TRAIN. An utterance lasts from the start of its first word to the end of its last.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import tempfile
from bisect import bisect
from itertools import accumulate
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("train", type=Path)
parser.add_argument("dev", type=Path)
parser.add_argument("--minutes", type=float, nargs="+", default=[10, 60, 600, float("inf")])
arguments = parser.parse_args()


def cslt(*words):
    return subprocess.check_output([sys.executable, "-m", "cslt", *words], text=True)


def minutes_of(line):
    words = json.loads(line)["words"]
    return (words[-1]["end"] - words[0]["start"]) / 60 if words else 0


def report(name, misheard, figures):
    cells = (
        "{} {value:.3f} [{low:.3f}, {high:.3f}]".format(figure, **figures[figure])
        for figure in ("detected", "missed_ratio", "nce")
        if figure in figures
    )
    print(f"{name:<16}{misheard:>16}", *cells, sep="   ", flush=True)


lines = gzip.decompress(arguments.train.read_bytes()).splitlines(keepends=True)
elapsed = list(accumulate(map(minutes_of, lines)))
with tempfile.TemporaryDirectory() as folder:
    train, detector = Path(folder, "train.jsonl"), Path(folder, "detector.onnx")
    for minutes in arguments.minutes:
        count = bisect(elapsed, minutes)
        train.write_bytes(b"".join(lines[:count]))
        misheard = re.search(r"([\d,]+) were misheard", cslt("train-detector", train, "--out", detector))[1]
        figures = json.loads(cslt("evaluate", "detector", arguments.dev, "--detector", detector, "--json"))
        report(f"{elapsed[count - 1]:,.0f} minutes", f"{misheard} misheard", figures["p_error"])
report("confidence", "", figures["confidence"])

"""Count with jiwer the errors that `cslt noise` makes: their rate, and their kinds beside a real recogniser's.

python benchmarks/noise.py TABLE... [--fit TRAIN_PAIRS DEV_PAIRS]

Each is a gzipped TSV, with a column `en` or `reference`; pairs have a `hypothesis` too. With --fit, a simulator is
fitted to the training pairs, and adds noise to the dev references at the dev hypotheses' error rate.
"""

import argparse
import csv
import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer

RATES = (0.05, 0.1, 0.2, 0.4)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tables", type=Path, nargs="+")
parser.add_argument("--fit", type=Path, nargs=2, metavar=("TRAIN_PAIRS", "DEV_PAIRS"))
arguments = parser.parse_args()
normalise = EnglishTextNormalizer()


def cslt(*words, text=None):
    return subprocess.check_output([sys.executable, "-m", "cslt", *words], input=text, encoding="utf-8")


def column(table, *names):
    with gzip.open(table, "rt", encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        name = next(name for name in names if name in rows.fieldnames)
        return [row[name] for row in rows]


def noisy(lines, rate, *options):
    return cslt("noise", "-", "--wer", str(rate), *options, text="\n".join(lines)).split("\n")[:-1]


def count(references, hypotheses):
    return jiwer.process_words(list(map(normalise, references)), list(map(normalise, hypotheses)))


def report(name, counts):
    kinds = {kind: getattr(counts, kind) for kind in ("substitutions", "deletions", "insertions")}
    shares = ", ".join(f"{number / sum(kinds.values()):.0%} {kind}" for kind, number in kinds.items())
    print(f"{name:<48}WER {counts.wer:5.1%}: {shares}", flush=True)


for table in arguments.tables:
    lines = column(table, "en", "reference")
    for rate in RATES:
        report(f"{table.name}, asked for {rate:.0%}", count(lines, noisy(lines, rate)))

if arguments.fit:
    train, dev = arguments.fit
    references = column(dev, "reference")
    report("the recogniser", real := count(references, column(dev, "hypothesis")))
    with tempfile.TemporaryDirectory() as folder:
        cslt("fit-simulator", train, "--out", simulator := Path(folder, "fitted.sim"))
        report("the fitted simulator", count(references, noisy(references, real.wer, "--simulator", simulator)))

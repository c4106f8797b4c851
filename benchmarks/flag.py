"""Time the self-contained detector: one utterance in onnxruntime alone, and a large file through the command.

python benchmarks/flag.py TRANSCRIPTS.jsonl [--detector FILE]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from timeit import repeat

import numpy as np

from cslt._internal.model_file import open_runtime
from cslt.formats.transcripts import read_transcripts
from detectors import Detector
from detectors.runtime import transcript_inputs

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("transcripts", type=Path)
parser.add_argument("--detector", default="general")
arguments = parser.parse_args()
utterances = [each.words for each in read_transcripts(arguments.transcripts)]
words = sum(map(len, utterances))
detector = Detector.load(arguments.detector)

with tempfile.TemporaryDirectory() as folder:
    detector.save(path := Path(folder, "detector.onnx"))
    size, session = path.stat().st_size, open_runtime(path.read_bytes())
inputs = [
    {name: values[None] for name, values in transcript_inputs(each).items()} | {"lengths": np.array([20], np.int64)}
    for each in utterances
    if len(each) == 20
]
remaining = iter(inputs)
latency = median(repeat(lambda: session.run(None, next(remaining)), number=1, repeat=len(inputs)))
print(f"{size / 1e6:.1f} MB; 20 words on one thread in {1000 * latency:.2f} ms")

start = perf_counter()
command = [sys.executable, "-m", "cslt", "flag", arguments.transcripts, "--json", "--detector", arguments.detector]
subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
print(f"cslt flag --json: {words / (perf_counter() - start):,.0f} words/s, with start-up")

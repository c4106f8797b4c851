"""Peak memory and word error rate on one long recording, made by joining a manifest's clips.

python benchmarks/long_recording.py MANIFEST [--minutes 60]
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import wave
from itertools import cycle
from pathlib import Path
from time import perf_counter

from cslt.audio.reading import read_samples
from cslt.formats.manifest import read_manifest
from cslt.text.alignment import find_errors
from cslt.values import SAMPLE_RATE

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("manifest", type=Path)
parser.add_argument("--minutes", type=float, default=60)
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    path, said = Path(folder, "long.wav"), []
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for recording in cycle(read_manifest(arguments.manifest)):
            if file.getnframes() >= arguments.minutes * 60 * SAMPLE_RATE:
                break
            file.writeframes((read_samples(recording.audio).clip(-1, 1) * 32767).astype("<i2"))
            said.append(recording.text)
    start = perf_counter()
    output = subprocess.check_output([sys.executable, "-m", "cslt", "translate", "--json", path])

print(f"{arguments.minutes:g} minutes of audio in {perf_counter() - start:.0f} s")
print(f"peak memory {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9:.2f} GB")
heard = [word["word"] for word in json.loads(output)["words"]]
wrong = find_errors(" ".join(said), heard).wrong
print(f"{len(' '.join(said).split())} words said, {len(heard)} heard, {wrong.count(True)} of them wrong")

"""Run each job at a usual size and at ten times that, under caps on memory and time. Linux only.

python benchmarks/scale.py MANIFEST TRANSCRIPTS TABLE [--only JOB...]

The larger run is killed if a process passes the job's memory, or if it takes over 15 times as long as the smaller.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter, sleep

import peers
from recordings import write_joined

from cslt.formats.corpora import read_manifest
from cslt.formats.tables import read_columns
from cslt.formats.text import read_json_lines

MOST_SLOWDOWN = 15

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
for name in ("manifest", "transcripts", "table"):
    parser.add_argument(name, type=Path)
parser.add_argument("--only", nargs="+")
arguments = parser.parse_args()
sentences = [text for [text] in read_columns(arguments.table, "en")]
utterances = [record["words"] for _, record in read_json_lines(arguments.transcripts)]


def recording(path, minutes):
    write_joined((each.audio for each in cycle(read_manifest(arguments.manifest))), path, 60 * minutes)


def corpus(path, lines):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in islice(cycle(sentences), lines))


def long_line(path, characters):
    path.write_text(" ".join(sentences)[:characters], "utf-8")


def transcripts(path, count):
    with path.open("w") as file:
        file.writelines(json.dumps({"words": words}) + "\n" for words in islice(cycle(utterances), count))


def long_transcript(path, count):
    path.write_text(json.dumps({"words": list(islice(cycle(word for words in utterances for word in words), count))}))


JOBS = {  # the command, its input, the usual size and its unit, and the cap in MB
    "recording": ("translate --json", recording, 6, "minutes", 1500),
    "transcripts": ("flag --json", transcripts, 6_000, "utterances", 1000),
    "transcript": ("flag --json", long_transcript, 100_000, "words", 2000),
    "corpus": ("noise --jobs 1", corpus, 1_000_000, "lines", 500),
    "corpus-2": ("noise --jobs 2", corpus, 1_000_000, "lines", 500),
    "line": ("noise", long_line, 100_000, "characters", 500),
    "sentence": ("simulate --json", long_line, 1_000, "characters", 1000),
}


def peak_of(process):
    """In MB, of it or its largest worker. The kernel's count for a child would start from this script's own."""
    try:
        workers = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    except OSError:
        return 0
    return max([int(found[1]) * 1024 / 1e6 if found else 0, *map(peak_of, workers)])


def capped(command, path, most_memory, most_seconds):
    start, peak = perf_counter(), 0
    words = [sys.executable, "-m", "cslt", *command.split(), path]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_of(process.pid))
            if peak > most_memory or perf_counter() - start > most_seconds:
                process.kill()
            sleep(0.02)
    return perf_counter() - start, peak, process.returncode


def nlpaug_rate():
    noise, start = peers.noise(), perf_counter()
    return len(noise("\n".join(sentences).encode())) / (perf_counter() - start)


failures = 0
with tempfile.TemporaryDirectory() as folder:
    for job in arguments.only or JOBS:
        command, write, usual, unit, most_memory = JOBS[job]
        allowed = float("inf")
        for size in (usual, 10 * usual):
            write(path := Path(folder, "input.txt" if write is long_line else "input"), size)
            seconds, peak, status = capped(command, path, most_memory, allowed)
            verdict = f"FAILED with status {status}" if status else f"within {most_memory:,} MB"
            print(f"{command:<18}{size:>12,} {unit:<12}{seconds:8.1f} s{peak:8,.0f} MB   {verdict}", flush=True)
            allowed, failures = MOST_SLOWDOWN * seconds, failures + bool(status)
        if job == "corpus":
            print(f"  nlpaug, without start-up, would take {size / nlpaug_rate():.1f} s", flush=True)
sys.exit(bool(failures))

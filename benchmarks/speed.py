"""Time every feature through Python, the command line and HTTP, on small and large input, beside its peer. Linux only.

python benchmarks/speed.py MANIFEST TRANSCRIPTS TABLE [--only FEATURE...]

The recordings and the transcripts need references, and the table a column `en`. The command line's times include
start-up. Python's and HTTP's are of a process that has loaded its models, on input that it has not met.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median
from time import perf_counter

import httpx
import peers
import pycrfsuite
from features import FEATURES
from recordings import write_joined

from cslt._internal.executor import Cores
from cslt.checkpoints import model_folder
from cslt.formats.corpora import read_manifest
from cslt.formats.tables import read_columns
from cslt.formats.text import read_json_lines
from cslt.recognisers import DEFAULT_RECOGNISER
from cslt.text.alignment import find_errors

CSLT, PEER = [sys.executable, "-m", "cslt"], [sys.executable, peers.__file__]
WARM_UPS, SMALL, COLD_RUNS = 3, 12, 3
LARGE = {"clips": 20, "transcripts": 10_000, "corpus": 150_000, "sentences": 200}
LINES_IN_A_REQUEST = {"transcripts": 5_000, "corpus": 15_000, "sentences": 1}


class Inputs:
    """No item is in two of `warm`, `small` and `large`."""

    def __init__(self, kind, items):
        self.kind, count = kind, WARM_UPS + SMALL + LARGE[kind]
        if len(items) < count:
            sys.exit(f"{count:,} {kind} are needed, and there are {len(items):,}")
        items = items[:: len(items) // count][:count]
        self.warm, self.small, self.large = items[:WARM_UPS], items[WARM_UPS:][:SMALL], items[WARM_UPS + SMALL :]

    def as_files(self, items, lines=None):
        """A clip is a file, and lines are joined."""
        if self.kind == "clips":
            return items
        lines = lines or len(items)
        return [b"\n".join(items[start : start + lines]) for start in range(0, len(items), lines)]


def seconds(function, *arguments):
    start = perf_counter()
    function(*arguments)
    return perf_counter() - start


def small_and_large(work, inputs, large):
    for item in inputs.warm:
        work([item])
    return fmean(seconds(work, [item]) for item in inputs.small), seconds(work, large)


def in_python(load, inputs):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(loaded_and_timed, load, inputs).result()


def loaded_and_timed(load, inputs):
    return small_and_large(load(), inputs, inputs.as_files(inputs.large))


def load_peer(name):
    work = peers.PEERS[name]()
    return lambda files: list(map(work, files))


def run(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def on_command_line(command, inputs, folder):
    def timed(items):
        files = inputs.as_files(items)
        for number, data in enumerate(files):
            (folder / str(number)).write_bytes(data)
        return seconds(run, *command([folder / str(number) for number in range(len(files))]))

    return median(timed([item]) for item in inputs.small[:COLD_RUNS]), timed(inputs.large)


@contextmanager
def serving(*command):
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://127\S+", line)))
            with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def over_http(command, request, inputs):
    """The large input comes from as many clients as there are workers."""
    with serving(*command) as client, ThreadPoolExecutor(Cores.of().workers) as pool:

        def post(data):
            route, options = request(data)
            client.post(route, **options).raise_for_status()

        large = inputs.as_files(inputs.large, LINES_IN_A_REQUEST.get(inputs.kind))
        return small_and_large(lambda files: list(pool.map(post, files)), inputs, large)


def report(job, ours, theirs=None):
    beside = f"{1000 * theirs:12,.2f}{theirs / ours:9.2f}x" if theirs else ""
    print(f"{job:<48}{1000 * ours:12,.2f}{beside}", flush=True)


def compare(name, inputs, folder, peers_times):
    feature, options = FEATURES[name], ["--careful"] * (name == "careful")
    doors = {
        "Python": (
            partial(in_python, feature.load, inputs),
            partial(in_python, partial(load_peer, feature.peer), inputs),
        ),
        "command": (
            partial(on_command_line, lambda paths: [*CSLT, *feature.command(paths)], inputs, folder),
            partial(on_command_line, lambda paths: [*PEER, feature.peer, *paths], inputs, folder),
        ),
        "HTTP": (
            partial(over_http, [*CSLT, "serve", "--port", "0", *options], feature.request, inputs),
            partial(over_http, [*PEER, "serve", feature.peer], lambda data: ("/", {"content": data}), inputs),
        ),
    }
    for door, (ours, theirs) in doors.items():
        if (feature.peer, door) not in peers_times:
            peers_times[feature.peer, door] = theirs()
        for size, *times in zip((1, len(inputs.large)), ours(), peers_times[feature.peer, door], strict=True):
            report(f"{name}, {door}, {size:,}", *times)


def without_peers(clips, records, folder):
    out = folder / "out"
    os.environ["CSLT_CACHE"], cache = str(folder), model_folder(DEFAULT_RECOGNISER).parent
    (folder / "models").symlink_to(cache)  # but no kept work, which would make training instant
    report("--help", median(seconds(run, *CSLT, "--help") for _ in range(5)))
    report("export", seconds(run, *CSLT, "export", "--out", out))
    for sounds in (clips.large[:2], clips.large):
        write_joined(map(BytesIO, sounds), joined := folder / "joined.wav")
        report(f"boundaries, {len(sounds)}", seconds(run, *CSLT, "boundaries", joined, "--out", out))
    for size in (200, 2000):
        chosen = [each | {"hypothesis": " ".join(w["word"] for w in each["words"])} for each in records[:size]]
        (path := folder / "own.jsonl").write_text("\n".join(map(json.dumps, chosen)))
        for command in ("train-detector", "fit-simulator"):
            report(f"{command}, {size:,}", seconds(run, *CSLT, command, path, "--out", out))
    start = perf_counter()
    with serving(*CSLT, "serve", "--port", "0") as client:
        report("serve, until it listens", perf_counter() - start)
        post, transcribing, answering = lambda *a, **k: client.post(*a, **k).raise_for_status(), [], []
        for files in ({"file": sound} for sound in clips.small):
            transcribing.append(seconds(partial(post, "/v1/audio/transcriptions", files=files)))
            answer = {"state": post("/v1/translate", files=files).json()["state"], "first": 0, "last": 0, "text": "Yes"}
            answering.append(seconds(partial(post, "/v1/answer", data=answer, files=files)))
    report("transcribe, HTTP, 1", median(transcribing))
    report("answer, HTTP, 1", median(answering))


def prepare_peers(records, folder):
    """They are given their models' paths, so that they import nothing of cslt's."""
    trainer = pycrfsuite.Trainer(params={"max_iterations": 30, "feature.minfreq": 3}, verbose=False)
    for record in records:
        wrong, _ = find_errors(record["reference"], [word["word"] for word in record["words"]])
        trainer.append(peers.crf_features(record["words"]), ["wrong" if each else "right" for each in wrong])
    trainer.train(crf := str(folder / "crf"))
    whisper, translator = (str(model_folder(name)) for name in (DEFAULT_RECOGNISER, "google-t5/t5-small"))
    os.environ.update(PEER_WHISPER=whisper, PEER_TRANSLATOR=translator, PEER_CRF=crf)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("manifest", "transcripts", "table"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", nargs="+", choices=[*FEATURES, "others"], default=[*FEATURES, "others"])
    arguments = parser.parse_args()
    recordings = list(read_manifest(arguments.manifest))
    records = [record for _, record in read_json_lines(arguments.transcripts) if record["words"]]
    lines = [text.encode() for [text] in read_columns(arguments.table, "en")]
    items = {
        "clips": [recording.file.read_bytes() for recording in recordings],
        "transcripts": [json.dumps({"id": each["id"], "words": each["words"]}).encode() for each in records],
        "corpus": lines,
        "sentences": lines,
    }
    inputs = {kind: Inputs(kind, own) for kind, own in items.items()}
    run(*CSLT, "translate", "--careful", recordings[0].file)  # so that no download or compilation is timed
    run(*CSLT, "simulate", "a tourniquet")
    print(f"{'feature, door, items':<48}{'cslt, ms':>12}{'peer, ms':>12}{'as fast':>10}")
    with tempfile.TemporaryDirectory() as folder:
        prepare_peers(records[:2000], Path(folder))
        peers_times = {}  # two features share a peer
        for name in (name for name in FEATURES if name in arguments.only):
            compare(name, inputs[FEATURES[name].inputs], Path(folder), peers_times)
        if "others" in arguments.only:
            without_peers(inputs["clips"], records, Path(folder))


if __name__ == "__main__":
    main()

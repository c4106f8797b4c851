"""Time HTTP beside the Python call, then load the server with clients, some of which misbehave. Linux only.

python benchmarks/serve.py MANIFEST [--clients 20] [--seconds 300]
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter, sleep

import httpx

from cslt import Pipeline
from cslt.formats.corpora import read_manifest
from detectors import Conversation, Detector

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("manifest", type=Path)
parser.add_argument("--clients", type=int, default=20)
parser.add_argument("--seconds", type=int, default=300)
arguments = parser.parse_args()
clips = [recording.file.read_bytes() for recording in list(read_manifest(arguments.manifest))[::18]]


def timed(call, *given, **named):
    start = perf_counter()
    return call(*given, **named), perf_counter() - start


def overhead(client):
    """Prints it, and returns what Python made of each clip."""
    conversation, expected, added = Conversation(Pipeline(), Detector.load()), {}, []
    for clip in clips * 2:  # the first pass warms both
        reply, in_python = timed(conversation.hear, BytesIO(clip))
        added.append(timed(client.post, "/v1/translate", files={"file": clip})[1] - in_python)
        expected[clip] = reply.to_record()
    print(f"HTTP adds a median of {1000 * median(added[len(clips) :]):.0f} ms", flush=True)
    return expected


def visit(client, expected, random):
    clip, draw = random.choice(clips), random.random()
    is_broken, patience = draw < 0.15, random.uniform(0.005, 1) if draw > 0.85 else 120
    try:
        response = client.post("/v1/translate", files={"file": b"no sound" if is_broken else clip}, timeout=patience)
    except httpx.TimeoutException:
        return "hung up" if patience < 120 else "WRONG"
    if response.status_code == 503:
        sleep(1)
        return "told to wait"
    if is_broken:
        return "broken audio refused" if response.status_code == 422 else "WRONG"
    return "right" if response.is_success and response.json().items() >= expected[clip].items() else "WRONG"


def one_client(address, expected, seed):
    outcomes, random, end = Counter(), Random(seed), perf_counter() + arguments.seconds
    with httpx.Client(base_url=address, trust_env=False) as client:
        while perf_counter() < end:
            outcomes[visit(client, expected, random)] += 1
    return outcomes


with subprocess.Popen([sys.executable, "-m", "cslt", "serve", "--port", "0"], stderr=-1, text=True) as server:
    try:
        address = re.search(r"http\S+", server.stderr.readline())[0]
        expected = overhead(httpx.Client(base_url=address, timeout=120, trust_env=False))
        with ThreadPoolExecutor(arguments.clients) as pool:
            results = [pool.submit(one_client, address, expected, seed) for seed in range(arguments.clients)]
            for _ in range(10):
                sleep(arguments.seconds / 10)
                kilobytes = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
                print(f"{int(kilobytes) * 1024 / 1e6:.0f} MB", end="  ", flush=True)
        print(f"\n{dict(sum((result.result() for result in results), Counter()))}")
    finally:
        server.terminate()

"""Time the flagged loop beside the usual one, each in a process of its own.

python benchmarks/speed.py MANIFEST [--every N]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter

from cslt.formats.manifest import read_manifest

CSLT = [sys.executable, "-m", "cslt"]


def usual_loop():
    from usual_loop import load_loop

    return load_loop()


def flagged_loop(name="default"):
    from cslt import Pipeline
    from detectors import Conversation, Detector

    return Conversation(Pipeline(), Detector.load(name)).hear


def flagged_without_sound():
    """Evidence from the words alone, as a detector whose recipe lists no acoustic source uses."""
    from cslt import Pipeline
    from detectors import Detector

    pipeline, detector = Pipeline(), Detector.load()
    return lambda path: detector.flag_segments([replace(each, clip=None) for each in pipeline.translate(path).segments])


def time_clips(load, paths):
    loop = load()
    loop(paths[0])
    start = perf_counter()
    for path in paths[1:]:
        loop(path)
    return (perf_counter() - start) / max(len(paths) - 1, 1)


def in_new_process(load, paths):
    """Seconds for each clip once warm, and for the whole process."""
    start = perf_counter()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        each = pool.submit(time_clips, load, paths).result()
    return each, perf_counter() - start


def time_command(*arguments):
    start = perf_counter()
    subprocess.run([*CSLT, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - start


def report(job, usual, ours):
    print(f"{job:<44} usual {usual:7.2f} s   cslt {ours:7.2f} s   {usual / ours:.2f}x as fast", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    paths = [recording.audio.resolve() for recording in read_manifest(arguments.manifest)][:: arguments.every]
    time_command("translate", "--careful", paths[0])  # so that no download or conversion is timed

    usual_each, usual_all = in_new_process(usual_loop, paths)
    report("one clip at a time, from Python", usual_each, in_new_process(flagged_loop, paths)[0])
    report("  with --careful", usual_each, in_new_process(partial(flagged_loop, "careful"), paths)[0])
    report("  without acoustic evidence", usual_each, in_new_process(flagged_without_sound, paths)[0])
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "clips.jsonl")
        manifest.write_text("".join(json.dumps({"audio_filepath": str(path)}) + "\n" for path in paths))
        ours_all = time_command("translate", "--json", "--manifest", manifest)
        report(f"a manifest of {len(paths)}, with start-up", usual_all, ours_all)
        report("  with --careful", usual_all, time_command("translate", "--json", "--careful", "--manifest", manifest))
    cold = [(in_new_process(usual_loop, [path])[1], time_command("translate", path)) for path in paths[:3]]
    report("one clip, with start-up", *map(median, zip(*cold, strict=True)))
    print(f"cslt --help: {median(time_command('--help') for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()

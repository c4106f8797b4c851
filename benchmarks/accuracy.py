"""Word error rate beside faster-whisper's, with a paired bootstrap over clips.

python benchmarks/accuracy.py MANIFEST...
"""

import sys
from pathlib import Path

import numpy as np
from usual_loop import load_recogniser

from cslt.audio.reading import duration_of
from cslt.cache import remembered
from cslt.parallel import CORES, ordered_map
from cslt.recognisers import DEFAULT_RECOGNISER
from cslt.text.alignment import differences
from cslt.text.tokens import tokenise_transcript
from detectors.training.corpus import Take, read_takes, recognise


def errors(reference, hypothesis):
    said, heard = tokenise_transcript(reference), tokenise_transcript(hypothesis)
    return sum(max(map(len, difference)) for difference in differences(said, heard))


def recognise_as_usual(takes):
    return ordered_map(load_recogniser(threads=1, workers=CORES), [take.recording.audio for take in takes], CORES)


def report(name, counts):
    words, usual, ours = counts.sum(axis=0)
    resampled = counts[np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))].sum(axis=1)
    low, high = np.percentile(100 * (resampled[:, 2] - resampled[:, 1]) / resampled[:, 0], [2.5, 97.5])
    print(f"{name:<22} usual {usual / words:6.1%}   cslt {ours / words:6.1%}   difference {low:+.1f} to {high:+.1f}")


for manifest in map(Path, sys.argv[1:]):
    takes = read_takes(manifest)
    usual = remembered("recognising with faster-whisper", takes, Take.fingerprint, recognise_as_usual)
    ours = [" ".join(word.text for word in example.words) for example in recognise(takes, DEFAULT_RECOGNISER)]
    references = [take.recording.text for take in takes]
    counts = np.array(
        [
            (len(tokenise_transcript(r)), errors(r, u), errors(r, o))
            for r, u, o in zip(references, usual, ours, strict=True)
        ]
    )
    by_length = np.argsort([duration_of(take.recording.audio) for take in takes])
    report(manifest.parent.name, counts)
    report("  the shortest tenth", counts[by_length[: len(takes) // 10]])
    report("  the longest tenth", counts[by_length[-(len(takes) // 10) :]])

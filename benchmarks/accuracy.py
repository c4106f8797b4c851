"""Word error rate beside faster-whisper's, with a paired bootstrap over clips.

python benchmarks/accuracy.py MANIFEST...
"""

import sys
from pathlib import Path

import numpy as np
from peers import load_recogniser

from cslt._internal.bootstrap import bootstrap
from cslt._internal.cache import cached_map
from cslt._internal.executor import CORES, ordered_map
from cslt.audio.reading import duration_of
from cslt.checkpoints import model_folder
from cslt.recognisers import DEFAULT_RECOGNISER
from cslt.text.alignment import differences
from cslt.text.tokens import tokenise_transcript
from detectors.training.corpus import Take, read_takes, recognise


def errors(reference, hypothesis):
    said, heard = tokenise_transcript(reference), tokenise_transcript(hypothesis)
    return sum(max(map(len, difference)) for difference in differences(said, heard))


def recognise_as_usual(takes):
    recogniser = load_recogniser(str(model_folder(DEFAULT_RECOGNISER)), threads=1, workers=CORES)
    return ordered_map(recogniser, [str(take.recording.audio) for take in takes], CORES)


def report(name, counts):
    words, usual, ours = counts.sum(axis=0)
    more = counts[:, 2] - counts[:, 1]
    _, low, high = bootstrap(lambda drawn: 100 * more[drawn].sum() / counts[drawn, 0].sum(), len(counts), 2000)
    print(f"{name:<22} usual {usual / words:6.1%}   cslt {ours / words:6.1%}   difference {low:+.1f} to {high:+.1f}")


for manifest in map(Path, sys.argv[1:]):
    takes = read_takes(manifest)
    usual = cached_map("recognising with faster-whisper", takes, Take.fingerprint, recognise_as_usual)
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

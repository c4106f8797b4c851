"""Word error rate beside faster-whisper's, with a paired bootstrap over clips.

python benchmarks/accuracy.py MANIFEST...
"""

import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
from peers import load_recogniser

from cslt._internal.bootstrap import bootstrap
from cslt._internal.cache import cached_map
from cslt._internal.executor import Cores, parallel_map
from cslt.audio.reading import duration_of
from cslt.checkpoints import model_folder
from cslt.recognisers import DEFAULT_RECOGNISER
from cslt.text.alignment import differences
from cslt.text.tokens import tokenise_transcript
from cslt.training.recipes import DataFolders
from cslt.values import text_of
from detectors.training.corpus import read_corpus
from detectors.training.recognition import recognise
from detectors.training.settings import CorpusSettings
from detectors.training.utterances import TrainingRecording, by_recording

CORES = Cores.of().count


def errors(reference, hypothesis):
    said, heard = tokenise_transcript(reference), tokenise_transcript(hypothesis)
    return sum(max(map(len, difference)) for difference in differences(said, heard))


def recognise_as_usual(recordings):
    recogniser = load_recogniser(str(model_folder(DEFAULT_RECOGNISER)), threads=1, workers=CORES)
    return parallel_map(recogniser, [str(recording.audio) for recording in recordings], CORES)


def report(name, counts):
    words, usual, ours = counts.sum(axis=0)
    more = counts[:, 2] - counts[:, 1]
    _, low, high = bootstrap(lambda drawn: 100 * more[drawn].sum() / counts[drawn, 0].sum(), len(counts), 2000)
    print(f"{name:<22} usual {usual / words:6.1%}   cslt {ours / words:6.1%}   difference {low:+.1f} to {high:+.1f}")


for manifest in map(Path, sys.argv[1:]):
    recordings = read_corpus(CorpusSettings(manifest=str(manifest)), DataFolders([Path()]))
    usual = cached_map(
        f"recognising with faster-whisper {version('faster-whisper')}",
        recordings,
        TrainingRecording.fingerprint,
        recognise_as_usual,
        "cslt.checkpoints",
    )
    heard = dict(by_recording(recognise(recordings, DEFAULT_RECOGNISER)))
    ours = [text_of(word for segment in heard.get(each, ()) for word in segment.words) for each in recordings]
    references = [recording.text for recording in recordings]
    counts = np.array(
        [
            (len(tokenise_transcript(r)), errors(r, u), errors(r, o))
            for r, u, o in zip(references, usual, ours, strict=True)
        ]
    )
    by_length = np.argsort([duration_of(recording.audio) for recording in recordings])
    report(manifest.parent.name, counts)
    report("  the shortest tenth", counts[by_length[: len(recordings) // 10]])
    report("  the longest tenth", counts[by_length[-(len(recordings) // 10) :]])

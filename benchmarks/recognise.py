"""Write a recogniser's words for each clip beside its reference, as transcripts for `cslt evaluate detector`.

python benchmarks/recognise.py MANIFEST [--recogniser NAME] [--every N] > TRANSCRIPTS.jsonl
"""

import argparse
import json
from pathlib import Path

from cslt import Pipeline

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("manifest", type=Path)
parser.add_argument("--recogniser", default="openai/whisper-base.en")
parser.add_argument("--every", type=int, default=1)
arguments = parser.parse_args()
clips = [json.loads(line) for line in arguments.manifest.read_text("utf-8").splitlines()][:: arguments.every]
files = [arguments.manifest.parent / clip["audio_filepath"] for clip in clips]

for clip, turns in zip(clips, Pipeline(to=None, recogniser=arguments.recogniser).stream_many(files), strict=True):
    words = [
        {"word": word.text, "start": word.start, "end": word.end, "confidence": word.confidence}
        for turn in turns
        for word in turn.words
    ]
    print(json.dumps({"id": clip["id"], "speaker": clip["speaker"], "reference": clip["text"], "words": words}))

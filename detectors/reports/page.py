"""One self-contained page for proofreading. The transcripts travel in it as JSON, so they are never markup."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

from cslt.text.timing import stretches, times_of
from detectors.reports import Flagged

TEMPLATE = Path(__file__).with_suffix(".html")
LONGEST_PARAGRAPH = 30  # seconds


def write(results: Iterable[Flagged]) -> Iterator[str]:
    sounds: dict[Path, int] = {}
    transcripts = []
    for each in results:
        times = times_of(each.transcript.words)
        transcripts.append(
            {
                "name": each.name,
                "sound": sounds.setdefault(each.audio, len(sounds)) if each.audio else None,
                "times": times,
                "paragraphs": [part.start for part in stretches(each.transcript.words, times, LONGEST_PARAGRAPH)],
                **each.flags.to_record(),
            }
        )
    before, after = TEMPLATE.read_text("utf-8").split("{{data}}")
    yield before
    yield json.dumps({"transcripts": transcripts, "sounds": list(map(_as_mp3, sounds))}).replace("<", "\\u003c")
    yield after


def _as_mp3(audio: Path) -> str:
    from cslt.audio.encoding import write_mp3  # FFmpeg is slow to load
    from cslt.audio.reading import read_blocks

    write_mp3(read_blocks(audio), file := BytesIO())
    return b64encode(file.getvalue()).decode()

"""Really recognised text for any sentences: synthetic voices say them in noise, and Whisper listens."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle, product
from typing import NamedTuple
from zlib import crc32

from cslt import Pipeline
from cslt.audio.degrading import degrade
from cslt.audio.reading import read_samples
from cslt.cache import remembered
from cslt.values import SAMPLE_RATE, Samples

VOICES = tuple(f"en_US-{name}-medium" for name in ("ljspeech", "john", "norman", "kristin", "bryce"))
CONDITIONS = (("room", "noise"), ("room", "telephone"))  # each is applied in order
RECOGNISER = "openai/whisper-base.en"


class Utterance(NamedTuple):
    text: str
    voice: str
    condition: tuple[str, ...]


def recognise_aloud(sentences: Sequence[str]) -> list[str]:
    """Voices and conditions take turns. The results are kept."""
    turns = cycle(product(VOICES, CONDITIONS))
    utterances = [Utterance(text, *turn) for text, turn in zip(sentences, turns, strict=False)]
    return remembered(f"speaking to {RECOGNISER}", utterances, tuple, _recognise)


def _recognise(utterances: list[Utterance]) -> Iterator[str]:
    from cslt.audio.synthesis import Voice  # comes with an extra

    voice = cache(Voice)

    def sound(utterance: Utterance) -> tuple[Samples, int]:
        samples = read_samples(voice(utterance.voice).say(utterance.text))
        for kind in utterance.condition:
            samples = degrade(samples, kind, seed=crc32(f"{kind} {utterance.text}".encode()))
        return samples, SAMPLE_RATE

    for stream in Pipeline(None, RECOGNISER).stream_many(map(sound, utterances)):
        yield " ".join(word.text for turn in stream for word in turn.words)

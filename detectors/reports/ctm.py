"""NIST's CTM, with the probability that each word is correct."""

import re
from collections.abc import Iterable, Iterator

from cslt.text.timing import times_of
from cslt.text.tokens import without_punctuation
from detectors.reports import Flagged

SURE = 1e-4  # sclite takes the log of each probability


def write(results: Iterable[Flagged]) -> Iterator[str]:
    for transcript, flags, _ in results:
        name, channel = (re.sub(r"\s|^;", "_", str(field)) or "_" for field in (transcript.id, transcript.channel or 1))
        times = times_of(transcript.words) or [(0, 0)] * len(flags.words)
        for word, (start, end) in zip(flags.words, times, strict=True):
            parts = without_punctuation(word.text).split()  # sclite would count it as part of the word
            p_correct = min(max(1 - word.p_error, SURE), 1 - SURE)
            for index, part in enumerate(parts):
                share = (end - start) / len(parts)
                yield f"{name} {channel} {start + index * share:.3f} {share:.3f} {part} {p_correct:.4f}\n"

"""How far each word's phones are from those of a decoding into word pieces, which no vocabulary limits."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from cslt import Segment
from cslt._internal.executor import shared
from cslt.audio.graphones import GraphoneDecoder
from cslt.phonetics.pronunciation import pronunciations, spoken_words
from detectors.columns import Columns


@shared(latest=1)
def prepare() -> GraphoneDecoder:
    return GraphoneDecoder()


def measure(segment: Segment) -> Columns:
    spoken = [spoken_words(word.text) for word in segment.words]
    phones = [[phone for part in parts for phone in pronunciations(part)[0].split()] for parts in spoken]
    owners = [position for position, word in enumerate(phones) for _ in word]
    if not segment.clip or not owners:
        return {}
    edits = Levenshtein.editops([phone for word in phones for phone in word], prepare().phones(segment.clip.samples))
    counts = np.bincount(
        np.array([owners[min(edit.src_pos, len(owners) - 1)] for edit in edits], int), minlength=len(phones)
    )
    return {"edits": counts, "edits_per_phone": counts / np.array([len(word) or np.nan for word in phones])}

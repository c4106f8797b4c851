"""Whether the lexicon has each word, and another that sounds the same."""

from cslt import Segment
from cslt.phonetics.lexicon import is_homophone, lexicon
from cslt.phonetics.pronunciation import spoken_words
from detectors.columns import Columns


def prepare() -> None:
    is_homophone("a")  # reads the lexicon, while the large models load


def measure(segment: Segment) -> Columns:
    spoken = [spoken_words(word.text) for word in segment.words]
    return {
        "has_one": [any(map(is_homophone, parts)) for parts in spoken],
        "in_lexicon": [all(part in lexicon() for part in parts) for parts in spoken],
    }

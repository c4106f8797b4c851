"""What kind of word its spelling and its place show each to be."""

from cslt import Segment
from cslt.text.tokens import tokenise
from detectors.columns import Columns, by_column

BARELY_SAID = frozenset({"a", "an", "and", "in", "is", "the", "was"})


def measure(segment: Segment) -> Columns:
    count = len(segment.words)
    return by_column(_of_word(word.text, index, count) for index, word in enumerate(segment.words))


def _of_word(text: str, index: int, count: int) -> dict[str, float]:
    tokens = tokenise(text)
    plain = "".join(tokens)
    return {
        "letters": len(plain),
        "parts": len(tokens),
        "has_digit": any(map(str.isdigit, plain)),
        "has_apostrophe": "'" in plain,
        "is_capitalised": index > 0 and text[:1].isupper(),
        "is_punctuated": not text[-1:].isalnum(),
        "is_barely_said": plain in BARELY_SAID,
        "is_inflected": plain.endswith(("s", "ed")),
        "is_first": index == 0,
        "is_last": index == count - 1,
        "utterance_words": count,
    }

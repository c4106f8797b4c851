"""How much a request may ask for."""

from starlette.exceptions import HTTPException

LARGEST_BODY = 25_000_000  # bytes
LONGEST_AUDIO = 300  # seconds
LONGEST_UPLOAD = 60  # seconds
MOST_WORDS = 200_000  # to flag
MOST_WORDS_WITH_ALTERNATIVES = 10_000
LONGEST_TEXT = 1_000_000  # characters, to add noise to
LONGEST_SENTENCE = 1_000  # characters, to simulate
MOST_GUESSES = 100


def too_large(what: str, limit: int, unit: str) -> HTTPException:
    return HTTPException(413, f"{what} is over the limit of {limit:,} {unit}")

"""How common a word is in English."""

from wordfreq import zipf_frequency


def zipf(text: str) -> float:
    """The base-10 log of its count in a billion words: 7.7 for "the", 0 for a word never seen."""
    return zipf_frequency(text, "en")

"""How each family of models is told which language to write. A model's vocabulary shows its family."""

import re
from collections.abc import Collection
from typing import NamedTuple

from langcodes import closest_supported_match, tag_is_valid

from cslt.translators.subwords import Subwords

T5_LANGUAGES = {"de": "German", "fr": "French", "ro": "Romanian"}
MARIAN_TAG = re.compile(r">>(\w+)<<")
TAGS_BY_ENGLISH_TAG = {
    "__en__": re.compile(r"__([a-z]{2,3})__"),  # M2M-100
    "eng_Latn": re.compile(r"([a-z]{3}_[A-Z][a-z]{3})"),  # NLLB
}


class Prompt(NamedTuple):
    """The tokens that go before the source, and those that the target must begin with."""

    source: list[str]
    target: list[str]


def prompt_for(to: str, vocabulary: Collection[str], subwords: Subwords) -> Prompt:
    """Raises LookupError if the model chooses among languages and `to` is not one of them."""
    if "<extra_id_0>" in vocabulary:
        task = f"translate English to {T5_LANGUAGES[to]}:"
        return Prompt([piece for word in task.split() for piece in subwords.split(word)], [])
    for english, pattern in TAGS_BY_ENGLISH_TAG.items():
        if english in vocabulary:
            return Prompt([english], [_tag(to, pattern, vocabulary)])
    if any(map(MARIAN_TAG.fullmatch, vocabulary)):
        return Prompt([_tag(to, MARIAN_TAG, vocabulary)], [])
    return Prompt([], [])


def _tag(language: str, pattern: re.Pattern[str], vocabulary: Collection[str]) -> str:
    tags = {match[1]: match[0] for match in map(pattern.fullmatch, sorted(vocabulary)) if match}
    return tags[closest_supported_match(language, list(filter(tag_is_valid, tags)), max_distance=9) or language]

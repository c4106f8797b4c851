"""Train the tagger and the named-entity model on text that larger public models have labelled."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from pydantic import PositiveInt

from cslt._internal.cache import cached_map
from cslt._internal.model_file import ModelFile
from cslt.text.tokens import run_together
from cslt.training.recipes import DataFolders, Recipe, Settings
from detectors import metrics
from detectors.evidence.maxent import Features, Maxent, fit_maxent
from detectors.evidence.tagging import ENTITIES, NAME, TAGGER, TAGGER_WEIGHTS, lexical_context, tag
from detectors.training.settings import TextSettings

HELD_OUT = 20  # one sentence in this many
BATCH = 32

Sentence = tuple[list[str], list[str]]  # words and their labels


class TaggingSettings(Settings):
    teacher: str
    texts: list[TextSettings]
    cutoff: PositiveInt = 3


def build_tagger(recipe: Recipe, data: DataFolders) -> bytes:
    settings = recipe.settings(TaggingSettings)

    def teach(texts: list[str]) -> Iterator[list[str]]:
        import spacy

        for document in spacy.load(settings.teacher, exclude=["parser", "ner", "lemmatizer"]).pipe(texts):
            yield _by_word(document.text, [(token.idx, token.pos_) for token in document if not token.is_punct], "X")

    fitted, held_out = _split(_read(settings, data), settings.teacher, teach)
    contexts = [context for words, _ in fitted for context in lexical_context(words)]
    file = fit_maxent(TAGGER, contexts, _labels(fitted), settings.cutoff)
    tagger = Maxent(file)
    guesses = [guess for words, _ in held_out for guess in tag(words, tagger).tags]
    agreement = float(np.mean(np.array(guesses) == _labels(held_out)))
    file.facts["fitted_on"] = _record(settings, len(contexts), agreement=agreement)
    return file.to_bytes()


def build_entities(recipe: Recipe, data: DataFolders) -> bytes:
    settings, tagger = recipe.settings(TaggingSettings), Maxent(ModelFile.read(TAGGER_WEIGHTS, TAGGER))

    def teach(texts: list[str]) -> Iterator[list[str]]:
        from transformers import pipeline

        model: Any = pipeline("token-classification", settings.teacher, batch_size=BATCH)
        found = model(text for text in texts)  # given a generator, it yields as it goes
        for text, pieces in zip(texts, found, strict=True):
            yield _by_word(text, [(piece["start"], NAME) for piece in pieces], "other")

    def contexts(sentences: Sequence[Sentence]) -> list[Features]:
        return [context for words, _ in sentences for context in tag(words, tagger).with_tags()]

    fitted, held_out = _split(_read(settings, data), settings.teacher, teach)
    file = fit_maxent(ENTITIES, contexts(fitted), _labels(fitted), settings.cutoff)
    auc = metrics.auc(np.array(_labels(held_out)) == NAME, Maxent(file).posterior(contexts(held_out), NAME))
    file.facts["fitted_on"] = _record(settings, len(_labels(fitted)), auc=auc)
    return file.to_bytes()


def _read(settings: TaggingSettings, data: DataFolders) -> list[str]:
    """Shortest first, so that the teacher's batches need little padding."""
    texts = {" ".join(text.split()) for each in settings.texts for text in each.read(data)}
    return sorted(texts - {""}, key=lambda text: (len(text), text))


def _split(
    texts: list[str], teacher: str, teach: Callable[[list[str]], Iterator[list[str]]]
) -> tuple[list[Sentence], list[Sentence]]:
    """Sentences to fit on and to hold out. Some come again without case or punctuation, as other recognisers write."""
    labels = cached_map(f"labelling with {teacher}", texts, str, teach, made_by=__name__)
    sentences = [(text.split(), each) for text, each in zip(texts, labels, strict=True)]
    fitted = [sentence for index, sentence in enumerate(sentences) if index % HELD_OUT]
    plain = [([run_together(word) for word in words], each) for words, each in fitted[::3]]
    return fitted + plain, sentences[::HELD_OUT]


def _by_word(text: str, labelled: Sequence[tuple[int, str]], default: str) -> list[str]:
    """Each word takes the first label that starts within it."""
    ends = list(accumulate(len(word) + 1 for word in text.split()))
    labels = {bisect(ends, start): label for start, label in reversed(labelled)}
    return [labels.get(position, default) for position in range(len(ends))]


def _labels(sentences: Sequence[Sentence]) -> list[str]:
    return [label for _, labels in sentences for label in labels]


def _record(settings: TaggingSettings, words: int, **scores: float) -> dict[str, object]:
    held_out = {name: round(score, 3) for name, score in scores.items()}
    return {
        "labels": f"model-labelled by {settings.teacher}",
        "recipe": settings.model_dump(),
        "words": words,
        **held_out,
    }

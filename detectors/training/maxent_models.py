"""Train the maximum-entropy models: the tagger and the named-entity model on text that larger public models have
labelled, and translation confidence on TER alignments with human translations.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from pydantic import PositiveInt
from sacrebleu.metrics import lib_ter
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from cslt import Segment, Word
from cslt._internal.cache import cached_map
from cslt._internal.model_file import ModelFile
from cslt.formats.tables import read_columns
from cslt.text.tokens import run_together
from cslt.training.recipes import DataFolders, Recipe, Settings
from detectors import metrics
from detectors.evidence.maxent import Features, Maxent
from detectors.evidence.tagging import ENTITIES, NAME, TAGGER, TAGGER_WEIGHTS, lexical_context, tag
from detectors.evidence.translation import KIND, WRONG, target_features
from detectors.training.corpus import cached_translations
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

    fitted, held_out = _split(_read_texts(settings, data), settings.teacher, teach)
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

    fitted, held_out = _split(_read_texts(settings, data), settings.teacher, teach)
    file = fit_maxent(ENTITIES, contexts(fitted), _labels(fitted), settings.cutoff)
    auc = metrics.auc(np.array(_labels(held_out)) == NAME, Maxent(file).posterior(contexts(held_out), NAME))
    file.facts["fitted_on"] = _record(settings, len(_labels(fitted)), auc=auc)
    return file.to_bytes()


def fit_maxent(kind: str, items: Sequence[Features], labels: Sequence[str], cutoff: int = 1) -> ModelFile:
    """Features seen fewer than `cutoff` times are left out. The caller fills in `fitted_on`."""
    counts = Counter(name for features in items for name in features)
    vectoriser = DictVectorizer().fit([{name: 1 for name, count in counts.items() if count >= cutoff}])
    model = LogisticRegression(max_iter=500, tol=3e-5).fit(vectoriser.transform(items), labels)
    weights, bias = model.coef_.T, model.intercept_
    if len(model.classes_) == 2:  # scikit-learn leaves out the first class, whose weights are zero
        weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    facts = {"features": vectoriser.feature_names_, "classes": model.classes_.tolist(), "fitted_on": {}}
    return ModelFile(kind, {"weights": weights.astype(np.float16), "bias": bias.astype(np.float32)}, facts)


def _read_texts(settings: TaggingSettings, data: DataFolders) -> list[str]:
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


class PairSettings(Settings):
    table: str
    to: str
    every: PositiveInt = 1


class ConfidenceSettings(Settings):
    translator: str
    fit: list[PairSettings]
    check: list[PairSettings]
    largest_ece: float


def build_translation_confidence(recipe: Recipe, data: DataFolders) -> bytes:
    """Fit on one language, and record the others for which the model is calibrated."""
    settings = recipe.settings(ConfidenceSettings)
    features, wrong = _labelled_targets(settings.fit, settings.translator, data)
    file = fit_maxent(KIND, features, np.where(wrong, WRONG, "kept").tolist())

    checks = {}
    for to in dict.fromkeys(pairs.to for pairs in settings.check):
        features, wrong = _labelled_targets(
            [pairs for pairs in settings.check if pairs.to == to], settings.translator, data
        )
        p_error = Maxent(file).posterior(features, WRONG)
        scores = {"wrong": wrong.mean(), "auc": metrics.auc(wrong, p_error), "ece": metrics.ece(wrong, p_error)}
        checks[to] = {"words": len(wrong)} | {name: round(float(score), 3) for name, score in scores.items()}
    holds_for = [[settings.translator, to] for to, scores in checks.items() if scores["ece"] <= settings.largest_ece]
    file.facts["fitted_on"] = {"recipe": settings.model_dump(), "checks": checks, "holds_for": holds_for}
    return file.to_bytes()


def _labelled_targets(
    corpora: Sequence[PairSettings], translator: str, data: DataFolders
) -> tuple[list[Features], np.ndarray]:
    features: list[Features] = []
    wrong: list[bool] = []
    for corpus in corpora:
        pairs = list(read_columns(data.find(corpus.table), "en", corpus.to))[:: corpus.every]
        sources = [Segment(tuple(map(Word, english.split()))) for english, _ in pairs]
        for segment, (_, reference) in zip(cached_translations(sources, translator, corpus.to), pairs, strict=True):
            assert segment.translation
            words = [run_together(word.text) for word in segment.translation.words]
            judged = [position for position, word in enumerate(words) if word]
            human = [plain for word in reference.split() if (plain := run_together(word))]
            wrong += mistranslated([words[position] for position in judged], human)
            features += map(target_features(segment).__getitem__, judged)
    return features, np.array(wrong)


class _Placed(str):
    """A word that remembers where it stood before TER moved it."""

    position: int


def mistranslated(words: Sequence[str], reference: Sequence[str]) -> list[bool]:
    """True for each word that is substituted or deleted. Moving a word does not make it wrong."""
    if not reference:
        return [True] * len(words)
    shifted: list[Any] = list(map(_Placed, words))
    for position, word in enumerate(shifted):
        word.position = position
    # sacrebleu returns only the count of edits, so its search is driven from here.
    distance, tried = lib_ter.BeamEditDistance(list(reference)), 0
    while True:
        gain, better, tried = lib_ter._shift(shifted, list(reference), distance, tried)
        if gain <= 0 or tried >= lib_ter._MAX_SHIFT_CANDIDATES:
            break
        shifted = better
    _, _, errors = lib_ter.trace_to_alignment(lib_ter._flip_trace(distance(shifted)[1]))
    return [bool(error) for _, error in sorted(zip((word.position for word in shifted), errors, strict=True))]

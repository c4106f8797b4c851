"""Fit the weights that rank alternatives, and the threshold from which a question is worth asking."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from cslt._internal.model_file import ModelFile
from cslt._internal.progress import track
from cslt.errors import InputError
from cslt.glossary import Glossary
from cslt.text.alignment import differences
from cslt.text.tokens import tokenise_transcript, tokenise_words
from cslt.training.recipes import DataFolders, Recipe, Settings
from cslt.translators import load_translator
from cslt.translators.segments import translate_texts
from detectors.alternatives import KIND, AlternativeSearch, Features, Origin, Reading
from detectors.dialogue.questions import Translate, greatest_doubt
from detectors.flags import Flags
from detectors.model import Model
from detectors.training.corpus import prepare_corpora
from detectors.training.settings import CorpusSettings, DetectorSettings
from detectors.training.utterances import TrainingUtterance, by_recording

SHAPE = len(Origin), len(Features._fields)

FlaggedTurn = tuple[TrainingUtterance, Flags]  # a whole recording's words
Choice = tuple[np.ndarray, int]  # a row of features for "none of these" and for each candidate; the right row


class DialogueSettings(Settings):
    detector: str = "default"
    corpus: CorpusSettings
    l2: PositiveFloat = 0.1
    share_asked: float = Field(0.2, gt=0, lt=1)  # of the turns


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings, search = recipe.settings(DialogueSettings), AlternativeSearch()
    turns, translate = flagged_turns(Model.load(settings.detector), settings.corpus, data)
    choices = [choice for turn in track(turns, "searching", len(turns)) for choice in _choices(*turn, search)]
    if not any(right for _, right in choices):
        raise InputError(f"{settings.corpus.manifest}: too little data: no flagged span has a right alternative")
    weights = fit_conditional_logit(choices, settings.l2)
    log_losses = {"fitted": weights, "shipped": np.ravel(search.weights)}
    scores = {name: round(_loss(each, choices, l2=0)[0] / len(choices), 4) for name, each in log_losses.items()}
    search.weights = weights.reshape(SHAPE).tolist()
    doubts = (greatest_doubt(u.words, search.fill_in(u.words, flags), translate, Glossary()) for u, flags in turns)
    worths = [doubt.worth if doubt else 0 for doubt in track(doubts, "translating", len(turns))]
    facts = {
        "features": Features._fields,
        "worth_asking": round(float(np.quantile(worths, 1 - settings.share_asked)), 1),
        "fitted_on": {"recipe": settings.model_dump(), "turns": len(turns), "spans": len(choices), "log_loss": scores},
    }
    return ModelFile(KIND, {"alternatives": weights.reshape(SHAPE)}, facts).to_bytes()


def flagged_turns(model: Model, corpus: CorpusSettings, data: DataFolders) -> tuple[list[FlaggedTurn], Translate]:
    """Each recording that has words, with its flags; and the translator that the model was fitted with."""
    if model.card.is_self_contained:
        raise InputError(f"{model.name}: questions need a detector that was trained on audio")
    settings, turns = DetectorSettings.model_validate(model.card.fitted_on["recipe"]), []
    for _, own in by_recording(prepare_corpora([corpus], settings, data)):
        parts = model.flag_measured([each.segment for each in own], [each.evidence for each in own])
        turns.append((TrainingUtterance.join(own), Flags.join(parts, translated=False)))
    if not turns:
        raise InputError(f"{corpus.manifest}: no words were recognised, so there is nothing to score")
    return turns, partial(translate_texts, load_translator(settings.translator, settings.to))


def fit_conditional_logit(choices: Sequence[Choice], l2: float) -> np.ndarray:
    start = np.zeros(choices[0][0].shape[1])
    return np.asarray(minimize(_loss, start, (choices, l2), method="L-BFGS-B", jac=True).x)


def right_reading(utterance: TrainingUtterance, span: range) -> Reading:
    """The span's tokens, with every error that touches them corrected."""
    said, (heard, owners) = tokenise_transcript(utterance.reference), tokenise_words(w.text for w in utterance.words)
    own = {place: [token] for place, token in enumerate(heard) if owners[place] in span}
    for in_said, in_heard in differences(said, heard):
        right = said[in_said.start : in_said.stop]
        if touched := [place for place in in_heard if place in own]:
            own |= {place: right if place == touched[0] else [] for place in touched}
        elif not in_heard and {in_heard.start - 1, in_heard.start} <= own.keys():
            own[in_heard.start - 1] += right
    return tuple(token for tokens in own.values() for token in tokens)


def _choices(utterance: TrainingUtterance, flags: Flags, search: AlternativeSearch) -> Iterator[Choice]:
    """Each span comes again without its rivals, as it would from a recogniser that reports none."""
    for span in flags.spans if flags.is_english else ():
        right = right_reading(utterance, span.positions)
        has_rivals = any(utterance.words[index].rivals for index in span.positions)
        for words in [utterance.words, *[[replace(word, rivals=None) for word in utterance.words]] * has_rivals]:
            candidates = list(search.candidates(words, flags, span.positions, Glossary()))
            rows = np.zeros((1 + len(candidates), *SHAPE))
            for row, candidate in zip(rows[1:], candidates, strict=True):
                row[candidate.origin] = candidate.features
            readings = [candidate.reading for candidate in candidates]
            yield rows.reshape(len(rows), -1), 1 + readings.index(right) if right in readings else 0


def _loss(weights: np.ndarray, choices: Sequence[Choice], l2: float) -> tuple[float, np.ndarray]:
    """The negative log likelihood, and its gradient."""
    loss, gradient = l2 * float(weights @ weights) / 2, l2 * weights
    for rows, right in choices:
        scores = rows @ weights
        loss += float(logsumexp(scores) - scores[right])
        gradient += softmax(scores) @ rows - rows[right]
    return loss, gradient

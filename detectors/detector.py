"""Flag the words that a recogniser probably misheard."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from cslt import InputError, Segment, Turn, Word
from detectors import evidence
from detectors.card import Card
from detectors.evidence import Measured
from detectors.flags import FlaggedTargetWord, FlaggedWord, Flags, either
from detectors.session import open_session
from detectors.spans import find_spans
from detectors.translation_confidence import p_mistranslated

SHIPPED = Path(__file__).parent / "models"
NOT_ENGLISH = 0.9  # the least `p_error` of a word heard in another language


class OtherRecogniserWarning(UserWarning):
    """A detector is judging the words of a recogniser that it was not fitted for."""


class Detector:
    def __init__(self, model: bytes, false_alarms: float | None = None) -> None:
        self._session = open_session(model)
        self.card = Card.from_metadata(self._session.metadata)
        self.threshold = self.card.threshold_for(false_alarms)
        self.sources = list(dict.fromkeys(map(evidence.source_of, self.card.columns)))
        if unknown := set(self.sources) - evidence.SOURCES.keys():
            raise ValueError(f"it uses evidence that this cslt lacks ({', '.join(sorted(unknown))}): upgrade cslt")

    @classmethod
    def load(cls, detector: str | Path = "default", *, false_alarms: float | None = None) -> "Detector":
        """A shipped detector ("default", "careful" or "sphinx"), or the one in a file.

        By default it flags so that at most 15% of wholly correct utterances carry a flag. With
        `false_alarms`, it flags that share of the correct words instead.
        """
        path = {path.stem: path for path in SHIPPED.glob("*.onnx")}.get(str(detector), Path(detector))
        try:
            return cls(path.read_bytes(), false_alarms)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error

    def flag(self, heard: Turn | Iterable[Word | str | Mapping[str, Any]], recogniser: str | None = None) -> Flags:
        """Judge a turn, or a list of words: strings, `Word`s, or dictionaries as `--json` writes them.

        `recogniser` names what wrote a list, since one recogniser's confidences do not mean what another's do.
        """
        turn = heard if isinstance(heard, Turn) else _as_turn(heard)
        has_confidences = any(word.confidence is not None for word in turn.words)
        recogniser = recogniser or turn.recogniser or ("an unnamed recogniser" if has_confidences else None)
        if recogniser not in (None, self.card.recogniser):
            message = f"the detector was fitted for {self.card.recogniser}, not {recogniser}"
            warnings.warn(f"{message}, so its probabilities are only a guide", OtherRecogniserWarning, stacklevel=2)
        parts = (self.flag_segment(segment) for segment in turn.segments if segment.words)
        return Flags.join(parts, translated=turn.to is not None)

    def features(self, segment: Segment, measured: Measured | None = None) -> np.ndarray:
        """The graph's input: words by `card.columns`. `measured` is the evidence, if it is already at hand."""
        if measured is None:
            measured = evidence.measure_all(self.sources, segment)
        if self.card.boundary_model and "boundaries.from" in measured:
            measured = self._with_boundary_posteriors(measured)
        return evidence.as_features(measured, self.card.columns, len(segment.words))

    def prepare(self) -> None:
        """Load the large models now, rather than at the first speech."""
        evidence.prepare(self.sources)

    @cached_property
    def _with_boundary_posteriors(self) -> Callable[[Measured], Measured]:
        from detectors.evidence.boundaries import with_posteriors  # loads Praat, which transcripts never need
        from prosody import BoundaryModel

        return partial(with_posteriors, model=BoundaryModel.from_facts(self.card.boundary_model or {}))

    def flag_segment(self, segment: Segment, measured: Measured | None = None) -> Flags:
        scores = self._session.score(self.features(segment, measured))
        p_error = scores["p_error"].clip(0 if segment.is_english else NOT_ENGLISH)
        flagged = (p_error > self.threshold) | (not segment.is_english)
        words = [
            FlaggedWord(word.text, word.start, word.end, word.confidence, p, is_flagged)
            for word, p, is_flagged in zip(segment.words, p_error.tolist(), flagged.tolist(), strict=True)
        ]
        spans = tuple(find_spans(segment.words, flagged, p_error, scores["p_error_after_correct"]))
        return Flags(
            tuple(words),
            tuple(scores["p_missing"].tolist()),
            spans,
            tuple(_flag_targets(segment, words)),
            float(max(scores["p_utterance_error"], p_error.max(), *(span.p_error for span in spans))),
            segment.is_english,
        )


def _flag_targets(segment: Segment, words: list[FlaggedWord]) -> Iterator[FlaggedTargetWord]:
    """A flag means misheard. `p_error` also counts the translator's own doubt, where that is known."""
    own_doubts = p_mistranslated(segment)
    for index, target in enumerate(segment.translation.words if segment.translation else ()):
        sources = [words[position] for position in target.sources]
        p_error = max((source.p_error for source in sources), default=None)
        if own_doubts is not None:
            p_error = either(p_error or 0, float(own_doubts[index]))
        yield FlaggedTargetWord(target.text, p_error, any(source.flagged for source in sources))


def _as_turn(words: Iterable[Word | str | Mapping[str, Any]]) -> Turn:
    def as_word(word: Word | str | Mapping[str, Any]) -> Word:
        if isinstance(word, Mapping):
            return Word(word["word"].strip(), word.get("start"), word.get("end"), word.get("confidence"))
        return Word(word.strip()) if isinstance(word, str) else word

    return Turn((Segment(tuple(map(as_word, words.split() if isinstance(words, str) else words))),))

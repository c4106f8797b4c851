"""Flag the words that a recogniser probably misheard."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cslt import InputError, Segment, TargetWord, Turn, Word
from detectors import evidence
from detectors.card import Card
from detectors.flags import FlaggedTargetWord, FlaggedWord, Flags
from detectors.session import open_session
from detectors.spans import find_spans

SHIPPED = Path(__file__).parent / "models"
NOT_ENGLISH = 0.9  # the least `p_error` of a word heard in another language


class OtherRecogniserWarning(UserWarning):
    """A detector is judging the words of a recogniser that it was not fitted for."""


class Detector:
    def __init__(self, model: bytes, false_alarms: float | None = None) -> None:
        self._session = open_session(model)
        self.card = Card.from_metadata(self._session.metadata)
        self.threshold = self.card.threshold_for(false_alarms)
        self._sources = list(dict.fromkeys(map(evidence.source_of, self.card.columns)))
        if unknown := set(self._sources) - evidence.SOURCES.keys():
            raise ValueError(f"it uses evidence that this cslt lacks ({', '.join(sorted(unknown))}): upgrade cslt")

    @classmethod
    def load(cls, path: str | Path | None = None, *, false_alarms: float | None = None) -> "Detector":
        """The shipped detector, or the one in a file.

        By default it flags so that at most 15% of wholly correct utterances carry a flag. With
        `false_alarms`, it flags that share of the correct words instead.
        """
        path = Path(path or SHIPPED / "default.onnx")
        try:
            return cls(path.read_bytes(), false_alarms)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error

    def flag(self, heard: Turn | Iterable[Word | str | Mapping[str, Any]]) -> Flags:
        """Judge a turn, or a list of words: strings, `Word`s, or dictionaries as `--json` writes them."""
        turn = heard if isinstance(heard, Turn) else _as_turn(heard)
        if turn.recogniser not in (None, self.card.recogniser):
            message = f"the detector was fitted for {self.card.recogniser}, not {turn.recogniser}"
            warnings.warn(f"{message}, so its probabilities are only a guide", OtherRecogniserWarning, stacklevel=2)
        parts = (self._flag_segment(segment) for segment in turn.segments if segment.words)
        return Flags.join(parts, translated=turn.to is not None)

    def features(self, segment: Segment) -> np.ndarray:
        """The graph's input: words by `card.columns`."""
        measured = {
            name: values for source in self._sources for name, values in evidence.measure(source, segment).items()
        }
        return evidence.as_features(measured, self.card.columns, len(segment.words))

    def _flag_segment(self, segment: Segment) -> Flags:
        scores = self._session.score(self.features(segment))
        p_error = scores["p_error"].clip(0 if segment.is_english else NOT_ENGLISH)
        flagged = p_error > self.threshold
        words = [
            FlaggedWord(word.text, word.start, word.end, word.confidence, p, is_flagged)
            for word, p, is_flagged in zip(segment.words, p_error.tolist(), flagged.tolist(), strict=True)
        ]
        spans = tuple(find_spans(segment.words, flagged, p_error, scores["p_error_after_correct"]))
        targets = segment.translation.words if segment.translation else ()
        return Flags(
            tuple(words),
            tuple(scores["p_missing"].tolist()),
            spans,
            tuple(_flag_target(target, words) for target in targets),
            float(max(scores["p_utterance_error"], p_error.max(), *(span.p_error for span in spans))),
            segment.is_english,
        )


def _flag_target(target: TargetWord, words: list[FlaggedWord]) -> FlaggedTargetWord:
    sources = [words[position] for position in target.sources]
    p_error = max((source.p_error for source in sources), default=None)
    return FlaggedTargetWord(target.text, p_error, any(source.flagged for source in sources))


def _as_turn(words: Iterable[Word | str | Mapping[str, Any]]) -> Turn:
    def as_word(word: Word | str | Mapping[str, Any]) -> Word:
        if isinstance(word, Mapping):
            return Word(word["word"].strip(), word.get("start"), word.get("end"), word.get("confidence"))
        return Word(word.strip()) if isinstance(word, str) else word

    return Turn((Segment(tuple(map(as_word, words.split() if isinstance(words, str) else words))),))

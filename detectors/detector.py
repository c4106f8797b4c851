"""Flag the words that a recogniser probably misheard."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from cslt import InputError, Segment, Turn, Word
from cslt._internal.executor import batched, ordered_map
from cslt._internal.model_file import read_model
from cslt._internal.writing import atomic_file
from cslt.errors import naming
from detectors import evidence
from detectors.card import Card
from detectors.evidence import Measured
from detectors.flags import Flags
from detectors.runtime import SHIPPED, Scores, has_confidences, open_session, transcript_inputs, without_placeholders
from detectors.verdict import verdict

FITTED_FOR = {"openai/whisper-base.en": "default", "sphinx": "sphinx"}
WORDS_AT_ONCE = 20_000

Heard: TypeAlias = Turn | Iterable[Word | str | Mapping[str, Any]]


class OtherRecogniserWarning(UserWarning):
    """No detector at hand was fitted for the recogniser whose words are being judged."""


class Detector:
    def __init__(self, model: bytes, false_alarms: float | None = None, is_shipped: bool = False) -> None:
        self._model, self._false_alarms, self._is_shipped = model, false_alarms, is_shipped
        self._session = open_session(model)
        try:
            self.card = Card.from_metadata(self._session.metadata, model)
        except ValueError as error:
            raise InputError("its description of itself is damaged") from error
        self.threshold = self.card.threshold_for(false_alarms)
        columns = () if self.card.is_self_contained else self.card.columns
        self.sources = list(dict.fromkeys(map(evidence.source_of, columns)))
        if unknown := set(self.sources) - evidence.SOURCES.keys():
            raise InputError(f"it uses evidence that this cslt lacks ({', '.join(sorted(unknown))}): upgrade cslt")

    @classmethod
    def load(cls, detector: str | Path = "default", *, false_alarms: float | None = None) -> "Detector":
        """A shipped detector ("default", "careful", "sphinx", "general" or "general-full"), or the one in a file.

        By default it flags so that at most 15% of wholly correct utterances carry a flag. With
        `false_alarms`, it flags that share of the correct words instead.
        """
        path = {path.stem: path for path in SHIPPED.glob("*.onnx")}.get(str(detector), Path(detector))
        with naming(path):
            return cls(read_model(path), false_alarms, is_shipped=path.parent == SHIPPED)

    def save(self, path: str | Path) -> None:
        """As one ONNX file, which runs without cslt."""
        with atomic_file(Path(path)) as draft:
            draft.write_bytes(self._model)

    def flag(self, heard: Heard, recogniser: str | None = None, glossary: Iterable[str] = ()) -> Flags:
        """Judge a turn, or a list of words: strings, `Word`s, or dictionaries as `--json` writes them.

        `recogniser` names what wrote a list, since one recogniser's confidences do not mean what another's do.
        The names and terms in `glossary` can be among a span's alternatives.
        """
        turn = _as_turn(heard, recogniser)
        [flags] = self._flag_turns([turn], has_confidences(turn.words))
        if not flags.spans:
            return flags
        from detectors.alternatives import with_alternatives  # numba is slow to load

        return with_alternatives(turn.words, flags, glossary)

    def flag_many(self, utterances: Iterable[Heard], recogniser: str | None = None) -> Iterator[Flags]:
        """As `flag` for each of one recogniser's utterances, in order: much faster, and without alternatives.

        An utterance whose confidences are all 1 is taken at its word, once another has shown some doubt.
        """

        def batches() -> Iterator[tuple[list[Turn], bool]]:
            can_doubt = False
            for batch in batched((_as_turn(heard, recogniser) for heard in utterances), _work_in, WORDS_AT_ONCE):
                can_doubt = can_doubt or any(has_confidences(turn.words) for turn in batch)
                yield batch, can_doubt

        first_two = list(islice(jobs := batches(), 2))
        spread = ordered_map if len(first_two) > 1 else map  # a thread would double a lone utterance's time
        for flags in spread(lambda job: self._flag_turns(*job), chain(first_two, jobs)):
            yield from flags

    def suited_to(self, recogniser: str | None, has_more_than_words: bool = True) -> "Detector":
        """This detector or, where a shipped one was fitted for another recogniser, the shipped one that suits."""
        if self.card.recogniser in (None, recogniser):
            return self
        if not self._is_shipped:
            if recogniser:
                _warn(f"the detector was fitted for {self.card.recogniser}, not {recogniser}, so it is only a guide")
            return self
        if recogniser and recogniser not in FITTED_FOR:
            _warn(f"no shipped detector was fitted for {recogniser}, so the general one judges its words")
        general = "general-full" if has_more_than_words else "general"
        return _shipped(FITTED_FOR.get(recogniser or "", general), self._false_alarms)

    def features(self, segment: Segment, measured: Measured | None = None) -> np.ndarray:
        """Words by `card.columns`: the input, unless it is self-contained. `measured` is the evidence, if at hand."""
        if self.card.is_self_contained:
            raise InputError("a self-contained detector takes words, confidences and times, and makes its own features")
        if measured is None:
            measured = evidence.measure_all(self.sources, segment)
        return evidence.as_features(measured, self.card.columns, len(segment.words))

    def prepare(self) -> None:
        """Load the large models now, rather than at the first speech."""
        evidence.prepare(self.sources)

    def anticipate(self, turn: Turn) -> None:
        """Start on the evidence for a turn that is still being made. See `Pipeline.previewed_by`."""
        for segment in turn.segments[:1]:
            evidence.anticipate(self.suited_to(turn.recogniser).sources, segment)

    def flag_segments(
        self, segments: Sequence[Segment], measured: Sequence[Measured] = (), ones_are_real: bool = True
    ) -> list[Flags]:
        """By this very detector. Each segment has words."""
        believed = [without_placeholders(segment, ones_are_real) for segment in segments]
        scored = zip(segments, self._score(believed, measured), strict=True)
        return [verdict(segment, scores, self.threshold) for segment, scores in scored]

    def _flag_turns(self, turns: Sequence[Turn], ones_are_real: bool) -> list[Flags]:
        judges = [self.suited_to(turn.recogniser, _has_more_than_words(turn)) for turn in turns]
        spoken = [[segment for segment in turn.segments if segment.words] for turn in turns]
        shares: dict[Detector, list[Segment]] = {judge: [] for judge in judges}
        for judge, segments in zip(judges, spoken, strict=True):
            shares[judge] += segments
        verdicts = {judge: iter(judge.flag_segments(share, (), ones_are_real)) for judge, share in shares.items()}
        return [
            Flags.join(list(islice(verdicts[judge], len(segments))), translated=turn.to is not None)
            for turn, judge, segments in zip(turns, judges, spoken, strict=True)
        ]

    def _score(self, segments: Sequence[Segment], measured: Sequence[Measured]) -> list[Scores]:
        if not segments:
            return []
        if self.card.is_self_contained:
            inputs = transcript_inputs([word for segment in segments for word in segment.words])
        else:
            rows = map(self.features, segments, measured) if measured else map(self.features, segments)
            inputs = {"features": np.vstack(list(rows))}
        return self._session.score_in_windows(inputs, [len(segment.words) for segment in segments])


@lru_cache(maxsize=8)
def _shipped(name: str, false_alarms: float | None) -> Detector:
    return Detector.load(name, false_alarms=false_alarms)


def _warn(message: str) -> None:
    warnings.warn(message, OtherRecogniserWarning, stacklevel=1)  # from one place, so each is shown once


def _has_more_than_words(turn: Turn) -> bool:
    return any(segment.clip or segment.translation for segment in turn.segments)


def _work_in(turn: Turn) -> int:
    """Sound is large and slow, so a turn that has any is a batch of its own."""
    return sum(WORDS_AT_ONCE if segment.clip else len(segment.words) for segment in turn.segments) + 1


def _as_turn(heard: Heard, recogniser: str | None) -> Turn:
    def as_word(word: Word | str | Mapping[str, Any]) -> Word:
        if isinstance(word, Word):
            return word
        if isinstance(word, str):
            return Word(word.strip())
        return Word(word["word"].strip(), word.get("start"), word.get("end"), word.get("confidence"))

    if isinstance(heard, Turn):
        return Turn(heard.segments, recogniser, heard.to) if recogniser else heard
    return Turn((Segment(tuple(map(as_word, heard.split() if isinstance(heard, str) else heard))),), recogniser)

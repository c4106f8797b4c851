"""Flag the words that a recogniser probably misheard."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from cslt._internal.executor import Cores, ProcessLocal, batched, parallel_map
from cslt._internal.writing import atomic_file
from cslt.errors import InputError
from cslt.values import ENGLISH, UNKNOWN_LANGUAGE, Segment, Transcript, Turn, Word
from detectors import evidence
from detectors.evidence.analysis import Analysis, Steps
from detectors.flags import Flags
from detectors.model import SHIPPED, Card, Model
from detectors.runtime import has_confidences

if TYPE_CHECKING:
    from cslt.audio.reading import Audio
    from cslt.translators import Translator
    from detectors.alternatives import AlternativeSearch

FITTED_FOR = {"openai/whisper-base.en": "default", "sphinx": "sphinx"}
WORDS_AT_ONCE = 20_000

Utterance: TypeAlias = Turn | Transcript | Iterable[Word | str | Mapping[str, Any]]


class OtherRecogniserWarning(UserWarning):
    """No detector at hand was fitted for the recogniser whose words are being judged."""


class Detector:
    """A model, the sources of evidence that it needs, and the threads that run them.

    A shipped model hands another recogniser's words to the shipped model that suits them. `model`, `threshold`,
    `card` and `save` describe the one that judged last.
    """

    def __init__(self, model: Model, threads: int | None = None) -> None:
        self.model = self._loaded = model
        self._shipped = {name: ProcessLocal(partial(Model.load, name, model.false_alarms)) for name in SHIPPED}
        self._steps = Steps(Cores.of(threads))
        self._search = ProcessLocal(_load_search)

    @classmethod
    def load(
        cls, detector: str | Path = "default", *, false_alarms: float | None = None, threads: int | None = None
    ) -> "Detector":
        """A shipped detector ("default", "careful", "sphinx", "general" or "general-full"), or the one in a file.

        By default it flags so that at most 15% of wholly correct utterances carry a flag. With `false_alarms`, it
        flags that share of the correct words instead. `threads` is the number of cores to use.
        """
        return cls(Model.load(detector, false_alarms), threads)

    @property
    def threshold(self) -> float:
        return self.model.threshold

    @threshold.setter
    def threshold(self, threshold: float) -> None:
        self.model.threshold = threshold

    @property
    def card(self) -> Card:
        return self.model.card

    def save(self, path: str | Path) -> None:
        """As one ONNX file, which runs without cslt."""
        with atomic_file(Path(path)) as draft:
            draft.write_bytes(self.model.data)

    def flag(
        self,
        heard: Utterance,
        recogniser: str | None = None,
        glossary: Iterable[str] = (),
        *,
        audio: "Audio | None" = None,
    ) -> Flags:
        """Judge a turn, a transcript, or a list of words: strings, `Word`s, or dictionaries as `--json` writes them.

        `recogniser` names what wrote the words, since one recogniser's confidences do not mean what another's do.
        The terms in `glossary` can be among a span's alternatives. `audio` is the recording that the words are of.
        """
        turn = _as_turn(heard, recogniser)
        if audio is None:
            return self.flag_analysed(turn, [self.analyse(segment) for segment in turn.segments], glossary)
        if turn.to:
            raise InputError("audio= is for words without a translation; a pipeline's turn has its own sound")
        transcript = Transcript("", turn.words, language=ENGLISH if turn.is_english else UNKNOWN_LANGUAGE)
        [flags] = self.flag_transcripts([(transcript, audio)], turn.recogniser)
        return self.with_alternatives(turn.words, flags, glossary)

    def flag_many(self, utterances: Iterable[Utterance], recogniser: str | None = None) -> Iterator[Flags]:
        """As `flag` for each of one recogniser's utterances, in order: much faster, and without alternatives.

        Confidences that are all 1 count as real once any utterance has shown other values, and until then as missing.
        """

        def batches() -> Iterator[tuple[list[Turn], list[list[Analysis]], bool]]:
            trust_unit_confidence = False
            for turns in batched((_as_turn(heard, recogniser) for heard in utterances), _work_in, WORDS_AT_ONCE):
                trust_unit_confidence = trust_unit_confidence or any(has_confidences(turn.words) for turn in turns)
                yield turns, [list(map(self.analyse, turn.segments)) for turn in turns], trust_unit_confidence

        first_two = list(islice(jobs := batches(), 2))
        workers = self._steps.cores.workers if len(first_two) > 1 else 1  # a thread would double a lone one's time
        for flags in parallel_map(lambda job: self._flag_turns(*job), chain(first_two, jobs), workers):
            yield from flags

    def flag_transcripts(
        self,
        transcripts: Iterable[tuple[Transcript, "Audio | None"]],
        recogniser: str | None = None,
        translator: "Translator | None" = None,
        to: str | None = None,
    ) -> Iterator[Flags]:
        """As `flag_many`, each with its recording if it has one. Memory stays flat however long a recording is."""
        numbers: deque[int] = deque()  # of each turn's transcript

        def turns() -> Iterator[Turn]:
            for number, (transcript, audio) in enumerate(transcripts):
                if audio is not None and self._loaded.card.is_self_contained:
                    raise InputError(f"{self._loaded.name}: it judges transcripts alone, so it takes no audio")
                for turn in _turns_of(transcript, audio, translator, to, self._loaded.card.is_self_contained):
                    numbers.append(number)
                    yield turn

        for _, parts in groupby(self.flag_many(turns(), recogniser), key=lambda _: numbers.popleft()):
            yield Flags.join(parts, translated=bool(to))

    def features(self, segment: Segment) -> np.ndarray:
        """The input of a model that is not self-contained: words by its `card.columns`."""
        model = self._loaded if self.card.is_self_contained else self.model
        if model.card.is_self_contained:
            raise InputError("a self-contained detector takes words, confidences and times, and makes its own features")
        return model.features(self.analyse(segment))

    def prepare(self, recogniser: str | None = None) -> None:
        """Load the large models now, rather than at the first speech. Name a recogniser to load those for its turns."""
        evidence.prepare((self._choose(recogniser) if recogniser else self.model).sources, self._steps)

    # The stages of `flag`, for a caller that runs them between the pipeline's.

    def analyse(self, segment: Segment) -> Analysis:
        return Analysis(segment, self._steps)

    def start(self, analysis: Analysis, recogniser: str) -> None:
        """Begin the slow evidence on other threads. The segment may still lack its translation, or its words too."""
        evidence.start(self._choose(recogniser).sources, analysis)

    def flag_analysed(self, turn: Turn, analyses: Sequence[Analysis], glossary: Iterable[str] = ()) -> Flags:
        """As `flag`, given the analysis of each segment."""
        [flags] = self._flag_turns([turn], [analyses], has_confidences(turn.words))
        return self.with_alternatives(turn.words, flags, glossary)

    def with_alternatives(self, words: Sequence[Word], flags: Flags, glossary: Iterable[str] = ()) -> Flags:
        return self.load_search().fill_in(words, flags, glossary) if flags.spans and flags.is_english else flags

    def load_search(self) -> "AlternativeSearch":
        """The search for alternatives, which otherwise loads at the first flagged span."""
        return self._search.get()

    def _choose(self, recogniser: str | None, has_more_than_words: bool = True) -> Model:
        model, fitted_for = self._loaded, self._loaded.card.recogniser
        if fitted_for not in (None, recogniser):
            if model.is_shipped:
                if recogniser and recogniser not in FITTED_FOR:
                    _warn(f"no shipped detector was fitted for {recogniser}, so the general one judges its words")
                general = "general-full" if has_more_than_words else "general"
                model = self._shipped[FITTED_FOR.get(recogniser or "", general)].get()
            elif recogniser:
                _warn(f"the detector was fitted for {fitted_for}, not {recogniser}, so it is only a guide")
        return model

    def _flag_turns(
        self, turns: Sequence[Turn], analyses: Sequence[Sequence[Analysis]], trust_unit_confidence: bool
    ) -> list[Flags]:
        """Each model scores all its segments at once."""
        models = [self._choose(turn.recogniser, _has_more_than_words(turn)) for turn in turns]
        spoken = [[analysis for analysis in own if analysis.words] for own in analyses]
        shares: dict[Model, list[Analysis]] = {model: [] for model in models}
        for model, own in zip(models, spoken, strict=True):
            shares[model] += own
            self.model = model if own else self.model
        results = {model: iter(model.flag(share, trust_unit_confidence)) for model, share in shares.items()}
        return [
            Flags.join(list(islice(results[model], len(own))) or [model.no_flags()], translated=turn.to is not None)
            for turn, model, own in zip(turns, models, spoken, strict=True)
        ]


def _load_search() -> "AlternativeSearch":
    from detectors.alternatives import AlternativeSearch  # numba is slow to import

    return AlternativeSearch()


def _turns_of(
    transcript: Transcript, audio: "Audio | None", translator: "Translator | None", to: str | None, any_length: bool
) -> Iterable[Turn]:
    """`any_length` says that the model can take the words whole, which spares the imports of sound and translation."""
    if not transcript.words or (any_length and not to):
        return [transcript.as_turn()]
    from cslt.audio.excerpts import segments_of
    from cslt.translators.segments import translate_stream

    segments = segments_of(transcript, audio)
    segments = translate_stream(translator, segments, to) if translator and to else segments
    return (Turn((segment,), to=to) for segment in segments)


def _warn(message: str) -> None:
    warnings.warn(message, OtherRecogniserWarning, stacklevel=1)  # from one place, so each is shown once


def _has_more_than_words(turn: Turn) -> bool:
    return any(segment.clip or segment.translation for segment in turn.segments)


def _work_in(turn: Turn) -> int:
    """Sound is large and slow, so a turn that has any is a batch of its own."""
    return sum(WORDS_AT_ONCE if segment.clip else len(segment.words) for segment in turn.segments) + 1


def _as_turn(heard: Utterance, recogniser: str | None) -> Turn:
    def as_word(word: Word | str | Mapping[str, Any]) -> Word:
        if isinstance(word, Word):
            return word
        if isinstance(word, str):
            return Word(word.strip())
        return Word(word["word"].strip(), word.get("start"), word.get("end"), word.get("confidence"))

    if isinstance(heard, Turn | Transcript):
        turn = heard if isinstance(heard, Turn) else heard.as_turn()
        return replace(turn, recogniser=recogniser) if recogniser else turn
    return Turn((Segment(tuple(map(as_word, heard.split() if isinstance(heard, str) else heard))),), recogniser)

"""Hear a turn, ask about what is doubtful, and take the answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, repeat
from typing import IO, TYPE_CHECKING

from cslt import InputError, Segment, Turn, Word
from cslt.glossary import Glossary
from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import tokenise, without_punctuation
from cslt.translators.segments import translate_texts
from cslt.values import Clip, text_of
from detectors.detector import Detector
from detectors.dialogue.answers import as_name, part_answered, said_again, spliced_segments, typed
from detectors.dialogue.outcome import Outcome, Question
from detectors.dialogue.questions import choose_question, default_worth_asking
from detectors.evidence.analysis import Analysis

if TYPE_CHECKING:
    from cslt import Pipeline
    from cslt.audio.reading import Audio

COMMON = 4.0  # on the Zipf scale; a confirmed word as common as "four" does not join the glossary
LONGEST_ANSWER = 500  # characters


@dataclass(frozen=True, kw_only=True)
class Reply(Outcome):
    turn: Turn


class Conversation:
    """One speaker's turns. The names and terms in their answers join the glossary, for the turns that follow.

    `worth_asking` is the expected change to the translation, in letters, from which a question is asked.
    """

    def __init__(
        self, pipeline: "Pipeline", detector: Detector, glossary: Iterable[str] = (), worth_asking: float | None = None
    ) -> None:
        self.pipeline, self.detector = pipeline, detector
        self._worth_asking = default_worth_asking() if worth_asking is None else worth_asking
        self.glossary = Glossary.of(glossary)
        self.reply: Reply | None = None  # the latest
        self._analyses: Sequence[Analysis] = ()  # of its segments

    def hear(self, audio: "Audio") -> Reply:
        return self._reply_to(chain.from_iterable(self._analyse_many([audio])))

    def stream_many(self, recordings: Iterable["Audio"]) -> Iterator[Iterator[Reply]]:
        """As `Pipeline.stream_many`, with a reply for each stretch of speech."""
        for analyses in self._analyse_many(recordings):
            yield (self._reply_to([analysis]) for analysis in analyses if analysis.words)

    def follow(self, stream: IO[bytes]) -> Iterator[Reply]:
        """As `Pipeline.follow`, with a reply for each turn."""
        return (self._reply_to(self._analyse(clips, overlap=True)) for clips in self.pipeline.live_clips(stream))

    def consider(self, turn: Turn) -> Reply:
        """As `hear`, for a turn that the pipeline has already made."""
        return self._reply(turn, list(map(self.detector.analyse, turn.segments)))

    def answer(self, text: str | None = None, *, choice: int | None = None, audio: "Audio | None" = None) -> Reply:
        """Answer the question with typed text, with a position in its `choices`, or with new speech."""
        turn, question = (self.reply.turn, self.reply.question) if self.reply else (Turn(()), None)
        return self.take(turn, question, text, choice=choice, audio=audio)

    def correct(
        self, turn: Turn, first: int, last: int, text: str | None = None, *, audio: "Audio | None" = None
    ) -> Reply:
        """Replace the words from `first` to `last` inclusive, though nobody asked about them."""
        if not 0 <= first <= last < len(turn.words):
            raise InputError(f"the turn has {len(turn.words)} words, so it has none from {first} to {last}")
        return self.take(turn, Question("repetition", "", first, last), text, audio=audio)

    def take(
        self,
        turn: Turn,
        question: Question | None,
        text: str | None = None,
        *,
        choice: int | None = None,
        audio: "Audio | None" = None,
    ) -> Reply:
        """As `answer`, for a turn and a question that were kept elsewhere."""
        if not question:
            raise InputError("there is no question to answer")
        text = question.text_of(choice, text)
        if (text is None) == (audio is None):
            raise InputError("an answer is a text, a choice or some speech, and only one of them")
        if text and len(text) > LONGEST_ANSWER:
            raise InputError(f"an answer of {len(text):,} characters is over the limit of {LONGEST_ANSWER}")
        if question.first is None or question.last is None:
            return self.hear(audio) if audio is not None else self._revise(turn, [Segment(tuple(typed(text or "")))])
        part = range(question.first, question.last + 1)
        answer = typed(text or "") if audio is None else self._heard_for(turn, part, audio)
        if audio is not None and not answer:
            return self._revise(turn, turn.segments)
        if question.doubted:
            part = part_answered(turn.words, part, range(question.doubted[0], question.doubted[1] + 1), answer)
        self._remember(answer)
        return self._revise(turn, spliced_segments(turn, part, answer))

    def _heard_for(self, turn: Turn, part: range, audio: "Audio") -> list[Word]:
        speech = self.pipeline.translating_to(None).translate(audio).words
        if name := as_name(text_of(speech)):
            return typed(name)
        return said_again(turn.words, part, speech) if speech else []

    def _remember(self, answer: Sequence[Word]) -> None:
        confirmed = [without_punctuation(word.text) for word in answer if word.is_confirmed]
        terms = [
            word for word in confirmed if any(token.isalpha() and zipf(token) < COMMON for token in tokenise(word))
        ]
        self.glossary = Glossary([*self.glossary, *terms]) if terms else self.glossary

    def _analyse_many(self, recordings: Iterable["Audio"]) -> Iterator[Iterator[Analysis]]:
        is_first = chain([True], repeat(False))  # past the first clip, the pipeline keeps every core busy
        return self.pipeline.map_clips(lambda clips: self._analyse(clips, overlap=next(is_first)), recordings)

    def _analyse(self, clips: Sequence[Clip], overlap: bool) -> list[Analysis]:
        """Run the pipeline's stages. With `overlap`, the detector works on each one's result during the next."""

        def advance(segments: Sequence[Segment]) -> None:
            analyses[:] = map(Analysis.revised, analyses, segments)
            for analysis in analyses if overlap else ():
                self.detector.start(analysis, self.pipeline.recogniser.name)

        analyses = [self.detector.analyse(Segment((), clip=clip)) for clip in clips]
        advance([analysis.segment for analysis in analyses])
        advance(recognised := self.pipeline.recognise(clips))
        advance(self.pipeline.translate_segments(recognised))
        return analyses

    def _revise(self, turn: Turn, segments: Sequence[Segment]) -> Reply:
        """What was computed for the latest turn is kept wherever it still holds."""
        segments = self.pipeline.translate_segments(segments)
        is_latest = self.reply and self.reply.turn is turn and len(segments) == len(self._analyses)
        analyses = (
            map(Analysis.revised, self._analyses, segments) if is_latest else map(self.detector.analyse, segments)
        )
        return self._reply(replace(turn, segments=tuple(segments), to=self.pipeline.to), list(analyses))

    def _reply_to(self, analyses: Iterable[Analysis]) -> Reply:
        spoken = [analysis for analysis in analyses if analysis.words]
        return self._reply(self.pipeline.turn_of(analysis.segment for analysis in spoken), spoken)

    def _reply(self, turn: Turn, analyses: Sequence[Analysis]) -> Reply:
        flags = self.detector.flag_analysed(turn, analyses, self.glossary)
        translate, search = partial(self._translate, turn), self.detector.load_search
        question = choose_question(turn.words, flags, translate, self.glossary, self._worth_asking, search)
        self.reply, self._analyses = Reply(flags, question, turn=turn), analyses
        return self.reply

    def _translate(self, turn: Turn, texts: Sequence[str]) -> list[str]:
        """The turn's own sentences are not translated again."""
        if not (translator := self.pipeline.translator):
            return list(texts)
        done = (segment.translation for segment in turn.segments if segment.translation)
        ours = (each for each in done if (each.translator, each.language) == (translator.name, self.pipeline.to))
        return translate_texts(translator, texts, known=(pair for each in ours for pair in each.sentences))

"""Hear a turn, ask about what is doubtful, and take the answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cslt import InputError, Segment, Turn, Word
from cslt.glossary import Glossary
from cslt.phonetics.lexicon import zipf
from cslt.text.tokens import tokenise, without_punctuation
from cslt.translators.segments import translate_segments, translate_texts
from cslt.values import text_of
from detectors.detector import Detector
from detectors.dialogue.answers import as_name, part_answered, said_again, spliced_segments, typed
from detectors.dialogue.outcome import Outcome, Question
from detectors.dialogue.questions import WORTH_ASKING, choose_question

if TYPE_CHECKING:
    from cslt import Pipeline
    from cslt.audio.reading import Audio

COMMON = 4.0  # on the Zipf scale; that "four" was once confirmed says nothing of the next "four"
LONGEST_ANSWER = 500  # characters


@dataclass(frozen=True, kw_only=True)
class Reply(Outcome):
    turn: Turn


class Conversation:
    """One speaker's turns. The names and terms in their answers join the glossary, for the turns that follow.

    `worth_asking` is the expected change to the translation, in letters, from which a question is asked.
    """

    def __init__(
        self, pipeline: "Pipeline", detector: Detector, glossary: Iterable[str] = (), worth_asking: float = WORTH_ASKING
    ) -> None:
        self.pipeline = pipeline.previewed_by(detector.anticipate)
        self.detector, self._worth_asking = detector, worth_asking
        self.glossary = Glossary.of(glossary)
        self.reply: Reply | None = None  # the latest

    def hear(self, audio: "Audio") -> Reply:
        return self.consider(self.pipeline.translate(audio))

    def consider(self, turn: Turn) -> Reply:
        """As `hear`, for a turn that the pipeline has already made."""
        flags = self.detector.flag(turn, glossary=self.glossary)
        question = choose_question(turn.words, flags, self._translate, self.glossary, self._worth_asking)
        self.reply = Reply(flags, question, turn=turn)
        return self.reply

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
            return self.consider(turn)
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

    def _revise(self, turn: Turn, segments: Sequence[Segment]) -> Reply:
        translator, to = self.pipeline.translator, self.pipeline.to
        if translator and to:
            again = iter(translate_segments(translator, [each for each in segments if not each.translation], to))
            segments = [each if each.translation else next(again) for each in segments]
        return self.consider(replace(turn, segments=tuple(segments), to=to))

    def _translate(self, texts: Sequence[str]) -> list[str]:
        return translate_texts(self.pipeline.translator, texts) if self.pipeline.translator else list(texts)

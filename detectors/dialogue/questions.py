"""Choose the one question, if any, that is worth interrupting the speaker for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from rapidfuzz.distance import Indel

from cslt import Word
from cslt._internal.model_file import ModelFile
from cslt.glossary import Glossary
from cslt.languages.english import sentences
from cslt.text.tokens import plain, tokenise, without_punctuation
from cslt.values import text_of
from detectors.alternatives import KIND, WEIGHTS, AlternativeSearch
from detectors.dialogue.answers import is_like_a_name, spliced
from detectors.dialogue.outcome import SAY_IT_AGAIN, SAY_IT_IN_ENGLISH, Question
from detectors.flags import Flags, Span

LONGEST = 4  # words asked about
WORTH_INCLUDING = 0.03  # the `p_error` of a neighbour
MOST_WEIGHED = 4  # spans, since each costs a translation
WORTH_OFFERING = 0.3  # the chance that one of the alternatives is right
CONTEXT = 3  # words quoted, to show where
ARTICLES = frozenset({"a", "an", "the"})

Translate: TypeAlias = Callable[[Sequence[str]], list[str]]


class Doubt(NamedTuple):
    worth: float  # the letters of the translation that an answer is expected to change
    positions: range


def default_worth_asking() -> float:
    """The letters of the translation that an answer must be expected to change."""
    return float(ModelFile.read(WEIGHTS, KIND).facts["worth_asking"])


def choose_question(
    words: Sequence[Word],
    flags: Flags,
    translate: Translate,
    glossary: Glossary,
    worth_asking: float,
    load_search: Callable[[], AlternativeSearch],
) -> Question | None:
    """The spans must have their alternatives. The search is needed only to ask about other words than a span's."""
    if not words:
        return SAY_IT_AGAIN
    if not flags.is_english and flags.spans:
        return SAY_IT_IN_ENGLISH
    doubt = greatest_doubt(words, flags, translate, glossary)
    if not doubt or doubt.worth < worth_asking:
        return None
    return replace(_phrased(words, flags, doubt.positions, glossary, load_search), worth=doubt.worth)


def greatest_doubt(words: Sequence[Word], flags: Flags, translate: Translate, glossary: Glossary) -> Doubt | None:
    """The span with the highest chance of error times the change that its best alternative makes to the translation."""
    open_spans = (span for span in flags.spans if span.text not in glossary and not _is_about_an_article(span))
    spans = sorted(open_spans, key=lambda span: -span.p_error * len(span.text))[:MOST_WEIGHED]
    if not spans:
        return None
    pairs = [_as_heard_and_otherwise(words, span) for span in spans]
    texts = [text for pair in pairs for text in pair]
    translations = dict(zip(texts, translate(texts), strict=True))
    return max(
        (
            Doubt(
                span.p_error * Indel.distance(translations[heard], translations[otherwise], processor=plain),
                _part_for(words, flags, span.positions),
            )
            for span, (heard, otherwise) in zip(spans, pairs, strict=True)
        ),
        key=lambda doubt: doubt.worth,
    )


def part_to_ask(doubts: Sequence[float], span: range, worth_including: float) -> range:
    """The few words in and beside the span with the most doubt. Confirmed words, whose doubt is 0, are left out."""

    def parts() -> Iterator[range]:
        for start in range(max(span.start - LONGEST + 1, 0), span.stop):
            for stop in range(max(start, span.start) + 1, min(start + LONGEST, len(doubts)) + 1):
                yield range(start, stop)

    return max(parts(), key=lambda part: (all(doubts[i] for i in part), sum(doubts[i] - worth_including for i in part)))


def _part_for(words: Sequence[Word], flags: Flags, span: range) -> range:
    """A name is asked about alone, so that it can be spelled."""
    if len(span) <= LONGEST and all(is_like_a_name(words, index) for index in span):
        return span
    return part_to_ask([word.p_error for word in flags.words], span, WORTH_INCLUDING)


def _is_about_an_article(span: Span) -> bool:
    heard, otherwise = (
        [token for token in tokenise(text) if token not in ARTICLES] for text in (span.text, _otherwise(span))
    )
    return heard == otherwise


def _otherwise(span: Span) -> str:
    return span.alternatives[0] if span.alternatives else ""


def _as_heard_and_otherwise(words: Sequence[Word], span: Span) -> tuple[str, str]:
    """Only the sentences that hold the span."""
    own = [
        part for part in sentences([word.text for word in words]) if part.start <= span.last and span.first < part.stop
    ]
    heard, before = words[own[0].start : own[-1].stop], own[0].start
    positions = range(span.first - before, span.last + 1 - before)
    changed = spliced(heard, positions, list(map(Word, _otherwise(span).split())))
    return text_of(heard), text_of(changed)


def _phrased(
    words: Sequence[Word], flags: Flags, part: range, glossary: Glossary, load_search: Callable[[], AlternativeSearch]
) -> Question:
    def quote(start: int, stop: int) -> str:
        return without_punctuation(text_of(words[max(start, 0) : stop]))

    def reading(text: str) -> str:
        whole = spliced(words, core, list(map(Word, text.split())))
        return without_punctuation(text_of(whole[part.start : len(whole) - len(words) + part.stop]))

    flagged = [index for index in part if flags.words[index].flagged]
    core = range(flagged[0], flagged[-1] + 1)
    span = next((span for span in flags.spans if span.positions == core), None)
    others = span.scored if span else load_search().best(words, flags, core, glossary)
    heard = quote(part.start, part.stop)
    choices = (*(reading(other.text) for other in others), heard)
    about = part[0], part[-1], choices, (core[0], core[-1])
    is_name = all(is_like_a_name(words, index) for index in part)
    is_likely = not is_name and sum(other.probability for other in others) >= WORTH_OFFERING
    if is_likely or (others and others[0].has_term):
        return Question("choice", f'Did you say "{choices[0]}" or "{heard}"?', *about)
    if is_name:
        return Question("spelling", f'I heard the name "{heard}". How is it spelled?', *about)
    before, after = quote(part.start - CONTEXT, part.start), quote(part.stop, part.stop + CONTEXT)
    which = f'the part after "{before}"' if before else f'the part before "{after}"' if after else "that"
    return Question("repetition", f'I heard "{heard}". Please say {which} again.', *about)

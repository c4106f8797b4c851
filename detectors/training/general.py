"""Train the general detector: one self-contained graph, fitted across many recognisers."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from pydantic import Field, PositiveInt
from scipy.special import expit, logit

from cslt import Word
from cslt.formats.pairs import read_pairs
from cslt.formats.transcripts import read_transcripts
from cslt.text.tokens import tokenise_transcript
from cslt.training.recipes import DataFolders, Recipe, Settings
from cslt.values import Transcript
from detectors.training.corpus import recognise
from detectors.training.judged import Judged, in_parts, judge
from detectors.training.settings import CorpusSettings
from detectors.training.transcripts import WITHHELD, train_self_contained, withholding

SHARE_WITHHELD = 0.3
ROUNDED_TO_ONE = (4, 7)  # the log odds behind a confidence of 1


class GroupSettings(Settings):
    pairs: list[str] = Field(default_factory=list)
    transcripts: list[str] = Field(default_factory=list)
    speech: list[CorpusSettings] = Field(default_factory=list)
    every: PositiveInt = 1  # of the utterances, for the trees; the tables count them all
    copies: int = Field(0, ge=0)  # of each, with its confidences on another scale and some evidence dropped
    surer_by: tuple[float, float] = (0, 0)  # the range of the copies' shift, in log odds


class GeneralSettings(Settings):
    groups: list[GroupSettings] = Field(min_length=1)
    leave_out: list[str] = Field(default_factory=list)  # recognisers, as in CORPUS.RECOGNISER.train.tsv


def build(recipe: Recipe, data: DataFolders) -> bytes:
    settings, random = recipe.settings(GeneralSettings), Random(0)
    counted: list[Judged] = []
    shown: list[Judged] = []
    copies: list[Judged] = []
    parts: dict[str, int] = {}  # a sentence lies in one part, whoever heard it
    for group in settings.groups:
        for transcripts, is_speech in _corpora(group, settings.leave_out, data):
            corpus = []
            for each in in_parts(judge(transcripts)):
                said = " ".join(tokenise_transcript(each.reference))
                corpus.append(replace(each, reference=said, part=parts.setdefault(said, each.part)))
            # The detector with audio is trained on this one's opinion of the same speech, which tables would give away.
            counted += [] if is_speech else corpus
            shown += (chosen := random.sample(corpus, len(corpus) // group.every))
            copies += (_as_another_recognisers(each, group.surer_by, random) for each in chosen * group.copies)
    return train_self_contained(counted, shown, copies, {"recipe": settings.model_dump()})


def _corpora(group: GroupSettings, leave_out: list[str], data: DataFolders) -> Iterator[tuple[list[Transcript], bool]]:
    """Each with whether it is of speech."""
    for name in (name for name in group.pairs + group.transcripts if set(name.split(".")).isdisjoint(leave_out)):
        if name in group.transcripts:
            yield list(read_transcripts(data.find(name))), False
        else:
            pairs = enumerate(read_pairs([data.find(name)]))
            yield (
                [Transcript(row, tuple(map(Word, heard.split())), reference=said) for row, (said, heard) in pairs],
                False,
            )
    for corpus in group.speech:
        if corpus.recogniser and corpus.recogniser not in leave_out:
            examples = recognise(corpus.takes(data), corpus.recogniser)
            yield [Transcript(0, tuple(e.words), None, e.take.recording.text, e.take.speaker) for e in examples], True


def _as_another_recognisers(utterance: Judged, surer_by: tuple[float, float], random: Random) -> Judged:
    """Recognisers differ in how sure they sound and in how they round, and some give no times or no confidences."""
    slope, shift, digits = random.uniform(0.85, 1.2), random.uniform(*surer_by), random.choice([2, 6])

    def rescaled(word: Word) -> Word:
        if word.confidence is None:
            return word
        log_odds = logit(word.confidence) if word.confidence < 0.999 else random.uniform(*ROUNDED_TO_ONE)
        return replace(word, confidence=round(float(expit(slope * log_odds + shift)), digits))

    changed = replace(utterance, words=tuple(map(rescaled, utterance.words)))
    return withholding(changed, random.choice(WITHHELD)) if random.random() < SHARE_WITHHELD else changed

"""Score translators on clean text, and on the same text as a recogniser heard it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, combinations, cycle, product
from pathlib import Path
from typing import Any, NamedTuple, Self
from zlib import crc32

from sacrebleu import BLEU, CHRF
from sacrebleu.significance import PairedTest

from cslt import InputError, Pipeline
from cslt._internal.cache import cached_map
from cslt.audio.augmentation import degrade
from cslt.audio.reading import read_samples
from cslt.audio.synthesis import Voice
from cslt.formats.tables import HYPOTHESIS, REFERENCE, read_columns, read_header
from cslt.translators import Translator
from cslt.translators.segments import translate_texts
from cslt.values import SAMPLE_RATE, Samples
from simulators.edits import Sentence
from simulators.noise.lines import in_spoken_style

VOICES = tuple(f"en_US-{name}-medium" for name in ("ljspeech", "john", "norman", "kristin", "bryce"))
CONDITIONS = (("room", "noise"), ("room", "telephone"))  # each is applied in order
RECOGNISER = "openai/whisper-base.en"


@dataclass(frozen=True)
class TestSet:
    __test__ = False

    clean: list[str]
    references: list[str]
    recognised: list[str] | None = None

    @classmethod
    def read(cls, tables: Sequence[tuple[Path, int]], to: str, speak: bool, spoken: bool) -> Self:
        """Each nth row of each table. `speak` makes up for a table that has no recogniser's hypotheses."""
        is_heard = not speak and all(set(HYPOTHESIS) & set(read_header(path)) for path, _ in tables)
        columns = [("en", *REFERENCE), to, *([HYPOTHESIS] if is_heard else [])]
        rows = [row for path, every in tables for row in list(read_columns(path, *columns))[::every]]
        if not rows:
            raise InputError(f"{tables[0][0]}: it has no sentences")
        test = cls(*map(list, zip(*rows, strict=True)))
        heard = recognise_aloud(test.clean) if speak else test.recognised
        return replace(test, recognised=list(map(in_spoken_style, heard)) if heard and spoken else heard)

    def compare(self, name: str, translators: Mapping[str, Translator]) -> dict[str, dict[str, Any]]:
        """The translators' scores on the clean text and on any recognised text, each under a title."""
        size = {"sentences": len(self.clean)}
        results = {f"{name}, clean": size | _scores(translators, self.clean, self.references)._asdict()}
        if self.recognised:
            scores = _scores(translators, self.recognised, self.references)._asdict()
            results[f"{name}, recognised"] = size | {"wer": self.word_error_rate()} | scores
        return results

    def word_error_rate(self) -> float | None:
        if self.recognised is None:
            return None
        said = list(map(Sentence.of, self.clean))
        edits = chain.from_iterable(map(Sentence.edits_to, said, self.recognised))
        return sum(edit.errors for edit in edits) / max(sum(len(each.words) for each in said), 1)


class Scores(NamedTuple):
    """By metric, then by translator."""

    scores: dict[str, dict[str, float]]
    p_values: dict[str, dict[str, dict[str, float]]]  # by paired bootstrap, against each earlier translator
    signatures: dict[str, str]


def _scores(translators: Mapping[str, Translator], sources: Sequence[str], references: Sequence[str]) -> Scores:
    outputs = {name: translate_texts(translator, sources) for name, translator in translators.items()}
    result = Scores({}, {}, {})
    for label, metric in {"BLEU": BLEU(references=[references]), "chrF": CHRF(references=[references])}.items():
        result.scores[label] = {name: metric.corpus_score(output, None).score for name, output in outputs.items()}
        result.signatures[label] = str(metric.get_signature())
        result.p_values[label] = {name: {} for name in outputs}
        for one, other in combinations(outputs, 2):
            signatures, results = PairedTest(
                [(one, outputs[one]), (other, outputs[other])], {label: metric}, None, "bs"
            )()
            [(key, signature)] = signatures.items()
            # With no difference at all, sacrebleu's strict comparison would find the strongest significance.
            is_same = outputs[one] == outputs[other]
            result.p_values[label][other][one] = 1.0 if is_same else results[key][1].p_value  # type: ignore[union-attr,assignment]
            result.signatures[label] = str(signature)
    return result


class Utterance(NamedTuple):
    text: str
    voice: str
    condition: tuple[str, ...]


def recognise_aloud(sentences: Sequence[str]) -> list[str]:
    """Synthetic voices say the sentences in noise, and Whisper recognises them. The results are kept."""
    turns = cycle(product(VOICES, CONDITIONS))
    utterances = [Utterance(text, *turn) for text, turn in zip(sentences, turns, strict=False)]
    return cached_map(f"speaking to {RECOGNISER}", utterances, tuple, _recognise, made_by=__name__)


def _recognise(utterances: list[Utterance]) -> Iterator[str]:
    voice = cache(Voice)

    def sound(utterance: Utterance) -> tuple[Samples, int]:
        samples = read_samples(voice(utterance.voice).say(utterance.text))
        for kind in utterance.condition:
            samples = degrade(samples, kind, seed=crc32(f"{kind} {utterance.text}".encode()))
        return samples, SAMPLE_RATE

    for stream in Pipeline(None, RECOGNISER).stream_many(map(sound, utterances)):
        yield " ".join(word.text for turn in stream for word in turn.words)

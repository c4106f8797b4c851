"""Sources of evidence. Each is a `Source`, which gives named columns with a row to a word, and a line in `SOURCES`.

A source is imported only when it is used, so flagging a transcript loads neither Praat nor any acoustic model.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from cslt._internal.executor import parallel_map
from detectors.evidence.analysis import Analysis, Measured, Reads, Source, Steps

TEXT, AUDIO, DOWNLOAD = "text", "audio", "a download"


class Entry(NamedTuple):
    source: str
    needs: str  # training sometimes withholds whatever needs more than text
    columns: str  # detectors' files hold these names, so they never change

    @property
    def is_slow(self) -> bool:
        return self.needs in (AUDIO, DOWNLOAD)


RESCORING = "mean weakest surprise utterance"
# fmt: off
SOURCES = {
    "spelling": Entry("detectors.evidence.lexical:Spelling", TEXT,
        "letters parts has_digit has_apostrophe is_capitalised is_punctuated is_barely_said is_inflected "
        "is_first is_last utterance_words"),
    "frequency": Entry("detectors.evidence.lexical:Frequency", TEXT, "zipf utterance"),
    "language_model": Entry("detectors.evidence.lexical:Trigram", TEXT, "trigram over_unigram over_bigram utterance"),
    "homophones": Entry("detectors.evidence.lexical:Homophones", TEXT, "has_one in_lexicon"),
    "part_of_speech": Entry("detectors.evidence.tagging:PartOfSpeech", TEXT,
        "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ VERB"),
    "entities": Entry("detectors.evidence.tagging:Entities", TEXT, "name"),
    "transcript": Entry("detectors.evidence.recogniser:GeneralDetector", TEXT, "word utterance gap_before gap_after"),
    "gpt2": Entry("detectors.evidence.rescoring:Gpt2", DOWNLOAD, "word over_frequency regret utterance"),
    "confidence": Entry("detectors.evidence.recogniser:Confidence", "confidence", "word utterance utterance_logit"),
    "tokens": Entry("detectors.evidence.recogniser:Tokens", "tokens", "weakest first all count"),
    "rivals": Entry("detectors.evidence.recogniser:Rivals", "rivals",
        "density probability dropped added_before added_after contested_in_utterance "
        "best_probability best_similarity best_is_commoner best_words"),
    "timing": Entry("detectors.evidence.recogniser:Timing", "times",
        "duration pace utterance_pace pause_before pause_after"),
    "translation": Entry("detectors.evidence.translation:ProjectedDoubt", "translation",
        "mean worst target_words utterance"),
    "phones": Entry("detectors.evidence.phonetic:Phones", AUDIO,
        "fit_mean fit_max fit_min duration_mean duration_max duration_min utterance_fit fit_in_utterance"),
    "boundaries": Entry("detectors.evidence.prosodic:Boundaries", AUDIO,
        "from to pitch_max_change pitch_min_change pitch_mean_change voicing_max_change voicing_min_change "
        "voicing_mean_change loudness_max_change loudness_min_change loudness_mean_change left_duration "
        "right_duration left_phone right_phone pause left_fit left_word_fit left_word_duration left_word_phones "
        "right_fit right_word_fit right_word_duration right_word_phones"),
    "graphones": Entry("detectors.evidence.phonetic:Graphones", AUDIO, "edits edits_per_phone"),
    "whisper_tiny": Entry("detectors.evidence.rescoring:WhisperTiny", AUDIO, RESCORING),
    "whisper_small": Entry("detectors.evidence.rescoring:WhisperSmall", AUDIO, RESCORING),
    "wav2vec2": Entry("detectors.evidence.ctc:Wav2Vec2", AUDIO,
        "regret regret_per_letter worst_regret surprise its_own_doubt similarity agrees utterance"),
}
# fmt: on
COLUMNS = frozenset(f"{name}.{column}" for name, entry in SOURCES.items() for column in entry.columns.split())


def prepare(sources: Iterable[str], steps: Steps) -> None:
    """Load their models, side by side."""
    needed = {step: None for source in map(_source, sources) for step in (*source.uses, source)}
    list(parallel_map(steps.get, needed, steps.cores.count))


def start(sources: Iterable[str], analysis: Analysis) -> None:
    """Begin the slow ones on other threads. The segment may still lack its translation, or its words too."""
    for name in _possible(sources, analysis):
        if SOURCES[name].is_slow and _source(name).reads < Reads.EVERYTHING:
            analysis.start(_source(name))


def measure(sources: Sequence[str], analysis: Analysis) -> Measured:
    start(sources, analysis)
    return {
        f"{name}.{column}": np.broadcast_to(np.asarray(values, np.float32), len(analysis.words))
        for name in sorted(_possible(sources, analysis), key=lambda name: SOURCES[name].is_slow)
        for column, values in analysis[_source(name)].items()
    }


def source_of(column: str) -> str:
    return column.partition(".")[0]


def as_features(measured: Mapping[str, np.ndarray], columns: Sequence[str], words: int) -> np.ndarray:
    """Words by columns, with NaN for whatever is missing."""
    missing = np.full(words, np.nan)
    return np.column_stack([measured.get(column, missing) for column in columns]).astype(np.float32)


def _possible(sources: Iterable[str], analysis: Analysis) -> list[str]:
    return [name for name in sources if analysis.segment.clip or SOURCES[name].needs != AUDIO]


@cache
def _source(name: str) -> type[Source]:
    source: type[Source] = resolve_name(SOURCES[name].source)
    return source

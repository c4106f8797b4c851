"""How well each word's phones fit the sound, and how long they last, as z-scores against their usual figures."""

from cslt import Segment
from cslt.phonetics.forced_alignment import AlignedWord, align_words, shipped_norms
from detectors.columns import Columns, by_column, known_mean


def measure(segment: Segment) -> Columns:
    aligned = segment.clip and align_words(segment.clip, tuple(word.text for word in segment.words))
    if not aligned:
        return {}
    columns = by_column(map(_of_word, aligned))
    utterance = known_mean(columns["fit_mean"])
    return columns | {"utterance_fit": utterance, "fit_in_utterance": columns["fit_mean"] - utterance}


def _of_word(phones: AlignedWord) -> dict[str, float]:
    if not phones:
        return {}
    duration, fit = shipped_norms().z_scores(phones)
    return {
        f"{name}_{summary}": getattr(scores, summary)()
        for name, scores in (("fit", fit), ("duration", duration))
        for summary in ("mean", "max", "min")
    }

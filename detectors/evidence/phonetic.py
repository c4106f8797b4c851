"""Evidence from pocketsphinx's acoustic model: how the words' phones fit the sound, and what it hears unaided."""

from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Lock

import numpy as np
from rapidfuzz.distance import Levenshtein
from wordfreq import top_n_list, word_frequency

from cslt._internal.executor import Cores
from cslt.phonetics.decoder import NO_WORDS, PRUNED, add_words, decode, new_decoder
from cslt.phonetics.forced_alignment import AlignedWord, Aligner, shipped_norms
from cslt.phonetics.lexicon import lexicon
from cslt.phonetics.pronunciation import Spelling, align_letters, pronunciations, spoken_words
from cslt.text.ngrams import write_trigram
from cslt.values import Samples
from detectors.evidence.analysis import Analysis, Columns, Reads, Source, Step, by_column, known_mean

WORDS, GRAPHONES, MOST_LETTERS = 8_000, 600, 3
NARROW = {"beam": 1e-30, "wbeam": 1e-12, "pbeam": 1e-30, "maxwpf": 10, "topn": 2}  # short words end all the time


class ForcedAlignment(Step[list[AlignedWord] | None]):
    reads = Reads.SPELLING

    def __init__(self, cores: Cores) -> None:
        self._aligner = Aligner()

    def compute(self, analysis: Analysis) -> list[AlignedWord] | None:
        return self._aligner.align(clip, analysis.texts) if (clip := analysis.segment.clip) else None


class Phones(Source):
    """How well each word's phones fit the sound, and how long they last, as z-scores against their usual figures."""

    reads, uses = Reads.SPELLING, (ForcedAlignment,)

    def compute(self, analysis: Analysis) -> Columns:
        if not (aligned := analysis[ForcedAlignment]):
            return {}
        columns = by_column(map(_of_phones, aligned))
        utterance = known_mean(columns["fit_mean"])
        return columns | {"utterance_fit": utterance, "fit_in_utterance": columns["fit_mean"] - utterance}


class Graphones(Source):
    """Phone edits against a decoding into graphones: up to three letters with their phones, which spell any word."""

    reads = Reads.SPELLING

    def __init__(self, cores: Cores) -> None:
        sentences = _words_in_graphones()
        counts = Counter(graphone for sentence in sentences for graphone in sentence)
        self._decoder = new_decoder(**NO_WORDS, **PRUNED, **NARROW, fwdflat=False, bestpath=False)
        self._lock = Lock()
        add_words(self._decoder, {graphone: [" ".join(_phones(graphone))] for graphone in counts})
        with TemporaryDirectory() as folder:
            write_trigram(sentences, counts, path := Path(folder, "graphones.arpa"))
            self._decoder.add_lm_file("graphones", str(path))
        self._decoder.activate_search("graphones")

    def compute(self, analysis: Analysis) -> Columns:
        spoken = [spoken_words(word.text) for word in analysis.words]
        phones = [[phone for part in parts for phone in pronunciations(part)[0].split()] for parts in spoken]
        owners = [position for position, word in enumerate(phones) for _ in word]
        if not analysis.segment.clip or not owners:
            return {}
        edits = Levenshtein.editops(
            [phone for word in phones for phone in word], self._decode(analysis.segment.clip.samples)
        )
        counts = np.bincount(
            np.array([owners[min(edit.src_pos, len(owners) - 1)] for edit in edits], int), minlength=len(phones)
        )
        return {"edits": counts, "edits_per_phone": counts / np.array([len(word) or np.nan for word in phones])}

    def _decode(self, samples: Samples) -> list[str]:
        with self._lock:
            decode(self._decoder, samples)
            best = self._decoder.hyp()
        return [phone for graphone in (best.hypstr.split() if best else ()) for phone in _phones(graphone)]


def _of_phones(phones: AlignedWord) -> dict[str, float]:
    if not phones:
        return {}
    duration, fit = shipped_norms().z_scores(phones)
    return {
        f"{name}_{summary}": getattr(scores, summary)()
        for name, scores in (("fit", fit), ("duration", duration))
        for summary in ("mean", "max", "min")
    }


def _words_in_graphones() -> list[list[str]]:
    """Common words, cut into the commonest pieces that their letter alignments allow, and strung together."""
    words = [word for word in top_n_list("en", WORDS) if word in lexicon() and word.isalpha()]
    spellings = align_letters([(word, lexicon()[word][0]) for word in words])
    counts = Counter(
        name for spelling in spellings for start in range(len(spelling)) for name, _ in _pieces(spelling, start)
    )
    inventory = dict(counts.most_common(GRAPHONES))
    running = []
    for spelling in spellings:
        repeats = 1 + int(20_000 * word_frequency("".join(letter for letter, _ in spelling), "en"))
        running += [_fewest_pieces(spelling, inventory)] * repeats
    Random(0).shuffle(running)
    return [[piece for word in running[start : start + 10] for piece in word] for start in range(0, len(running), 10)]


def _pieces(spelling: Spelling, start: int) -> Iterator[tuple[str, int]]:
    """Each graphone that begins there, named as "ing:IH:NG", and where it stops."""
    for stop in range(start + 1, min(start + MOST_LETTERS, len(spelling)) + 1):
        letters, sounds = zip(*spelling[start:stop], strict=True)
        if phones := " ".join(sounds).split():
            yield ":".join(["".join(letters), *phones]), stop


def _fewest_pieces(spelling: Spelling, inventory: Container[str]) -> list[str]:
    """Nothing if the inventory cannot spell it."""
    best: dict[int, list[str]] = {len(spelling): []}
    for start in reversed(range(len(spelling))):
        ways = [[name, *best[stop]] for name, stop in _pieces(spelling, start) if name in inventory and stop in best]
        if ways:
            best[start] = min(ways, key=len)
    return best.get(0, [])


def _phones(graphone: str) -> list[str]:
    return graphone.split(":")[1:]

"""Decode speech into graphones: pieces of up to three letters with their phones, which can spell any word."""

from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Lock

from wordfreq import top_n_list, word_frequency

from cslt.phonetics.decoder import NO_WORDS, PRUNED, add_words, decode, new_decoder
from cslt.phonetics.lexicon import lexicon
from cslt.phonetics.pronunciation import Spelling, align_letters
from cslt.text.ngrams import write_trigram
from cslt.values import Samples

WORDS, GRAPHONES, MOST_LETTERS = 8_000, 600, 3
NARROW = {"beam": 1e-30, "wbeam": 1e-12, "pbeam": 1e-30, "maxwpf": 10, "topn": 2}  # short words end all the time


class GraphoneDecoder:
    def __init__(self) -> None:
        sentences = _words_in_graphones()
        counts = Counter(graphone for sentence in sentences for graphone in sentence)
        self._decoder = new_decoder(**NO_WORDS, **PRUNED, **NARROW, fwdflat=False, bestpath=False)
        self._one_at_a_time = Lock()
        add_words(self._decoder, {graphone: [" ".join(_phones(graphone))] for graphone in counts})
        with TemporaryDirectory() as folder:
            write_trigram(sentences, counts, path := Path(folder, "graphones.arpa"))
            self._decoder.add_lm_file("graphones", str(path))
        self._decoder.activate_search("graphones")

    def phones(self, samples: Samples) -> list[str]:
        with self._one_at_a_time:
            decode(self._decoder, samples)
            best = self._decoder.hyp()
        return [phone for graphone in (best.hypstr.split() if best else ()) for phone in _phones(graphone)]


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
